"""The patients inside the lasso."""

import numpy as np
import streamlit as st

from markerscope.core.arrays import Ints
from markerscope.core.cohort.cohort import Cohort
from markerscope.core.cohort.shaping import apply_step
from markerscope.core.cohort.steps import KeepRows
from markerscope.core.errors import UserError
from markerscope.core.explore.subgroup import describe_subgroup
from markerscope.dashboard.views.map.request import Map
from markerscope.dashboard.views.markers.overview import COLUMNS
from markerscope.dashboard.widgets.background import background
from markerscope.dashboard.widgets.tables import table
from markerscope.dashboard.widgets.text import md
from markerscope.dashboard.workspace import Workspace


def state_key(cohort: Cohort) -> str:
    """A chart forgets its own selection whenever it is redrawn, so the rows are kept under this key."""
    return f"map-rows-{cohort.hash}"


def rows(cohort: Cohort) -> Ints:
    return np.array(st.session_state.get(state_key(cohort), ()), dtype=np.int64)


def remember(cohort: Cohort, chart: str) -> None:
    points = st.session_state[chart].selection.points
    st.session_state[state_key(cohort)] = sorted(
        {point["customdata"] for point in points if "customdata" in point}
    )


def show(workspace: Workspace, cohort: Cohort, made: Map) -> None:
    if not len(chosen := rows(cohort)):
        return
    with st.container(border=True):
        subgroup = background(
            workspace,
            ("subgroup", made.key[:3], chosen.tobytes()),
            "Comparing the selected patients",
            lambda progress: describe_subgroup(made.embedding.cohort, chosen, progress=progress),
        )
        if subgroup is None:
            return
        st.subheader("Selected patients", anchor=False)
        st.write(md(subgroup.sentence))
        who, why = st.columns(2)
        with who:
            st.caption("Who they are")
            table(subgroup.members, "selected-patients", height=280)
        with why:
            if subgroup.markers.empty:
                st.caption("To compare markers, select at least two patients and leave at least two out.")
            else:
                st.caption(
                    "What sets them apart",
                    help="Against all other patients. There are no p-values: a group picked from a map of "
                    "these markers is bound to differ in them.",
                )
                table(subgroup.markers.reset_index(), "selected-markers", height=280, column_config=COLUMNS)
        with st.container(horizontal=True, vertical_alignment="bottom"):
            name = st.text_input(
                "Name for the subgroup", "subgroup", max_chars=40, key="subgroup-name", width=260
            )
            keep = st.button(
                "Keep as a subgroup",
                type="primary",
                help="Opens these patients as a cohort of their own. The whole cohort stays in the sidebar.",
            )
            st.button("Clear selection", on_click=st.session_state.pop, args=(state_key(cohort), None))
        if keep:
            _keep(workspace, cohort, chosen, name.strip() or "subgroup")
            st.rerun()


def _keep(workspace: Workspace, cohort: Cohort, chosen: Ints, label: str) -> None:
    name = f"{cohort.name}: {label}"
    if name in workspace.cohorts:
        raise UserError(f"{name} is open already. Give this subgroup another name.")
    subgroup = apply_step(cohort, KeepRows(ids=tuple(dict.fromkeys(cohort.ids[chosen])), name=label))
    recipe = workspace.recipe
    workspace.add(workspace.originals[cohort.name].but(name=name))
    workspace.update(subgroup.but(name=name))
    workspace.recipe = recipe
    del st.session_state[state_key(cohort)]
