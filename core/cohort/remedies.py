"""The safe remedies, which are on by default: leave out a giveaway, and keep one person's rows together."""

import numpy as np
import pandas as pd

from markerscope.core.arrays import Ints
from markerscope.core.cohort.cohort import Cohort
from markerscope.core.cohort.duplicates import duplicate_rows
from markerscope.core.cohort.editing import free_name, with_column, with_row_numbers, without_roles
from markerscope.core.cohort.findings import DUPLICATE_ROWS, GIVEAWAY, REPEATED_PATIENTS, Remedy, remedies
from markerscope.core.cohort.giveaways import find_giveaways
from markerscope.core.cohort.missingness import analysed_columns
from markerscope.core.errors import UserError, listed


def with_remedies(cohort: Cohort) -> Cohort:
    """The cohort with every safe remedy applied and logged, except those that the user has undone."""
    return _without_giveaways(_duplicates_grouped(_repeated_ids_grouped(cohort)))


def undo_remedy(cohort: Cohort, code: str, columns: tuple[str, ...] = ()) -> Cohort:
    """Take a remedy back, and keep it from being applied again."""
    applied = [entry for entry in remedies(cohort, code) if not entry.undone]
    if code == REPEATED_PATIENTS and not applied and (patient := patient_column(cohort)):
        applied = [_repeats_remedy(patient)]
        cohort = cohort.but(log=(*cohort.log, *applied))
    if code == GIVEAWAY and columns:
        applied = [entry for entry in applied if entry.columns[0] in columns]
    if not applied:
        about = f" for {listed(columns)}" if columns else ""
        raise UserError(f"No '{code}' remedy is in force{about}, so there is nothing to undo.")
    roles = cohort.roles
    for entry in applied:
        if entry.role == "marker":
            roles = roles.but(markers=(*roles.markers, *entry.columns))
        elif entry.role == "covariate":
            roles = roles.but(covariates=(*roles.covariates, *entry.columns))
        elif entry.role == "comparator":
            roles = roles.but(comparators=roles.comparators | {entry.columns[0]: entry.direction})
        else:
            roles = roles.but(patient=entry.former_patient)
    return waived(cohort.but(roles=roles), applied)


def waived(cohort: Cohort, entries: list[Remedy]) -> Cohort:
    """Mark these remedies as undone, for the present outcome."""
    chosen = set(entries)
    undone = {"undone": True, "outcome": cohort.roles.outcome}
    log = [
        e.but(**undone, message=f"{e.reason} The remedy was undone.") if e in chosen else e
        for e in cohort.log
    ]
    return cohort.but(log=tuple(log))


def patient_column(cohort: Cohort) -> str | None:
    """The column that names patients, leaving aside the one made to group duplicate rows."""
    for entry in remedies(cohort, DUPLICATE_ROWS):
        if cohort.roles.patient in entry.columns:
            return entry.former_patient
    return cohort.roles.patient


def insisted_on(cohort: Cohort) -> set[str]:
    """The columns that the user named or put back, which stay whatever the checks say."""
    options, outcome = cohort.plan.options, cohort.roles.outcome
    put_back = [e.columns[0] for e in remedies(cohort, GIVEAWAY) if e.undone and e.outcome == outcome]
    return {*options.markers, *options.against, *put_back}


def _without_giveaways(cohort: Cohort) -> Cohort:
    roles, kept, entries = cohort.roles, insisted_on(cohort), []
    for found in find_giveaways(cohort, analysed_columns(cohort)):
        name = found.column
        role = (
            "comparator"
            if name in roles.comparators
            else "covariate"
            if name in roles.covariates
            else "marker"
        )
        # A comparator is judged only where it has a value, so its gaps can't leak.
        if found.certain and name not in kept and (role, found.kind) != ("comparator", "gaps"):
            reason = f"{name} {found.reason}."
            entries.append(
                Remedy(
                    code=GIVEAWAY,
                    columns=(name,),
                    reason=reason,
                    message=f"{reason} It is not used as a {role}.",
                    outcome=roles.outcome,
                    role=role,
                    direction=roles.comparators.get(name, "higher"),
                )
            )
    if not entries:
        return cohort
    roles = without_roles(roles, {entry.columns[0] for entry in entries})
    return cohort.but(roles=roles, log=(*cohort.log, *entries))


def _repeated_ids_grouped(cohort: Cohort) -> Cohort:
    """An id that recurs within a study names a patient. The same id in two studies is two people."""
    column = cohort.roles.id
    if cohort.roles.patient or not column or remedies(cohort, REPEATED_PATIENTS):
        return cohort
    ids = pd.Series(cohort.ids, dtype="str")
    people = ids if cohort.studies is None else pd.Series(cohort.studies, dtype="str") + " / " + ids
    if people.is_unique:
        return cohort
    if people.nunique() > ids.nunique():
        column = free_name(cohort, "patient")
        cohort = with_column(cohort, column, people)
    return cohort.but(roles=cohort.roles.but(patient=column), log=(*cohort.log, _repeats_remedy(column)))


def _repeats_remedy(column: str) -> Remedy:
    reason = f"Some values of {column} are on several rows."
    message = f"{reason} Such rows stay in one fold and count as one patient."
    return Remedy(code=REPEATED_PATIENTS, columns=(column,), reason=reason, message=message)


def _duplicates_grouped(cohort: Cohort) -> Cohort:
    earlier = remedies(cohort, DUPLICATE_ROWS)
    if any(entry.undone for entry in earlier):
        return cohort
    sets = [rows for rows in duplicate_rows(cohort) if len(set(cohort.patients[rows])) > 1]
    if not sets:
        return cohort
    former = patient_column(cohort)
    cohort = with_row_numbers(cohort)
    column = earlier[0].columns[0] if earlier else free_name(cohort, "patient group")
    examples = listed((" = ".join(cohort.ids[rows[:3]]) for rows in sets), 4)
    reason = f"Some rows repeat another's measurements: {cohort.roles.id or former} {examples}."
    if any(len(set(cohort.y[rows][~np.isnan(cohort.y[rows])])) > 1 for rows in sets):
        reason += " Some of them disagree on the outcome, and count once under each: check the source."
    message = f"{reason} Duplicates stay in one fold and count once."
    entry = Remedy(
        code=DUPLICATE_ROWS, columns=(column,), reason=reason, message=message, former_patient=former
    )
    grouped = with_column(cohort, column, pd.Series(_group_names(cohort, sets), dtype="str"))
    log = (*(line for line in cohort.log if line not in earlier), entry)
    return grouped.but(roles=cohort.roles.but(patient=column), log=log)


def _group_names(cohort: Cohort, sets: list[Ints]) -> list[str]:
    """Join the patients that share a row, and name each group after its first member."""
    groups = cohort.patients.copy()
    for rows in sets:
        groups[np.isin(groups, groups[rows])] = groups[rows].min()
    _, first, position = np.unique(groups, return_index=True, return_inverse=True)
    names = pd.Series(cohort.ids[first])
    names = names.where(~names.duplicated(keep=False), names + " (row " + (first + 1).astype(str) + ")")
    return names.iloc[position].tolist()
