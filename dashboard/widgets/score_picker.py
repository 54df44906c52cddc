"""Which score to judge. The choice is the same on every page."""

import zlib
from dataclasses import dataclass
from typing import get_args

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from markerscope.core.cohort.cohort import Cohort
from markerscope.core.cohort.roles import Direction
from markerscope.core.errors import UserError
from markerscope.core.scores import Scores
from markerscope.core.scoring import Scoring
from markerscope.core.signature import Signature
from markerscope.dashboard import session
from markerscope.dashboard.widgets.columns import pick_column
from markerscope.dashboard.widgets.layout import need_cohort
from markerscope.dashboard.widgets.run import current_run
from markerscope.dashboard.widgets.scoring import applied
from markerscope.dashboard.widgets.signatures import pick_signature
from markerscope.dashboard.widgets.text import md
from markerscope.dashboard.workspace import Workspace

DISCOVERED, SIGNATURE, COLUMN = "Discovered signature", "Another signature", "A column"
SIGNATURE_KEY = "score-signature"


@dataclass(frozen=True)
class Choice:
    scores: Scores
    row: DeltaGenerator
    """The picker's row, which has room for a page's own controls."""
    signature: Signature | None = None
    apparent: Scores | None = None
    """For the discovered signature, its scores on the patients it was fitted to."""
    scoring: Scoring | None = None
    """For another signature, how it was applied."""


def choose(workspace: Workspace, key: str) -> Choice | None:
    """The chosen scores on the open cohort, or None while progress or a question is showing."""
    cohort = need_cohort(workspace, outcome=True)
    row = st.container(horizontal=True, vertical_alignment="bottom", key=f"{key}-score")
    source = row.segmented_control(
        "Score to judge",
        [DISCOVERED, SIGNATURE, COLUMN],
        required=True,
        size="large",
        key=_carried(f"score-source-{cohort.name}", DISCOVERED if cohort.markers else COLUMN),
        persist_state="session",
        help="The discovered signature is judged on held-out patients: each is scored by a model that never "
        "saw them. Another signature may be locked, loaded, typed or published.",
    )
    if source == COLUMN:
        with row:
            return Choice(_column(cohort), row)
    if source == SIGNATURE:
        signature = pick_signature(workspace, SIGNATURE_KEY)
        scoring = applied(workspace, signature, cohort) if signature else None
        if scoring is None:
            return None
        scores, notes = scoring.for_judging()
        if notes:
            st.caption(md(" ".join(notes)))
        return Choice(scores, row, signature, scoring=scoring)
    run = current_run(workspace)
    return Choice(run.held_out, row, run.signature, run.apparent) if run else None


def pick_direction(label: str, default: Direction, key: str) -> Direction:
    directions: tuple[Direction, ...] = get_args(Direction)
    chosen = st.segmented_control(
        label,
        directions,
        required=True,
        size="large",
        format_func=lambda direction: f"{direction.title()} is worse",
        key=_carried(f"{key}-{default}", default),
        persist_state="session",
    )
    return chosen or default


def score_columns(cohort: Cohort) -> list[str]:
    """The numeric columns that could be a score: comparators, then markers, then the rest."""
    roles = cohort.roles
    labels = [roles.id, roles.patient, roles.study, roles.outcome, roles.control, *roles.other_outcomes]
    others = cohort.table.select_dtypes("number").columns.difference(labels, sort=False)
    return list(dict.fromkeys([*roles.comparators, *roles.markers, *others]))


def _carried(key: str, default: str) -> str:
    """The same key makes a new widget on another page, or after a reload. This hands the choice on."""
    choices = session.current().choices
    choices[key] = st.session_state[key] = st.session_state.get(key, choices.get(key, default)) or default
    return key


def _column(cohort: Cohort) -> Scores:
    columns = score_columns(cohort)
    if not columns:
        raise UserError(f"{cohort.name} has no numeric column to use as a score.")
    key = f"score-column-{cohort.table_hash}-{zlib.crc32(repr(sorted(columns)).encode())}"
    column = pick_column("Column", columns, _carried(key, columns[0])) or columns[0]
    default = cohort.roles.comparators.get(column, "higher")
    direction = pick_direction("Direction", default, f"score-direction-{cohort.name}-{column}")
    return Scores.from_column(cohort, column, direction=direction)
