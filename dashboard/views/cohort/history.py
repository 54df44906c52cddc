"""Applies, previews, lists and undoes the steps that shape the open cohort."""

import hashlib

import streamlit as st

from markerscope.core.cohort.cohort import Cohort
from markerscope.core.cohort.shaping import apply_step, preview, replay, step_messages
from markerscope.core.cohort.steps import Step
from markerscope.core.errors import UserError
from markerscope.dashboard.widgets.layout import explained
from markerscope.dashboard.widgets.text import md
from markerscope.dashboard.workspace import Workspace


def state_key(cohort: Cohort) -> str:
    """Changes with the table, the roles and the plan, on which the findings and the editors depend."""
    return hashlib.sha256((cohort.hash + cohort.plan.model_dump_json()).encode()).hexdigest()[:16]


def apply(workspace: Workspace, cohort: Cohort, step: Step) -> None:
    with st.spinner("Applying"):
        workspace.update(apply_step(cohort, step))
    st.rerun()


def offer(workspace: Workspace, cohort: Cohort, step: Step | None, key: str) -> None:
    """Say what a step would do, over the button that applies it. `step` is None until it is complete."""

    def attempt() -> str | UserError:
        try:
            return preview(cohort, step) if step else ""
        except UserError as error:
            return error.with_traceback(None)

    outcome = workspace.memo(("preview", state_key(cohort), step and step.model_dump_json()), attempt)
    if isinstance(outcome, UserError):
        st.warning(md(outcome), icon=":material/info:")
    elif outcome:
        st.markdown(f":blue-badge[Preview] {md(outcome)}")
    ready = bool(outcome) and isinstance(outcome, str)
    if st.button("Apply", key=key, type="primary", disabled=not ready) and step:
        apply(workspace, cohort, step)


def show(workspace: Workspace, cohort: Cohort) -> None:
    steps, original = cohort.plan.steps, workspace.originals[cohort.name]
    if not steps:
        return
    fixed = len(original.plan.steps)  # those applied while opening
    with st.container(border=True, gap="xsmall"):
        st.markdown(
            "**Your changes**",
            help="Every page uses the cohort as changed here, and recipes keep these steps.",
        )
        for position, message in enumerate(step_messages(cohort)):
            text, action = st.columns([5, 1], vertical_alignment="center")
            text.markdown(f"{position + 1}\\. {md(message)}")
            undo = position >= fixed and action.container(horizontal_alignment="right").button(
                "Undo", key=f"undo-step-{position}", icon=":material/undo:", type="tertiary"
            )
            if undo:
                with explained():
                    workspace.update(_replayed(original, (*steps[fixed:position], *steps[position + 1 :])))
                    st.rerun()


def _replayed(original: Cohort, steps: tuple[Step, ...]) -> Cohort:
    try:
        return replay(original, steps)
    except UserError as error:
        raise UserError(f"A later change depends on this one, so undo that first. {error}") from None
