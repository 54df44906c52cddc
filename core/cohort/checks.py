"""Checks that run unasked, for what would make an analysis of a cohort mislead."""

import re
from collections.abc import Iterator
from typing import get_args

import numpy as np
import pandas as pd

from markerscope.core.cohort.clock import natural
from markerscope.core.cohort.cohort import Cohort
from markerscope.core.cohort.dates import are_dates
from markerscope.core.cohort.derived import sources_of_outcome
from markerscope.core.cohort.draft import counted
from markerscope.core.cohort.findings import (
    DUPLICATE_ROWS,
    GIVEAWAY,
    REPEATED_PATIENTS,
    Finding,
    Remedy,
    Severity,
    remedies,
)
from markerscope.core.cohort.giveaways import chance_of_auc, find_giveaways
from markerscope.core.cohort.missingness import analysed_columns, missing_by_outcome
from markerscope.core.cohort.remedies import patient_column, with_remedies
from markerscope.core.cohort.timepoints import time_points
from markerscope.core.errors import listed
from markerscope.core.evaluation.delong import auc
from markerscope.core.explore.group_tests import chi_square

__all__ = ["Finding", "check", "with_remedies"]

_BATCH = re.compile(r"(?<![a-z])(batch|plate|site|cent(re|er)|hospital|platform|run)([ _.]?(id|no|number))?$")
_FEWEST_EVENTS, _FEW_EVENTS = 10, 30
_FEW_TIMES = 5


def check(cohort: Cohort) -> list[Finding]:
    """Everything worth knowing before an analysis, the gravest first. It changes nothing.

    No check can tell that a marker was measured after the outcome, unless it nearly restates it.
    """
    findings = [*_repeats(cohort), *map(_remedied, remedies(cohort, DUPLICATE_ROWS)), *_events(cohort)]
    if 0 < cohort.events < cohort.n:
        findings += [*_giveaways(cohort), *_confounding(cohort), *_order(cohort)]
        named = {name for finding in findings if finding.code == GIVEAWAY for name in finding.columns}
        findings += _telling_gaps(cohort, named)
    return sorted(findings, key=lambda finding: get_args(Severity).index(finding.severity))


def _remedied(entry: Remedy) -> Finding:
    if not entry.undone:
        return Finding(
            code=entry.code,
            severity="caution",
            columns=entry.columns,
            message=entry.message,
            remedy="applied",
        )
    state = "It is in use, as you asked" if entry.code == GIVEAWAY else "They count separately, as you asked"
    message = f"{entry.reason} {state}, so results may look better than they are."
    return Finding(
        code=entry.code, severity="problem", columns=entry.columns, message=message, remedy="undone"
    )


def _repeats(cohort: Cohort) -> Iterator[Finding]:
    column = patient_column(cohort)
    if column is None:
        yield from (_remedied(entry) for entry in remedies(cohort, REPEATED_PATIENTS) if entry.undone)
        return
    rows = cohort.table[column].value_counts()
    if repeated := int((rows > 1).sum()):
        several = f"{counted(repeated, 'patient')} of {len(rows):,} in {column} had several samples."
        message = f"{several} {how_counted(cohort)}"
        yield Finding(
            code=REPEATED_PATIENTS, severity="caution", columns=(column,), message=message, remedy="applied"
        )


def how_counted(cohort: Cohort) -> str:
    """What `Cohort.counted` did with repeat samples."""
    which = "first row in the file"
    if time := cohort.roles.time:
        points = time_points(cohort)
        named = len(points) <= _FEW_TIMES and not are_dates(cohort.table[time])  # dates can identify
        which = f"earliest {time}" + f" (in the order {listed(points)})" * named
    rule = f"Each patient stays in one fold and counts once, by their {which}."
    if not (both := int((pd.Series(cohort.y).groupby(cohort.patients).nunique() > 1).sum())):
        return rule
    changing = f"The outcome differs between the samples of {both:,}"
    if cohort.n > len(np.unique(cohort.patients[cohort.counted])):
        return f"{rule} {changing}, who count once under each."
    return f"{changing}, so cases count at onset, and the others at times spread like theirs."


def _events(cohort: Cohort) -> Iterator[Finding]:
    outcome = cohort.roles.outcome
    if outcome is None:
        message = "No outcome is set. Samples can be mapped and scored, but no signature can be found."
        yield Finding(code="no_outcome", severity="note", message=message)
        return
    fewer = min(cohort.events, cohort.n - cohort.events)
    if fewer >= _FEW_EVENTS:
        return
    side = "had" if fewer == cohort.events else "did not have"
    consequence = (
        "Nothing can be predicted or judged without both outcomes."
        if fewer == 0
        else "That is too few to choose markers or to tell a good score from a poor one."
        if fewer < _FEWEST_EVENTS
        else "Expect wide intervals, and markers that change from one cohort to the next."
    )
    message = (
        f"{f'Only {fewer}' if fewer else 'None'} of the {cohort.n:,} patients {side} the event. {consequence}"
    )
    severity: Severity = "problem" if fewer < _FEWEST_EVENTS else "caution"
    yield Finding(code="few_events", severity=severity, columns=(outcome,), message=message)


