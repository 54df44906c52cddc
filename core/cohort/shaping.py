"""Applies shaping steps. The original cohort and the list of steps always give the same shaped cohort."""

from collections.abc import Callable, Iterable
from typing import Any

from markerscope.core.cohort import assigning, derived, selecting
from markerscope.core.cohort import steps as kinds
from markerscope.core.cohort.cohort import Change, Cohort
from markerscope.core.cohort.findings import GIVEAWAY
from markerscope.core.cohort.remedies import undo_remedy, with_remedies
from markerscope.core.cohort.repeats import gathered_by
from markerscope.core.cohort.steps import Step
from markerscope.core.cohort.timepoints import time_points
from markerscope.core.cohort.vocabulary import find_column
from markerscope.core.errors import UserError, listed

_SHAPED = "shaped"


def apply_step(cohort: Cohort, step: Step) -> Cohort:
    """The cohort after one more step, which joins its plan and its log. The remedies are then run again."""
    shaped, message = _applied(cohort, step)
    plan = cohort.plan.but(steps=(*cohort.plan.steps, step))
    return with_remedies(shaped.but(plan=plan, log=(*shaped.log, Change(code=_SHAPED, message=message))))


def replay(original: Cohort, steps: Iterable[Step]) -> Cohort:
    """The cohort after each step in turn. To undo a step, replay the others on the cohort as opened."""
    for step in steps:
        original = apply_step(original, step)
    return original


def step_messages(cohort: Cohort) -> list[str]:
    """What each of `cohort.plan.steps` did."""
    return [change.message for change in cohort.log if change.code == _SHAPED]


def preview(cohort: Cohort, step: Step) -> str:
    """What a step would do. It raises the `UserError` that applying it would."""
    return _applied(cohort, step)[1]


def _applied(cohort: Cohort, step: Step) -> tuple[Cohort, str]:
    _refuse_lost_times(cohort, step)
    if column := getattr(step, "column", None):
        step = step.but(column=find_column(cohort.table, column, cohort.name))
    shaped, message = _APPLY[type(step)](cohort, step)
    if isinstance(step, kinds.SetRoles) and "comparators" in step.changes:
        return shaped, message
    shaped, turned = assigning.reoriented(cohort, shaped)
    return shaped, message + turned


def _refuse_lost_times(cohort: Cohort, step: Step) -> None:
    """Once a patient's rows are gathered into one, no step can tell when each value was measured."""
    time = gathered_by(cohort)
    if not time:
        return
    by_time = str(getattr(step, "column", "")).casefold() == time.casefold()
    daily = isinstance(step, kinds.OutcomeFromSofa) and len(step.columns) == 1 and "*" not in step.columns[0]
    if by_time or daily or (isinstance(step, kinds.KeepTimes) and not time_points(cohort)):
        raise UserError(
            f"Each patient's rows became one when {cohort.name} was opened, so its values have no {time}. "
            "Open it again keeping every row (--per-patient all), or only those near a patient's first "
            "(--window)."
        )


def _undo(cohort: Cohort, step: kinds.UndoRemedy) -> tuple[Cohort, str]:
    message = f"Put back {listed(step.columns) or 'the columns'}, despite the check."
    if step.code != GIVEAWAY:
        message = f"Counted {step.code.replace('_', ' ')} separately, despite the check."
    return undo_remedy(cohort, step.code, step.columns), message


_APPLY: dict[type, Callable[[Cohort, Any], tuple[Cohort, str]]] = {
    kinds.SetRoles: assigning.set_roles,
    kinds.SetOutcome: assigning.set_outcome,
    kinds.KeepMarkers: assigning.keep_markers,
    kinds.Filter: selecting.filter_rows,
    kinds.KeepRows: selecting.keep_rows,
    kinds.KeepByScore: selecting.keep_by_score,
    kinds.CompleteFollowUp: selecting.complete_follow_up,
    kinds.KeepTimes: selecting.keep_times,
    kinds.OutcomeFromGrades: derived.from_grades,
    kinds.OutcomeFromThreshold: derived.from_threshold,
    kinds.OutcomeFromSofa: derived.from_sofa,
    kinds.UndoRemedy: _undo,
}
