"""Outcomes made from other columns. Their sources can then neither predict them nor be compared with them."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from markerscope.core.arrays import Floats, Ints, Mask
from markerscope.core.cohort.cohort import Change, Cohort
from markerscope.core.cohort.conditions import described, passing, shown, spelt
from markerscope.core.cohort.editing import free_name, with_column, without_roles
from markerscope.core.cohort.readers.marks import NOT_KNOWN
from markerscope.core.cohort.steps import Filter, OutcomeFromGrades, OutcomeFromSofa, OutcomeFromThreshold
from markerscope.core.errors import UserError, listed

_DERIVED = "derived_outcome"
_MOST_SOFA, _MOST_DAYS = 24, 3660
_LAST_NUMBER = re.compile(r"(\d+)\D*$")
_DAILY_SOFA = re.compile(
    r"(sofa[ _.(-]*(score)?[ _.(-]*(d|day)?[ _.]?\d+\)?|(d|day)[ _.]?\d+[ _.-]*sofa)", re.I
)


def from_grades(cohort: Cohort, step: OutcomeFromGrades) -> tuple[Cohort, str]:
    condition = Filter(column=step.column, values=step.events)
    event, grades = passing(cohort, condition), cohort.labels(step.column)
    unknown = grades.str.casefold().isin(NOT_KNOWN - {"none"}) & ~event
    known = grades.notna() & ~unknown & ~grades.isin(spelt(cohort, step.column, step.unknown))
    return _made(cohort, step.name, event, known.to_numpy(), described(condition), [step.column])


def from_threshold(cohort: Cohort, step: OutcomeFromThreshold) -> tuple[Cohort, str]:
    condition = Filter(column=step.column, test=step.test, values=(step.threshold,))
    event, known = passing(cohort, condition), cohort.table[step.column].notna().to_numpy()
    name = step.name or f"{step.column} {step.test} {shown(step.threshold)}"
    return _made(cohort, name, event, known, described(condition), [step.column])


def from_sofa(cohort: Cohort, step: OutcomeFromSofa) -> tuple[Cohort, str]:
    """A gap next to low scores is taken for recovery. One that could complete a run leaves MODS unknown."""
    names = cohort.table.columns.tolist()
    starred = (n for given in step.columns for n in names if given.endswith("*") and n.startswith(given[:-1]))
    columns = [*(given for given in step.columns if not given.endswith("*")), *starred] or [*step.columns]
    sofa, days = _daily_scores(cohort, columns)
    start = step.from_day if step.from_day is not None else 2 if days.min() == 0 else 3
    if days.max() < start + step.days - 1:
        raise UserError(
            f"The SOFA scores end on day {days.max()}; the rule needs {step.days} days from day {start}."
        )
    # With no score in the window, only a low last score before it rules MODS out.
    earlier = pd.DataFrame(np.c_[np.full(len(sofa), np.nan), sofa[:, :start]]).ffill(axis=1).iloc[:, -1]
    runs = sliding_window_view(sofa[:, start:], step.days, axis=1)
    high, low = runs >= step.threshold, runs < step.threshold
    event = np.asarray(np.any(high.all(axis=2), axis=1))
    doubtful = np.asarray(np.any(high.any(axis=2) & ~low.any(axis=2), axis=1))
    doubtful |= np.isnan(sofa[:, start:]).all(axis=1) & ~(earlier < step.threshold).to_numpy()
    rule = f"SOFA is at least {shown(step.threshold)} on {step.days} days running, from day {start}"
    sources = [c for c, day in zip(columns, days, strict=False) if day >= start or len(columns) == 1]
    markers = tuple(name for name in cohort.markers if name not in columns)
    cohort = cohort.but(roles=cohort.roles.but(markers=markers))
    return _made(cohort, step.name, event, event | ~doubtful, rule, sources)


def daily_sofa_columns(cohort: Cohort) -> list[str]:
    """The columns named like a day's SOFA score, or a long table's one SOFA column."""
    names = [name for name in cohort.table.columns.tolist() if "sofa" in name.lower()]
    daily = [name for name in names if _DAILY_SOFA.fullmatch(name)]
    return daily or (names[:1] if cohort.roles.time and cohort.roles.patient else [])


def sources_of_outcome(cohort: Cohort) -> tuple[str, ...]:
    """The columns that the present outcome was made from."""
    made = (change.columns for change in cohort.log if change.code == _DERIVED)
    return next((columns[1:] for columns in made if columns[0] == cohort.roles.outcome), ())


def _daily_scores(cohort: Cohort, columns: Sequence[str]) -> tuple[Floats, Ints]:
    """For each row, its patient's score on days 0, 1, 2 and so on; and the days that the table has."""
    values = cohort.matrix(columns)
    if (wrong := (values < 0) | (values > _MOST_SOFA)).any():
        raise UserError(
            f"{columns[np.argwhere(wrong)[0, 1]]} holds {shown(values[wrong][0])}, but SOFA runs from 0 to "
            "24. Empty the cells that stand for a missing score."
        )
    if len(columns) > 1:
        days = _day_numbers(columns, "Each SOFA column's name needs its day, as in SOFA_day3")
        if len(set(days)) < len(days):
            raise UserError(f"Two of {listed(columns)} are for the same day. Choose one column a day.")
        rows, day, scores = np.repeat(cohort.patients, len(days)), np.tile(days, len(values)), values.ravel()
    elif cohort.roles.time and cohort.roles.patient:
        times = cohort.labels(cohort.roles.time)
        dated = times.notna().to_numpy()
        days = day = _day_numbers(
            times[dated].tolist(), f"{cohort.roles.time} must number the days, as 1, 2, 3"
        )
        rows, scores = cohort.patients[dated], values[dated, 0]
    else:
        raise UserError("MODS needs a SOFA column for each day, or one with a patient and a time column.")
    if len(set(days)) > 1 and np.diff(np.unique(days)).min() > 1:
        raise UserError(
            f"No two of the days ({listed(np.unique(days))}) are consecutive. MODS needs daily scores."
        )
    sofa = np.full((cohort.patients.max() + 1, days.max() + 1), np.nan)
    np.fmax.at(sofa, (rows, day), scores)  # a day's score is its worst
    return sofa[cohort.patients], days


