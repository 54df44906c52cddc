"""The marker table and the volcano plot. Picking in either chooses the markers to look at."""

import pandas as pd
import streamlit as st

from markerscope.core.cohort.cohort import Cohort
from markerscope.core.explore.markers import marker_table
from markerscope.core.figures.markers import volcano_figure
from markerscope.core.preprocess.prepared import prepared
from markerscope.core.progress import Progress
from markerscope.dashboard.widgets.background import background
from markerscope.dashboard.widgets.charts import chart
from markerscope.dashboard.widgets.columns import matching, pick_columns
from markerscope.dashboard.widgets.tables import table
from markerscope.dashboard.workspace import Workspace

MOST_CHOSEN = 30
_FIRST_CHOSEN = 3

_number = st.column_config.NumberColumn
COLUMNS = {
    "marker": st.column_config.TextColumn("Marker", width=165),
    "effect": _number(
        "Effect",
        format="%+.2f",
        help="Hedges’ g: the gap between the two groups’ means, in standard deviations. 0.8 is large. A "
        "skewed marker is logged first.",
    ),
    "auc": _number(
        "AUROC", format="%.2f", help="0.5 is no difference. Under 0.5, the marker is lower in this group."
    ),
    "p": _number("p", format="%.2g", width=80, help="Mann-Whitney test, within studies."),
    "q": _number(
        "q",
        format="%.2g",
        width=80,
        help="The share of false leads to expect among the markers this strong or more.",
    ),
    "n": _number(
        "n", width=45, help="The patients compared: those with a value, in a study that has both groups."
    ),
}


def compared(workspace: Workspace, cohort: Cohort) -> tuple[Cohort, pd.DataFrame] | None:
    """The cohort as the recipe prepares it, and its marker table; None while they are being worked out."""
    recipe = workspace.recipe

    def work(progress: Progress) -> tuple[Cohort, pd.DataFrame]:
        ready = prepared(cohort, recipe)
        return ready, marker_table(ready, progress=progress)

    key = ("markers", cohort.hash, recipe.normalise, recipe.harmonise)
    return background(workspace, key, "Comparing markers", work)


def show(cohort: Cohort, markers: pd.DataFrame) -> list[str]:
    """Returns the chosen markers."""
    key, names = f"markers-chosen-{cohort.hash}", markers.index.tolist()
    picture, listing = st.columns([5, 6])
    chosen = pick_columns("Look closer at", names, key, default=names[:_FIRST_CHOSEN], most=MOST_CHOSEN)

    def choose(picked: list[str]) -> None:
        if picked:
            st.session_state[key] = list(dict.fromkeys(picked))[:MOST_CHOSEN]

    def from_volcano() -> None:
        points = st.session_state["volcano"].selection.points
        choose([names[row] for row in sorted(point["customdata"] for point in points)])

    with picture:
        figure = volcano_figure(markers, cohort, chosen=chosen).update_layout(dragmode="pan")
        chart(figure, "volcano", data=lambda: markers, on_select=from_volcano)
    with listing:
        text = st.text_input(
            "Search markers",
            type="search",
            placeholder="Search by name; commas separate several",
            label_visibility="collapsed",
            key=f"markers-search-{cohort.hash}",
        )
        shown = markers.loc[matching(names, text)] if text else markers
        # The key changes with the rows and the choice, so that the ticks are always those of the chosen
        # markers.
        name = f"markers-{abs(hash((cohort.hash, text, *chosen))):x}"

        def from_table() -> None:
            ticked = shown.index[st.session_state[name].selection.rows].tolist()
            kept = [marker for marker in chosen if marker in ticked or marker not in shown.index]
            st.session_state[key] = list(dict.fromkeys([*kept, *ticked]))[-MOST_CHOSEN:]

        ticks = {"selection": {"rows": [int(row) for row in shown.index.get_indexer(chosen) if row >= 0]}}
        table(
            shown.reset_index(),
            name,
            name="markers",
            height=414,
            column_order=["marker", "effect", "auc", "p", "q", "n"],
            column_config=COLUMNS,
            on_select=from_table,
            selection_mode="multi-row",
            selection_default=ticks,
            alt="Markers, strongest evidence first",
        )
    return chosen
