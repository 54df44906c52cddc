"""The trauma paper's selection, with the choices that the page's tabs share."""

from dataclasses import replace

import streamlit as st

import markerscope.core as ms
from markerscope.core.cohort.cohort import Cohort
from markerscope.core.cohort.shaping import apply_step
from markerscope.core.cohort.steps import KeepTimes
from markerscope.core.cohort.timepoints import time_points
from markerscope.core.discovery.results.stability import Stability
from markerscope.core.presets import PRESETS
from markerscope.core.workspace.saved import Analysis
from markerscope.dashboard.reproduce import of_result
from markerscope.dashboard.widgets.recipe_fields import Fields, preparation_fields, subsample_fields
from markerscope.dashboard.widgets.reproduce import reproduce
from markerscope.dashboard.widgets.run import analysis
from markerscope.dashboard.workspace import Workspace

_ALL = "All together"


def selection(workspace: Workspace, cohort: Cohort) -> Stability | None:
    """Draw the choices; give the result, or None while progress shows."""
    current = workspace.recipe
    base = current if current.selector == "stability" else PRESETS["trauma"]
    base = base.but(normalise=current.normalise, harmonise=current.harmonise, seed=current.seed)
    key = f"stability-{cohort.hash}-{hash(base.to_json())}"
    fields, time = Fields(base, key), _ALL
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if len(times := workspace.memo(("times", cohort.hash), lambda: time_points(cohort))) > 1:
            time = st.selectbox(
                "Time point", [_ALL, *times], key=f"{key}-time", persist_state="session", width=200
            )
        if cohort.roles.comparators:
            fields.switch(
                "with_scores",
                "Let clinical scores compete too",
                "As in the trauma paper. The comparators and numeric covariates become candidates.",
            )
        with st.popover("Settings", icon=":material/settings:"):
            subsample_fields(fields)
            preparation_fields(fields)
    recipe = fields.changed()
    if time != _ALL:
        cohort = workspace.memo(
            ("at time", cohort.hash, time), lambda: apply_step(cohort, KeepTimes(times=(time,)))
        )
    return analysis(
        workspace,
        ("stability", cohort.hash, recipe.to_json()),
        "Choosing markers in subsamples",
        lambda **how: ms.stability(cohort, recipe, **how),
    )


def with_threshold(workspace: Workspace, result: Stability, threshold: float) -> Stability:
    """The kept result takes the threshold on the page, so that the report and the command use it too."""
    if result.recipe.threshold == threshold:
        return result
    moved = replace(result, recipe=result.recipe.but(threshold=threshold))
    workspace.analyses.update(
        {key: moved for key, kept in list(workspace.analyses.items()) if kept is result}
    )
    return moved


def offer_script(result: Analysis, key: str, label: str = "Reproduce this") -> None:
    panel = st.expander(label, key=f"reproduce-{key}-open", on_change="rerun")
    if panel.open:
        with panel:
            reproduce(of_result(result), key)
