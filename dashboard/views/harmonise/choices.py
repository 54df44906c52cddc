"""The choice of steps. It is written to the recipe, and so reaches every other page."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from markerscope.core.cohort.cohort import Cohort
from markerscope.core.explore.preview import Preview
from markerscope.core.preprocess.harmonise import METHOD_NAMES, study_sizes
from markerscope.core.preprocess.normalise import STEP_NAMES, is_logged, obstacles
from markerscope.core.recipe import Normalisation, Recipe
from markerscope.dashboard import navigation
from markerscope.dashboard.widgets.text import md
from markerscope.dashboard.workspace import Workspace

_METHODS = {
    "auto": "Automatic",
    "coconut": "COCONUT",
    "combat": "ComBat",
    "standardise": "Standardise",
    "none": "None",
}
_METHOD_HELP = """
**COCONUT** lines the studies up on their healthy controls, so a study of sicker patients still looks sicker.

**Standardise** gives every study's patients the same level and spread for each marker.

**ComBat** does much the same, and borrows from the other markers to steady a small study.

None of them sees an outcome. Discovery repeats the step inside each fold, and the signature keeps it.
"""
_STEP_HELP: dict[Normalisation, str] = {
    "normexp": "For raw microarray intensities: removes each array's background glow (normal-exponential).",
    "nanostring": "Evens out samples by their negative, positive and housekeeping probes.",
    "cpm": "For sequencing counts of the whole transcriptome: evens out how deeply each sample was read.",
    "log": "log2(x + 1), so that a doubling counts the same at any level. The earlier steps end with it.",
    "quantile": "Gives every sample of a study the same distribution. It suits thousands of markers in one "
    "unit, and removes real differences from a small panel.",
}


def show(workspace: Workspace, cohort: Cohort) -> DeltaGenerator:
    """Draw the controls, and return the place for `explain`."""
    recipe = workspace.recipe
    several = len(study_sizes(cohort)) > 1
    if several:
        # The keys hold the recipe's values, so that a change made on another page shows here.
        key = f"harmonise-{cohort.name}-{recipe.harmonise}"
        st.segmented_control(
            "Across studies",
            _METHODS,
            default=recipe.harmonise,
            required=True,
            format_func=_METHODS.__getitem__,
            key=key,
            help=_METHOD_HELP,
            on_change=_set_method,
            args=(workspace, key),
        )
    explanation = st.container(gap="xsmall")
    chosen = ", ".join(name for step, name in STEP_NAMES.items() if step in recipe.normalise)
    with st.expander(
        f"Within each study: {chosen or 'no extra steps'}", expanded=not several, key="within-study"
    ):
        _steps(workspace, cohort)
    return explanation


def explain(result: Preview, recipe: Recipe) -> None:
    if result.before.studies is None:
        navigation.link("cohort", "Several sites or batches? Name the study column")
    elif result.effects:
        lead = "Chosen" if recipe.harmonise in ("auto", result.suggested) else "The automatic choice would be"
        st.markdown(f"{lead}: **{METHOD_NAMES[result.suggested]}**. {md(result.reason)}")
    for note in result.notes:
        st.caption(md(note))


def _steps(workspace: Workspace, cohort: Cohort) -> None:
    reasons = workspace.memo(("normalise-obstacles", cohort.hash), lambda: obstacles(cohort))
    row = st.container(horizontal=True, gap="medium")
    for step, name in STEP_NAMES.items():
        chosen, done = step in workspace.recipe.normalise, step == "log" and is_logged(cohort)
        reason = "This was done when the cohort was opened." if done else reasons.get(step)
        row.checkbox(
            name,
            value=chosen or done,
            disabled=bool(reason) and not chosen,
            key=f"normalise-{cohort.hash}-{step}-{chosen}",
            help=f"{_STEP_HELP[step]}\n\n{md(reason or '')}",
            on_change=_toggle,
            args=(workspace, step),
        )


def _set_method(workspace: Workspace, key: str) -> None:
    workspace.recipe = workspace.recipe.but(harmonise=st.session_state[key])


def _toggle(workspace: Workspace, step: Normalisation) -> None:
    chosen = set(workspace.recipe.normalise) ^ {step}
    workspace.recipe = workspace.recipe.but(normalise=tuple(step for step in STEP_NAMES if step in chosen))
