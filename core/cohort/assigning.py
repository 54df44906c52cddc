"""The steps that change what columns are for."""

from typing import Any

import pandas as pd

from markerscope.core.cohort.cohort import Cohort
from markerscope.core.cohort.conditions import is_ordered, spelt
from markerscope.core.cohort.derived import sources_of_outcome
from markerscope.core.cohort.direction import propose_direction
from markerscope.core.cohort.draft import counted
from markerscope.core.cohort.editing import SINGLE_ROLES, levels, with_column, without_roles
from markerscope.core.cohort.findings import (
    DUPLICATE_ROWS,
    GIVEAWAY,
    REPEATED_PATIENTS,
    remedies,
)
from markerscope.core.cohort.missingness import analysed_columns
from markerscope.core.cohort.outcome import with_outcome
from markerscope.core.cohort.remedies import waived
from markerscope.core.cohort.roles import Roles
from markerscope.core.cohort.steps import KeepMarkers, SetOutcome, SetRoles
from markerscope.core.cohort.timepoints import split_time_suffix
from markerscope.core.errors import UserError, listed


def set_outcome(cohort: Cohort, step: SetOutcome) -> tuple[Cohort, str]:
    cohort = with_outcome(cohort, step.column, step.event)
    cohort = cohort.but(roles=without_roles(cohort.roles, sources_of_outcome(cohort)))
    counts = f"{cohort.events:,} of {cohort.n:,} patients"
    return (
        cohort,
        f"Set the outcome to {cohort.roles.outcome}, with {cohort.roles.event} as the event ({counts}).",
    )


def set_roles(cohort: Cohort, step: SetRoles) -> tuple[Cohort, str]:
    before, changes, said = cohort.roles, dict(step.changes), []
    outcome = changes.pop("outcome", before.outcome)
    event = changes.pop("event", before.event if outcome == before.outcome else None)
    roles = before.but(**changes)
    dropped = set(step.drop_markers)
    roles = roles.but(
        markers=(*dict.fromkeys(m for m in (*roles.markers, *step.add_markers) if m not in dropped),)
    )
    cohort.require(step.drop_markers)
    cohort = _with_severity(
        _with_control(cohort.but(roles=_displaced(before, roles)), before), step.severity_order
    )
    if outcome is None and before.outcome:
        others = (*cohort.roles.other_outcomes, before.outcome)
        cohort = cohort.but(roles=cohort.roles.but(outcome=None, event=None, other_outcomes=others))
        said.append("Set no outcome.")
    elif (outcome, event) != (before.outcome, before.event):
        # Controls are set first: their label may be a third value of the outcome column.
        cohort, message = set_outcome(cohort, SetOutcome.checked({"column": outcome, "event": event}))
        said.append(message)
    had = {*before.markers, *before.comparators, *before.covariates}
    cohort = _admitted(cohort, [name for name in analysed_columns(cohort) if name not in had])
    cohort.matrix([*cohort.roles.comparators, *(set(cohort.markers) - set(before.markers))])
    if before.patient and not cohort.roles.patient:
        grouping = [*remedies(cohort, REPEATED_PATIENTS), *remedies(cohort, DUPLICATE_ROWS)]
        cohort = waived(cohort, [e for e in grouping if before.patient in e.columns and not e.undone])
    if step.severity_order:
        said.append(f"Ordered the grades: {' < '.join(step.severity_order)}.")
    return cohort, " ".join([*_differences(before, cohort.roles), *said]) or "Left the roles as they were."


def keep_markers(cohort: Cohort, step: KeepMarkers) -> tuple[Cohort, str]:
    """A name matches a marker as typed, in another case, at any time point, or as another name of a gene."""
    from markerscope.core.genes.symbols import resolve

    stems = split_time_suffix(cohort.markers)
    known: dict[str, list[str]] = {}
    for marker in cohort.markers:
        for name in {marker.casefold(), stems.get(marker, (marker,))[0].casefold()}:
            known.setdefault(name, []).append(marker)
    found = {name: known.get(name.strip().casefold(), []) for name in step.markers}
    if unmatched := [name for name, markers in found.items() if not markers]:
        genes: dict[str | None, list[str]] = {}
        for marker, symbol in zip(cohort.markers, resolve(cohort.markers).symbols, strict=True):
            genes.setdefault(symbol, []).append(marker)
        for name, symbol in zip(unmatched, resolve(unmatched).symbols, strict=True):
            found[name] = genes.get(symbol, []) if symbol else []
    kept = {marker for markers in found.values() for marker in markers}
    if not kept:
        raise UserError(
            f"None of {step.name} ({listed(step.markers)}) is a marker of {cohort.name}, "
            f"whose markers are {listed(cohort.markers) or 'not set'}."
        )
    message = f"Kept {len(kept):,} of {counted(len(cohort.markers), 'marker')}: those in {step.name}."
    if absent := [name for name, markers in found.items() if not markers]:
        message += f" Not among the markers: {listed(absent, 12)}."
    return cohort.but(roles=cohort.roles.but(markers=tuple(m for m in cohort.markers if m in kept))), message


