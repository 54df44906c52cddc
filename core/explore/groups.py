"""The groups and rows that exploring compares."""

import numpy as np
import pandas as pd

from markerscope.core.arrays import Mask
from markerscope.core.cohort.cohort import Cohort, time_order

CONTROL = "Healthy control"
_MOST_NUMERIC_GROUPS = 8


def is_grouping(cohort: Cohort, column: str) -> bool:
    """Whether a column names groups, as opposed to measuring something."""
    roles, values = cohort.roles, cohort.table[column]
    if column in (roles.outcome, roles.study, roles.control) or not pd.api.types.is_numeric_dtype(values):
        return True
    return values.nunique() <= (_MOST_NUMERIC_GROUPS if column in (roles.severity, roles.time) else 2)


def groups_of(cohort: Cohort, column: str) -> pd.Categorical:
    """Each row's group, in the column's own order. The outcome's are no event, event and healthy control."""
    cohort.require([column])
    if column == cohort.roles.outcome:
        codes = np.where(cohort.controls, 2, np.nan_to_num(cohort.y, nan=-1)).astype(int)
        return pd.Categorical.from_codes(codes, [*cohort.outcome_names, CONTROL]).remove_unused_categories()
    labels = cohort.labels(column)
    in_order = labels.iloc[np.argsort(time_order(cohort.table[column]), kind="stable")]
    return pd.Categorical(labels, categories=in_order.dropna().unique())


def first_samples(cohort: Cohort, rows: Mask) -> Mask:
    """Of these rows, each patient's earliest."""
    candidates = np.flatnonzero(rows)
    if cohort.roles.time:
        candidates = candidates[
            np.argsort(time_order(cohort.table[cohort.roles.time])[candidates], kind="stable")
        ]
    first = np.zeros(len(rows), dtype=bool)
    first[candidates[np.unique(cohort.patients[candidates], return_index=True)[1]]] = True
    return first


def several_studies(cohort: Cohort) -> bool:
    return cohort.studies is not None and len(set(cohort.studies[~cohort.controls])) > 1


def ranks_within_studies(cohort: Cohort, rows: Mask, columns: list[str]) -> pd.DataFrame:
    """Each value's place among those of its own study, from 0 to 1. No difference between studies is left."""
    studies = np.zeros(rows.sum()) if cohort.studies is None else cohort.studies[rows]
    by_study = pd.DataFrame(cohort.matrix(columns)[rows], columns=columns).groupby(studies)
    return by_study.rank() / (by_study.transform("count") + 1)
