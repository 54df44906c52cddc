"""What the score is judged on, and against."""

from dataclasses import replace

import streamlit as st

from markerscope.core.cohort.cohort import Cohort
from markerscope.core.cohort.direction import propose_direction
from markerscope.core.cohort.outcome import with_outcome
from markerscope.core.cohort.roles import Direction
from markerscope.core.cohort.shaping import apply_step
from markerscope.core.cohort.steps import SetRoles
from markerscope.core.errors import Question
from markerscope.dashboard.widgets.columns import pick_column
from markerscope.dashboard.widgets.layout import need_cohort
from markerscope.dashboard.widgets.score_picker import Choice, pick_direction, score_columns
from markerscope.dashboard.widgets.text import md
from markerscope.dashboard.workspace import Workspace


def outcome(workspace: Workspace, choice: Choice) -> Choice:
    """The same scores against another of the cohort's outcomes, if one is picked. Nothing is refitted."""
    scores, cohort = choice.scores, choice.scores.cohort
    outcomes = [str(cohort.roles.outcome), *cohort.roles.other_outcomes]
    if len(outcomes) == 1:
        return choice
    column = choice.row.selectbox(
        "Outcome", outcomes, key=f"compare-outcome-{outcomes}", persist_state="session", width=190
    )
    if column == outcomes[0]:
        return choice
    try:
        other = workspace.memo(("outcome", cohort.hash, column), lambda: with_outcome(cohort, column))
    except Question as question:
        if question.option != "positive":
            raise
        key = f"compare-event-{cohort.table_hash}-{column}"
        event = st.selectbox(md(question), question.choices, index=None, key=key, persist_state="session")
        if event is None:
            st.stop()
        other = with_outcome(cohort, column, event)
    if choice.signature:
        trained = cohort.outcome_names[1] if choice.apparent else choice.signature.origin.outcome
        made = f"was trained for {trained}" if trained else "was not made for this outcome"
        st.info(md(f"{scores.name} {made}. The same scores are judged here on {other.outcome_names[1]}."))
    # A risk of one outcome is a bare score for another.
    return replace(choice, scores=scores.but(cohort=other, prevalence=None), apparent=None)


def comparators(workspace: Workspace, choice: Choice) -> None:
    """Each comparator's direction, and a way to add one. Changes become steps of the cohort."""
    cohort = need_cohort(workspace)
    current = cohort.roles.comparators
    menu = choice.row.popover(
        "Comparators", icon=":material/swap_vert:", key="comparators", on_change="rerun"
    )
    if not menu.open:
        return
    with menu:
        for name, direction in current.items():
            chosen = pick_direction(
                md(name), direction, f"direction-{cohort.hash}-{len(cohort.plan.steps)}-{name}"
            )
            if chosen != direction:
                _set(workspace, cohort, name, chosen)
        others = [name for name in score_columns(cohort) if name not in current]
        key = f"add-{cohort.hash}-{len(cohort.plan.steps)}"
        if added := pick_column("Add a comparator", others, key, optional=True):
            _set(workspace, cohort, added, propose_direction(cohort, added))
        st.caption("A comparator is no longer a candidate marker. Remove one on the Cohort page.")


def _set(workspace: Workspace, cohort: Cohort, name: str, direction: Direction) -> None:
    step = SetRoles(changes={"comparators": cohort.roles.comparators | {name: direction}})
    workspace.update(apply_step(cohort, step))
    st.rerun()