def _giveaways(cohort: Cohort) -> Iterator[Finding]:
    roles, in_use = cohort.roles, set(analysed_columns(cohort))
    latest = {entry.columns[0]: entry for entry in remedies(cohort, GIVEAWAY)}
    handled = {
        name: entry
        for name, entry in latest.items()
        if (name in in_use and entry.outcome == roles.outcome if entry.undone else name not in in_use)
    }
    yield from map(_remedied, handled.values())
    skipped = {roles.outcome, roles.id, roles.patient, roles.study, roles.control, roles.severity, *handled}
    skipped |= set(sources_of_outcome(cohort))
    names, doubtful, unused = cohort.table.columns.tolist(), [], []
    for found in find_giveaways(cohort, [name for name in names if name not in skipped]):
        if found.column not in in_use:
            unused += [found.column] * found.certain
        elif not found.certain:
            doubtful.append(found)
        elif (found.column in roles.comparators, found.kind) != (True, "gaps"):
            message = f"{found.column} {found.reason}. Leave it out, unless it is known before the outcome."
            yield Finding(code=GIVEAWAY, severity="problem", columns=(found.column,), message=message)
    if doubtful:
        strong = tuple(found.column for found in doubtful)
        what = doubtful[0].reason if len(strong) == 1 else "separate the outcomes almost perfectly"
        message = (
            f"{listed(strong)} {what}. That may be real, so nothing was left out. Check that the "
            "measurements came before the outcome, and that the two groups were not processed apart."
        )
        yield Finding(code="very_strong", severity="caution", columns=strong, message=message)
    if unused:
        verb = "restates the outcome and is" if len(unused) == 1 else "restate the outcome and are"
        message = f"{listed(unused)} {verb} not used to predict it."
        yield Finding(code=GIVEAWAY, severity="note", columns=tuple(unused), message=message)


def _confounding(cohort: Cohort) -> Iterator[Finding]:
    """Whether the study, or without one a column named like a batch, predicts the outcome."""
    study, event = cohort.roles.study, cohort.y[cohort.counted] == 1
    for column in (
        [study] if study else [n for n in cohort.table.columns.tolist() if _BATCH.search(n.lower())]
    ):
        groups = cohort.labels(column)[cohort.counted].fillna("").to_numpy()
        counts = pd.crosstab(groups, event)
        rates = counts[True] / counts.sum(axis=1)
        if len(counts) > cohort.n / 3 or not chi_square(counts).p < 0.01:
            continue
        area = auc(rates[groups].to_numpy(), event)
        complete = bool(rates.isin([0, 1]).all())
        if area < 0.6:
            continue
        if complete:
            advice = "Each holds one outcome only, so no method can tell the outcome from the batch."
        elif study:
            advice = "A signature is only said to beat chance, or a comparator, if it does so within studies."
        else:
            advice = f"Make {column} the study column, so that no signature scores by recognising it."
        message = (
            f"The event rate runs from {rates.min():.0%} to {rates.max():.0%} between the values of "
            f"{column}, which alone gives an apparent AUROC of {area:.2f}. {advice}"
        )
        severity: Severity = "problem" if complete else "caution"
        yield Finding(code="study_confounding", severity=severity, columns=(column,), message=message)


def _order(cohort: Cohort) -> Iterator[Finding]:
    """Whether the rows' order, or their ids, track the outcome."""
    event, column = cohort.y[cohort.counted] == 1, cohort.roles.id or cohort.roles.patient
    orders: dict[str | None, np.ndarray] = {None: np.arange(len(cohort.table), dtype=np.float64)}
    if column:
        orders = {column: cohort.labels(column).fillna("").map(natural).rank().to_numpy(), **orders}
    for name, order in orders.items():
        area = auc(order[cohort.counted], event)
        if abs(area - 0.5) >= 0.4 and chance_of_auc(area, event) < 0.001:
            message = (
                f"The order of {name or 'the rows'} tracks the outcome (AUROC {max(area, 1 - area):.2f}). "
                "It is never a marker, but if samples were run in this order, drift will pass for biology."
            )
            yield Finding(code="order", severity="note", columns=(name,) if name else (), message=message)
            return


def _telling_gaps(cohort: Cohort, reported: set[str]) -> Iterator[Finding]:
    shares = missing_by_outcome(cohort)
    shares = shares[shares["telling"] & ~shares.index.isin(reported)]
    if len(shares):
        names = (shares["with_event"] - shares["without_event"]).abs().sort_values(ascending=False).index
        worst = shares.loc[names[0]]
        message = (
            f"Whether {listed(names, 4)} {'was' if len(names) == 1 else 'were'} measured predicts the "
            f"outcome: {names[0]} is missing in {worst['with_event']:.0%} of patients with the event and "
            f"{worst['without_event']:.0%} of the rest. Those with a value are not typical, and a filled-in "
            "gap can act as a marker."
        )
        yield Finding(code="informative_missingness", severity="caution", columns=(*names,), message=message)
