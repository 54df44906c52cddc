"""The map in one colouring or two."""

from functools import partial

import pandas as pd
import streamlit as st

from markerscope.core.cohort.cohort import Cohort
from markerscope.core.explore.groups import several_studies
from markerscope.core.figures.embedding import add_placed, highlight_rows, map_figure
from markerscope.core.scores import Scores
from markerscope.dashboard.views.map import selection
from markerscope.dashboard.views.map.placing import Placed
from markerscope.dashboard.views.map.request import Map
from markerscope.dashboard.widgets.charts import chart
from markerscope.dashboard.widgets.columns import pick_column
from markerscope.dashboard.widgets.layout import explained
from markerscope.dashboard.widgets.run import current_run
from markerscope.dashboard.widgets.text import md
from markerscope.dashboard.workspace import Workspace

SCORE = "The signature’s risk (held-out)"


def show(workspace: Workspace, made: Map, placed: Placed | None) -> None:
    cohort = made.embedding.source
    options = workspace.memo(("colourings", cohort.hash), lambda: _colourings(cohort))
    second = cohort.roles.study if several_studies(cohort) and cohort.roles.outcome else None
    controls = st.columns(2)
    with controls[0]:
        first = pick_column("Colour by", options, f"map-colour-{cohort.hash}")
    with controls[1]:
        second = pick_column(
            "Beside it, colour by", options, f"map-second-{cohort.hash}", default=second, optional=True
        )
    chosen = [name for name in (first, second) if name is not None]
    run = None
    if SCORE in chosen:
        with explained():
            run = current_run(workspace)
    for side, (name, column) in enumerate(zip(chosen, st.columns(len(chosen)), strict=True)):
        if colour := name if name != SCORE else run and run.held_out:
            with column:
                _draw(made, colour, placed, "map-second" if side else "map")
    notes = [f"Made from {len(made.embedding.markers):,} standardised markers.", *made.embedding.notes]
    st.caption(md(" ".join(["Drag around some patients to select them.", *notes])))


def _draw(made: Map, colour: str | Scores, placed: Placed | None, key: str) -> None:
    embedding = made.embedding
    figure = map_figure(embedding, colour, chosen_with_outcome=made.chosen_with_outcome)
    highlight_rows(figure, selection.rows(embedding.source))
    if placed:
        add_placed(figure, placed.name, placed.ids, placed.coordinates)
    figure.update_layout(dragmode="lasso")
    remember = partial(selection.remember, embedding.source, key)
    chart(figure, key, on_select=remember, selection_mode=("lasso", "box"))


def _colourings(cohort: Cohort) -> list[str]:
    """Every column, the likeliest first."""
    roles = cohort.roles
    leading = [roles.outcome, roles.study, roles.severity, roles.time, SCORE if roles.outcome else None]
    others = cohort.table.columns.difference(pd.Index([*roles.markers, roles.id]), sort=False).tolist()
    return list(dict.fromkeys(filter(None, [*leading, *roles.comparators, *others, *roles.markers])))
