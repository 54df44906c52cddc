"""Finds the columns that say whose sample each row is: sample, patient, study, time point and control."""

import numpy as np
import pandas as pd

from markerscope.core.cohort import vocabulary as v
from markerscope.core.cohort.dates import in_iso, in_order, sample_dates
from markerscope.core.cohort.draft import Draft, as_text, counted, text_columns
from markerscope.core.cohort.options import ReadOptions
from markerscope.core.cohort.outcome import meaning
from markerscope.core.cohort.roles import Roles
from markerscope.core.errors import listed


def identify(draft: Draft, names: v.Names, options: ReadOptions) -> Roles:
    """The roles that identify rows. Their columns become text, and each person gets one id of their own."""
    table = draft.table
    taken = {options.outcome, options.study, options.patient, options.id, options.time}
    taken |= {*options.exclude, *options.markers, *options.against}

    def choose(given: str | None, candidates: list[str]) -> str | None:
        free = (name for name in candidates if name not in taken and table[name].notna().any())
        chosen = next(free, None) if given is None else given or None
        taken.add(chosen)
        return chosen

    # Trials call a patient's number the "study id".
    numbered = [name for name in names.like(v.STUDY) if _names_people(name, table[name])]
    studies = [name for name in names.like(v.STUDY) if name not in numbered and table[name].nunique() > 1]
    study = choose(options.study, studies)
    patient = choose(options.patient, names.like(v.PATIENT) + numbered)
    samples = names.like(v.SAMPLE)
    if not patient and options.patient is None:
        shared = [
            name for name in samples if v.words(name) == "id" or table[name].dropna().duplicated().any()
        ]
        patient = choose(None, [name for name in shared if not _distinct(table, name, study)])
    first = [name for name in text_columns(table.iloc[:, :1]) if len(table) > 2 or not patient]
    dates = sample_dates(table)
    first = [name for name in first if name not in dates and not v.means(name, f"{v.TIME}|{v.TIME_LIKE}")]
    sample = choose(options.id, [name for name in samples + first if _distinct(table, name, study)])
    for name in filter(None, [study, patient, sample]):
        table[name] = as_text(table[name])

    times = [
        name for name in names.like(v.TIME) + names.like(v.TIME_LIKE) + dates if table[name].nunique() > 1
    ]
    times = [name for name in times if not v.means(name, f"{v.HIGHER_IS_WORSE}|{v.LOWER_IS_WORSE}")]
    if patient:
        _fill_down(draft, patient, names, timed=bool(names.like(v.TIME) and times) or bool(options.time))
        _merge_spellings(draft, patient)
    if study:
        _merge_spellings(draft, study)
        for name in filter(None, [patient, sample]):
            _part_studies(draft, name, study, names, options.shared_ids if name == patient else "different")
    elif patient and any(line.code == "pooled" and line.columns == ("outcome",) for line in draft.log):
        _part_studies(draft, patient, "outcome", names, options.shared_ids)
    elif patient and (site := _numbering_site(table, patient, names)) and options.shared_ids != "same":
        _part_studies(draft, patient, site, names, "different")
    repeats = patient and table[patient].dropna().duplicated().any()
    varying = [name for name in times if repeats and (table.groupby(patient)[name].nunique() > 1).any()]
    time = choose(options.time, varying)
    if time and patient:
        in_iso(draft, time, patient, options.date_order)
        in_order(draft, time, options.time_order, whole=options.per_patient == "last")
    control, value = _control(table, [name for name in names.like(v.CONTROL) if name not in taken], taken)
    return Roles(id=sample, patient=patient, study=study, time=time, control=control, control_value=value)


def _names_people(name: str, values: pd.Series) -> bool:
    different = values.nunique()
    return v.means(name, "(id|no|nr|num|number)$") and different > min(30, len(values) / 6)


def _numbering_site(table: pd.DataFrame, patient: str, names: v.Names) -> str | None:
    """The column of centres that each number their own patients: one id has several ages, but one in each."""
    fixed = names.like(v.AGE, v.SEX, *v.OUTCOMES[:2])
    if not fixed or not (table.groupby(patient)[fixed].nunique() > 1).any(axis=None):
        return None
    sites = [name for name in names.like(v.SITE) if name != patient]
    return next(
        (s for s in sites if (table.groupby([s, patient])[fixed].nunique() <= 1).all(axis=None)), None
    )


def _distinct(table: pd.DataFrame, column: str, study: str | None) -> bool:
    rows = table[list(dict.fromkeys(filter(None, [column, study])))].dropna(subset=column)
    return len(rows) > 0.75 * len(table) and not rows.duplicated().any()


def _fill_down(draft: Draft, patient: str, names: v.Names, *, timed: bool) -> None:
    """An id typed on a patient's first row only. A few forgotten ids must not join strangers."""
    table = draft.table
    blank = table[patient].isna()
    if blank.iloc[0] or blank.mean() < (0.25 if timed else 0.5):
        return
    filled = table[patient].ffill()
    fixed = names.like(v.AGE, v.SEX, *v.OUTCOMES[:2])
    if (timed or fixed) and all((table[name].groupby(filled).nunique() <= 1).all() for name in fixed):
        table[patient] = filled
        message = f"Filled {counted(blank.sum(), 'blank cell')} of {patient} with the id above."
        draft.note("ids_filled", message, [patient])


def _merge_spellings(draft: Draft, column: str) -> None:
    ids = draft.table[column]
    merged = ids.groupby(ids.str.casefold()).transform("first")
    if changed := ids[ids.notna() & (ids != merged)].unique().tolist():
        draft.table[column] = merged
        message = f"Matched {listed(changed)} in {column} to the same ids in other capitals."
        draft.note("id_spellings", message, [column])


def _part_studies(draft: Draft, column: str, study: str, names: v.Names, choice: str | None) -> None:
    """Studies number their patients independently, unless age and sex show that they are the same people."""
    table = draft.table
    shared = (table.groupby(column)[study].transform("nunique") > 1).to_numpy()
    if not shared.any():
        return
    ids = counted(table[column][shared].nunique(), "id")
    people = table[shared].groupby(column)
    ages = names.like(v.AGE)[:1]
    agree = [(people[name].nunique() == 1) & (people[name].count() > 1) for name in ages + names.like(v.SEX)]
    if choice == "same" or (choice is None and ages and np.all(agree, axis=0).mean() >= 0.9):
        why = "" if choice else ", because their ages agree"
        draft.note("shared_ids", f"Took {ids} found in several studies as the same people{why}.", [column])
        return
    table[column] = as_text(table[study]).fillna("no study") + ":" + table[column]
    message = f"Put the {study} before each {column}, because different people share {ids}."
    draft.note("shared_ids", message, [column])


def _control(table: pd.DataFrame, flags: list[str], taken: set[str | None]) -> tuple[str | None, str | None]:
    groups = [name for name in text_columns(table) if name not in taken and v.means(name, v.OUTCOMES[-1])]
    for name, wanted in [(name, "yes") for name in flags] + [(name, "healthy") for name in groups]:
        labels = as_text(table[name])
        marked = [label for label in labels.dropna().unique() if meaning(label) == wanted]
        if marked:
            table[name] = labels.replace(marked, marked[0])
            return name, marked[0]
    return None, None
