"""The permutation test of the current recipe."""

import streamlit as st

import markerscope.core as ms
from markerscope.core.discovery import describe
from markerscope.core.figures.stability import permutation_figure
from markerscope.dashboard import navigation
from markerscope.dashboard.views.stability import setup
from markerscope.dashboard.widgets.charts import chart
from markerscope.dashboard.widgets.layout import answer
from markerscope.dashboard.widgets.run import analysis, current_run
from markerscope.dashboard.widgets.text import md
from markerscope.dashboard.workspace import Workspace


def show(workspace: Workspace) -> None:
    lead = st.container()
    run = current_run(workspace)
    if run is None:
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        shuffles = st.selectbox(
            "Shuffles", (20, 100, 200, 1000, 10_000), 1, key="shuffles", persist_state="session", width=140
        )
        navigation.link("discover", "Change the recipe")
    st.caption(md(f"The recipe on trial: {describe.summary(run.recipe)}"))
    key = ("permutation", run.cohort.hash, run.recipe.to_json(), str(shuffles))
    result = analysis(
        workspace,
        key,
        "Repeating it all on shuffled outcomes",
        lambda **how: ms.permutation_test(run, shuffles=shuffles, **how),
    )
    if result:
        with lead:
            answer(result.sentence, "good" if result.p <= 0.05 and not run.hand_picked else "caution")
        chart(permutation_figure(result), "permutation")
        setup.offer_script(result, "permutation")
