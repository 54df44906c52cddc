"""Which score to judge. The choice is the same on every page."""

from typing import get_args

import streamlit as st

from markerscope.core.cohort.cohort import Cohort
from markerscope.core.cohort.roles import Direction
from markerscope.core.errors import UserError
from markerscope.core.scores import Scores
from markerscope.core.signature import Signature
from markerscope.dashboard.widgets.layout import need_cohort
from markerscope.dashboard.widgets.run import current_run
from markerscope.dashboard.workspace import Workspace

DISCOVERED, SIGNATURE, COLUMN = "Discovered signature", "Another signature", "A column"


def pick_scores(workspace: Workspace, key: str) -> Scores | None:
    """The chosen scores on the open cohort, or None while progress or a question is showing."""
    return pick_scores_and_signature(workspace, key)[0]


def pick_scores_and_signature(workspace: Workspace, key: str) -> tuple[Scores | None, Signature | None]:
    """As `pick_scores`, with the signature behind the scores if there is one."""
    cohort = need_cohort(workspace, outcome=True)
    row = st.container(horizontal=True, vertical_alignment="bottom", key=f"{key}-score")
    source = row.segmented_control(
        "Score to judge",
        [DISCOVERED, SIGNATURE, COLUMN],
        default=DISCOVERED if cohort.markers else COLUMN,
        required=True,
        key=f"score-source-{cohort.name}",
        persist_state="session",
        help="The discovered signature is judged on held-out patients: each is scored by a model that never "
        "saw them. Another signature may be locked, loaded, typed or published.",
    )
    if source == COLUMN:
        with row:
            return _column(cohort), None
    if source == SIGNATURE:
        from markerscope.dashboard.widgets.signatures import pick_signature, scored

        signature = pick_signature(workspace, "score-signature")
        return (scored(workspace, signature, cohort) if signature else None), signature
    run = current_run(workspace)
    return (run.held_out, run.signature) if run else (None, None)


def pick_direction(label: str, default: Direction, key: str) -> Direction:
    return st.segmented_control(
        label,
        get_args(Direction),
        default=default,
        required=True,
        format_func=lambda direction: f"{direction.title()} is worse",
        key=f"{key}-{default}",
        persist_state="session",
    )


def _column(cohort: Cohort) -> Scores:
    roles = cohort.roles
    numeric = cohort.table.select_dtypes("number").columns
    others = numeric.difference(
        [roles.id, roles.patient, roles.study, roles.outcome, roles.control], sort=False
    )
    columns = list(dict.fromkeys([*roles.comparators, *roles.markers, *others]))
    if not columns:
        raise UserError(f"{cohort.name} has no numeric column to use as a score.")
    column = st.selectbox(
        "Column", columns, key=f"score-column-{cohort.table_hash}", persist_state="session", width=280
    )
    default = roles.comparators.get(column, "higher")
    direction = pick_direction("Direction", default, f"score-direction-{cohort.name}-{column}")
    return Scores.from_column(cohort, column, direction=direction)
