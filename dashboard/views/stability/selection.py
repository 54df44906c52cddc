"""How often each marker is chosen."""

import streamlit as st

from markerscope.core.cohort.cohort import Cohort
from markerscope.core.figures.stability import coefficient_figure, selection_figure
from markerscope.dashboard.views.stability import setup
from markerscope.dashboard.widgets.charts import chart
from markerscope.dashboard.widgets.layout import answer
from markerscope.dashboard.widgets.tables import table
from markerscope.dashboard.workspace import Workspace

THRESHOLD = "stability-threshold"


def show(workspace: Workspace, cohort: Cohort) -> None:
    lead = st.container()
    result = setup.selection(workspace, cohort)
    if result is None:
        return
    start = round(100 * result.recipe.threshold)
    threshold = (
        st.slider(
            "Call a marker stable above",
            0,
            99,
            start,
            format="%d%%",
            key=THRESHOLD,
            persist_state="session",
            width=420,
        )
        / 100
    )
    result = setup.with_threshold(workspace, result, threshold)
    with lead:
        answer(result.sentence(threshold), "neutral" if result.kept(threshold=threshold) else "caution")
    if not result.shares.size:
        return
    left, right = st.columns(2)
    with left:
        chart(selection_figure(result, threshold), "stability-frequency")
    with right:
        chart(coefficient_figure(result), "stability-weights")
    st.caption(
        "LASSO and the elastic net are two ways to pick a few markers from many. Each ran on "
        f"{result.recipe.subsamples:,} random draws of {result.recipe.subsample_share:.0%} of the patients. "
        "The draws overlap, so a marker that fits this cohort by luck can still look stable."
    )
    frame = result.table().round(3)
    table(frame, "selection-counts", height=min(320, 38 + 35 * len(frame)))
    setup.offer_script(result, "stability")