def _day_numbers(labels: Sequence[str], rule: str) -> Ints:
    found = [_LAST_NUMBER.search(label) for label in labels]
    for label, match in zip(labels, found, strict=True):
        if not match or int(match[1]) > _MOST_DAYS or re.search(r"^-|\d[-./:]\d", label):
            raise UserError(f"{rule}; {label!r} gives no day.")
    return np.array([int(match[1]) for match in found if match] or [0])


def _made(
    cohort: Cohort, name: str, event: Mask, known: Mask, rule: str, sources: Sequence[str]
) -> tuple[Cohort, str]:
    known = known & ~cohort.controls
    if event[known].all() or not event[known].any():
        who = "every patient" if event[known].any() else "no patient"
        raise UserError(f"{rule} for {who}, so it can't be an outcome. Choose a rule that divides them.")
    name, roles = free_name(cohort, name), without_roles(cohort.roles, sources)
    cohort = with_column(cohort, name, pd.Series(np.where(event, "yes", "no"), dtype="str").where(known))
    former = (*roles.other_outcomes, *filter(None, [roles.outcome]))
    note = f"{name} was made from {listed(sources, 4)}, which can't be a marker or comparator for it."
    made = cohort.but(
        roles=roles.but(outcome=name, event="yes", other_outcomes=former),
        log=(*cohort.log, Change(code=_DERIVED, message=note, columns=(name, *sources))),
    )
    unknown = len(set(made.patients[~made.controls]) - set(made.patients[known]))
    message = f"Made the outcome {name}: {rule}. That holds for {made.events:,} of {made.n:,} patients"
    return made, message + (f"; for {unknown:,} more it is unknown." if unknown else ".")
