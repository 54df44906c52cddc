"""The trauma paper's 1,000 splits, with the nested figure beside them."""

from typing import Any

import streamlit as st

import markerscope.core as ms
from markerscope.core.cohort.cohort import Cohort
from markerscope.core.discovery.describe import RULE_WORDS
from markerscope.core.discovery.results.resplit import Resplit
from markerscope.core.discovery.results.stability import Stability
from markerscope.core.figures.stability import density_figure, dumbbell_figure
from markerscope.core.recipe import Recipe
from markerscope.dashboard.views.stability import setup
from markerscope.dashboard.views.stability.selection import THRESHOLD
from markerscope.dashboard.widgets.charts import chart
from markerscope.dashboard.widgets.columns import pick_columns
from markerscope.dashboard.widgets.layout import answer
from markerscope.dashboard.widgets.run import analysis
from markerscope.dashboard.widgets.tables import table
from markerscope.dashboard.workspace import Workspace
from markerscope.data_samples.published import PUBLISHED

_BY_HAND, _PAPER = "hand", "paper"
_NESTED_SUBSAMPLES = 20


def show(workspace: Workspace, cohort: Cohort) -> None:
    lead = st.container()
    selection = setup.selection(workspace, cohort)
    if selection is None:
        return
    panel, recipe = _panel(selection)
    if not panel:
        with lead:
            answer("The panel is empty. Choose another rule, or name some markers.", "caution")
        return
    cohort, settings = selection.cohort, selection.recipe
    key = ("resplit", cohort.hash, settings.to_json(), *panel)
    result = analysis(
        workspace,
        key,
        "Splitting the patients",
        lambda **how: ms.resplit(cohort, panel, recipe=settings, **how),
    )
    if result is None:
        return
    key = ("nested resplit", cohort.hash, recipe.to_json())
    nested = analysis(
        workspace,
        key,
        "Choosing the markers afresh in each split",
        lambda **how: ms.nested_resplit(cohort, recipe, **how),
    )
    with lead:
        answer(nested.beside(result) if nested else result.sentence, "neutral" if nested else "caution")
    _figures(result, nested)
    setup.offer_script(result, "resplit", "Reproduce the paper's protocol")
    if nested:
        setup.offer_script(nested, "nested-resplit", "Reproduce the nested figures")


def _panel(selection: Stability) -> tuple[tuple[str, ...], Recipe]:
    """The panel, and the recipe that would choose such a panel without seeing the test patients."""
    key, base = f"split-panel-{selection.cohort.hash}", selection.recipe
    published = PUBLISHED["trauma-three"].markers
    rules: dict[Any, str] = (
        {_PAPER: "The trauma paper's three"} if {*published} <= {*selection.candidates} else {}
    )
    rules |= RULE_WORDS
    rules |= {_BY_HAND: "Markers that I pick"}
    base = base.but(subsamples=min(base.subsamples, _NESTED_SUBSAMPLES))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        rule = st.selectbox(
            "Panel", list(rules), format_func=rules.__getitem__, key=key, persist_state="session", width=260
        )
        if rule == _PAPER:
            return published, base.but(keep="top", size=len(published))
        if rule == _BY_HAND:
            panel = tuple(
                pick_columns("Markers", sorted(selection.candidates), f"{key}-{base.with_scores}", most=50)
            )
            return panel, base.but(keep="top", size=max(len(panel), 1))
        if rule == "top":
            size = st.number_input(
                "How many", 1, 50, base.size, key=f"{key}-size", persist_state="session", width=140
            )
            chosen = selection.candidates[: selection.shares.shape[1]]
            return chosen[:size], base.but(keep="top", size=size)
    threshold = st.session_state.get(THRESHOLD, 100 * base.threshold) / 100
    recipe = base.but(keep=rule, threshold=threshold)
    return selection.kept(recipe.keep, threshold=threshold), recipe


def _figures(result: Resplit, nested: Resplit | None) -> None:
    models = {model.name: model for model in result.models}
    honest = {model.name: model for model in nested.models} if nested else {}
    left, right = st.columns(2)
    with left:
        chart(dumbbell_figure(result, nested), "resplit-means")
    with right:
        name = st.selectbox("Show the spread of", list(models))
        chart(density_figure(result, models[name], honest.get(name)), "resplit-density")
    frame = result.table()
    if honest:
        frame.insert(2, "Selection nested", [honest[name].auc if name in honest else None for name in models])
    formats = {name: st.column_config.NumberColumn(format="%.3f") for name in frame.select_dtypes("float")}
    table(frame, "resplit", column_config=formats)
    st.caption(
        "Each split fits a plain logistic model on 65% of the patients and tests it on the rest. p is the "
        "share of shuffled splits that reach the real mean. It doesn't allow for the choice of markers; the "
        "next tab does. In the nested figures, each split chooses its own markers from its training patients."
    )
