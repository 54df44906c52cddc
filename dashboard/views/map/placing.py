"""Another cohort, or one of its patients, on this map."""

from dataclasses import dataclass

import numpy as np
import streamlit as st

from markerscope.core.arrays import Floats
from markerscope.core.cohort.cohort import Cohort
from markerscope.core.explore.placement import place
from markerscope.dashboard import navigation
from markerscope.dashboard.views.map.request import Map
from markerscope.dashboard.widgets.background import background
from markerscope.dashboard.widgets.columns import pick_column
from markerscope.dashboard.widgets.layout import explained
from markerscope.dashboard.widgets.tables import table
from markerscope.dashboard.widgets.text import md
from markerscope.dashboard.widgets.upload import upload_cohort
from markerscope.dashboard.workspace import Workspace

_COLUMNS = {
    "id": "Sample",
    "x": st.column_config.NumberColumn("Across", format="%.2f"),
    "y": st.column_config.NumberColumn("Up", format="%.2f"),
    "nearest": "Most similar on the map",
    "unlike": "Unlike anyone on the map",
}


@dataclass(frozen=True)
class Placed:
    name: str
    ids: np.ndarray
    coordinates: Floats


def show(workspace: Workspace, made: Map) -> Placed | None:
    with st.expander("Place another cohort or one patient on this map"), explained():
        if other := _choose(workspace, made.embedding.source):
            return _place(workspace, made, other)
    return None


def _choose(workspace: Workspace, cohort: Cohort) -> Cohort | None:
    others = [name for name in workspace.cohorts if name != workspace.active]
    key = f"map-other-{cohort.hash}"
    if others and (
        name := st.selectbox("An open cohort", others, index=None, key=key, persist_state="session")
    ):
        return workspace.cohorts[name]
    uploaded = upload_cohort("map-new", "A file with a row for each new patient", need_outcome=False)
    if uploaded is None and not others:
        navigation.link("start", "Or open another cohort first")
    return uploaded


def _place(workspace: Workspace, made: Map, other: Cohort) -> Placed | None:
    adjust = st.toggle(
        "Adjust for a different site or platform",
        key=f"map-adjust-{other.hash}",
        help="Takes the whole of this cohort as the reference for its site, and matches its level and "
        "spread to the map’s. Left off, each patient is placed from their own values alone.",
    )
    placement = background(
        workspace,
        ("place", made.key, other.hash, adjust),
        "Placing patients",
        lambda progress: place(made.embedding, other, reference=other if adjust else None, progress=progress),
    )
    if placement is None:
        return None
    rows = placement.placed
    ids = list(dict.fromkeys(other.ids[rows]))
    patient = (
        pick_column("Only this patient", ids, f"map-patient-{other.hash}", optional=True) if ids[1:] else None
    )
    if patient is not None:
        rows = rows & (other.ids == patient)
    if unlike := int(placement.unlike[rows].sum()):
        st.warning(
            f"Unlike anyone on the map: {unlike:,} of {rows.sum():,}. Their places mean little. If they "
            "were measured on another platform or in other units, adjust for it.",
            icon=":material/info:",
        )
    if placement.notes:
        st.caption(md(" ".join(placement.notes)))
    table(placement.table()[rows], "placed-patients", column_config=_COLUMNS)
    name = patient or other.name + " (simulated)" * (other.simulated and not made.embedding.cohort.simulated)
    return Placed(name, other.ids[rows], placement.coordinates[rows])