def reoriented(before: Cohort, cohort: Cohort) -> tuple[Cohort, str]:
    """Turn the comparators to face a new event, since one read backwards is beaten by anything."""
    old, new = before.roles, cohort.roles
    if not new.outcome or (old.outcome, old.event) == (new.outcome, new.event):
        return cohort, ""
    ways = dict(new.comparators)
    for name, way in new.comparators.items():
        if old.outcome == new.outcome and (cohort.y == 1 - before.y)[cohort.counted].all():
            ways[name] = "lower" if way == "higher" else "higher"
        elif name not in cohort.plan.options.direction:
            ways[name] = propose_direction(cohort, name)
    turned = [f"{way} {name}" for name, way in ways.items() if way != new.comparators[name]]
    return cohort.but(roles=new.but(comparators=ways)), f" The event now goes with {listed(turned)}." * bool(
        turned
    )


def _displaced(before: Roles, roles: Roles) -> Roles:
    """Take from each column the roles that don't go with one it has just gained."""
    gained = {
        role: getattr(roles, role) for role in SINGLE_ROLES if getattr(roles, role) != getattr(before, role)
    }
    graded = gained.pop("severity", None)
    roles = without_roles(
        roles, {*gained.values(), *(set(roles.other_outcomes) - set(before.other_outcomes))}
    )
    clinical = {*roles.comparators, *roles.covariates} - {*before.comparators, *before.covariates}
    leaving = {*clinical, graded} & set(before.markers)
    return roles.but(markers=tuple(name for name in roles.markers if name not in leaving))


def _admitted(cohort: Cohort, names: list[str]) -> Cohort:
    """Accept columns that the user has newly put to use, unless they define the outcome or the rows."""
    roles = cohort.roles
    for name in names:
        if name in sources_of_outcome(cohort):
            raise UserError(f"{roles.outcome} was made from {name}, so {name} can't be used to predict it.")
        for role in ("outcome", "id", "patient", "control"):
            if name == getattr(roles, role):
                raise UserError(
                    f"{name} is the {role} column, so it can't be a marker, comparator or covariate."
                )
    others = tuple(name for name in roles.other_outcomes if name not in names)
    put_back = [entry for entry in remedies(cohort, GIVEAWAY) if entry.columns[0] in names]
    return waived(cohort.but(roles=roles.but(other_outcomes=others)), put_back)


def _with_control(cohort: Cohort, before: Roles) -> Cohort:
    column, value = cohort.roles.control, cohort.roles.control_value
    if column and value is None:
        raise UserError(
            f"Say which value of {column} marks a healthy control: {listed(levels(cohort, column))}."
        )
    if column and value and (column, value) != (before.control, before.control_value):
        value = spelt(cohort, column, [value])[0]
    return cohort.but(roles=cohort.roles.but(control_value=value if column else None))


def _with_severity(cohort: Cohort, order: tuple[str, ...]) -> Cohort:
    column = cohort.roles.severity
    if column is None and order:
        raise UserError("An order of grades needs a severity column.")
    if column is None or (not order and is_ordered(cohort.table[column])):
        return cohort
    grades, labels = list(dict.fromkeys(spelt(cohort, column, order))), cohort.labels(column)
    if unplaced := labels[~cohort.controls & labels.notna() & ~labels.isin(grades)].unique().tolist():
        raise UserError(
            f"Put every grade of {column} in order, mildest first. Not placed: {listed(unplaced, 12)}."
        )
    healthy = [grade for grade in labels.dropna().unique() if grade not in grades]
    return with_column(cohort, column, labels.astype(pd.CategoricalDtype([*healthy, *grades], ordered=True)))


def _differences(before: Roles, after: Roles) -> list[str]:
    said = []
    for role in SINGLE_ROLES:
        new = getattr(after, role)
        if new != getattr(before, role):
            said.append(f"Set the {role} column to {new}." if new else f"Set no {role} column.")
    if after.control and after.control_value != before.control_value:
        said.append(f"Healthy controls are marked {after.control_value}.")
    for role in ("comparators", "covariates", "markers"):
        old: Any = dict.fromkeys(getattr(before, role))
        new = dict.fromkeys(getattr(after, role))
        if added := [name for name in new if name not in old]:
            said.append(f"Added {listed(added)} to the {role}.")
        if removed := [name for name in old if name not in new]:
            said.append(f"Took {listed(removed)} out of the {role}.")
    turned = {
        name: way for name, way in after.comparators.items() if way != before.comparators.get(name, "higher")
    }
    return said + [f"{way.title()} {name} means the event." for name, way in turned.items()]
