"""Choosing a recipe, and changing its settings."""

from typing import Any

import streamlit as st

from markerscope.core.cohort.cohort import Cohort
from markerscope.core.discovery import describe
from markerscope.core.discovery.picking import hand_picked
from markerscope.core.discovery.results.search import FAMILY_WORDS
from markerscope.core.presets import PRESETS
from markerscope.core.recipe import Recipe
from markerscope.dashboard.settings import settings
from markerscope.dashboard.widgets.columns import pick_columns
from markerscope.dashboard.widgets.layout import explained
from markerscope.dashboard.widgets.recipe_fields import Fields, preparation_fields, subsample_fields
from markerscope.dashboard.widgets.text import md
from markerscope.dashboard.workspace import Workspace

_SELECTORS = (
    "**Elastic-net ranking** favours strong markers that don't repeat each other. **Correlation** takes the "
    "strongest, one by one. **Forward selection** adds whichever helps most. **Stability selection** keeps "
    "those chosen most often in many draws of the patients, and takes longest."
)


def choose(workspace: Workspace, cohort: Cohort) -> None:
    recipe = workspace.recipe
    key = f"recipe-{cohort.hash}-{hash(recipe.to_json())}"

    def use_preset() -> None:
        preset = PRESETS[st.session_state[f"{key}-preset"] or recipe.name]
        workspace.recipe = preset.but(
            normalise=recipe.normalise, harmonise=recipe.harmonise, seed=recipe.seed
        )

    with st.container(horizontal=True, vertical_alignment="center"):
        st.segmented_control(
            "Recipe",
            list(PRESETS),
            default=recipe.name if recipe.name in PRESETS else None,
            format_func=describe.PRESET_WORDS.__getitem__,
            key=f"{key}-preset",
            on_change=use_preset,
            label_visibility="collapsed",
        )
        st.caption(md(describe.summary(recipe)))
    panel = st.expander("Change the settings", key=f"{key}-open", on_change="rerun")
    if panel.open:
        with panel:
            _settings(workspace, cohort, key)


@st.fragment
def _settings(workspace: Workspace, cohort: Cohort, key: str) -> None:
    """Nothing runs until the button is pressed."""
    fields = Fields(workspace.recipe, key)
    markers, model, testing = st.columns(3, gap="medium")
    with markers:
        st.markdown("**Markers**")
        _selection(fields, cohort, key)
    with model:
        st.markdown("**Values and model**")
        preparation_fields(fields)
        _model(fields)
    with testing:
        st.markdown("**Testing**")
        _testing(fields, cohort)
        if not settings().demo:
            st.file_uploader("Or use a saved recipe", type="json", key=f"{key}-file", max_upload_size=10)
    with explained():
        if file := st.session_state.get(f"{key}-file"):
            saved = Recipe.from_json(file.getvalue().decode("utf-8-sig", "replace"))
            _use(workspace, saved.but(cohort=None), key)
        if st.button("Run with these settings", type="primary"):
            _use(workspace, fields.changed(), key)


def _use(workspace: Workspace, recipe: Recipe, key: str) -> None:
    """The widgets are forgotten, so that a return to their recipe shows its own settings."""
    if recipe != workspace.recipe:
        workspace.recipe = recipe
        for name in [name for name in st.session_state if str(name).startswith(key)]:
            del st.session_state[name]
        st.rerun()


def _selection(fields: Fields, cohort: Cohort, key: str) -> None:
    selector = fields.choice("selector", "Choose markers by", describe.SELECTOR_WORDS, _SELECTORS)
    if selector == "fixed":
        names = list(dict.fromkeys([*cohort.markers, *cohort.roles.comparators, *fields.recipe.panel]))
        fields.values["panel"] = tuple(
            pick_columns("Panel", names, f"{key}-panel", default=fields.recipe.panel, most=50)
        )
    if selector == "fixed" or hand_picked(cohort, Recipe()):
        fields.switch(
            "prespecified",
            "I chose these markers before seeing this cohort",
            "Otherwise the result is labelled optimistic: no test on these patients can undo hand-picking.",
        )
    if selector == "fixed":
        return
    rule = fields.choice("keep", "Keep", describe.RULE_WORDS) if selector == "stability" else "top"
    if rule == "top":
        fields.number("size", "Most markers", 1, 50)
    elif rule == "threshold":
        fields.percent("threshold", "Threshold", 0, 99)
    if selector == "stability":
        subsample_fields(fields)
    fields.switch(
        "with_scores",
        "Let clinical scores compete too",
        "The comparators and numeric covariates become candidates.",
    )


def _model(fields: Fields) -> None:
    models = fields.choices("models", "Kinds of model", FAMILY_WORDS)
    if set(models) - {"unpenalised"}:
        fields.number("configurations", "Settings to try for each", 1, 1000)
        fields.switch("vary_penalty", "Try lasso penalties and class weights too")
    ranks: dict[Any, str] = {"auroc": "AUROC"} | (
        {} if "svm" in models else {"deviance": "Accuracy of the risks"}
    )
    fields.choice("rank_by", "Pick the best by", ranks)


def _testing(fields: Fields, cohort: Cohort) -> None:
    schemes: dict[Any, str] = {"auto": "By study when there are studies", **describe.SCHEME_WORDS}
    fields.choice(
        "cv", "Hold out", schemes if cohort.roles.study else {key: schemes[key] for key in ("auto", "random")}
    )
    fields.number("folds", "Folds", 2, 20, "The patients are dealt into parts, and each is held out in turn.")
    fields.number(
        "repeats",
        "Repeats",
        1,
        100,
        "Each repeat splits the patients afresh. Left empty, it suits the cohort's size.",
    )
    fields.number("seed", "Random seed", 0, 2**32 - 1, "The same seed gives the same result.")
