"""Finds rows that were entered more than once, and tells them from patients who match by chance."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from markerscope.core.arrays import Floats, Ints
from markerscope.core.cohort.cohort import Cohort

_SAMPLED = 256
"""Columns in the first comparison; rows that match on them are then compared in full."""
_FALSE_ALARMS = 0.02


def duplicate_rows(cohort: Cohort) -> list[Ints]:
    """The positions of each set of rows with the same measurements. Sets may overlap."""
    roles = cohort.roles
    clinical = [*roles.comparators, *roles.covariates]
    sampled = cohort.markers[:: len(cohort.markers) // _SAMPLED + 1]
    sets = _identical(cohort, sampled, cohort.markers)
    if clinical and len(sampled) == len(cohort.markers):
        # A few markers can match by chance, where the markers and the clinical values together can't.
        sets += _identical(cohort, [*sampled, *clinical], ())
    return list({tuple(rows): rows for rows in sets}.values())


def _identical(cohort: Cohort, sampled: Sequence[str], every: Sequence[str]) -> list[Ints]:
    if not sampled:
        return []
    part = cohort.table[list(sampled)]
    kind = pd.factorize(pd.util.hash_pandas_object(part, index=False))[0]
    sizes = np.bincount(kind)
    if not (sizes > 1).any():
        return []
    distinct = part.iloc[np.unique(kind, return_index=True)[1]]
    surprise = np.sum([_surprise(values) for _, values in distinct.items()], axis=0)
    needed = np.log(len(part) ** 2 / 2 / _FALSE_ALARMS)
    rows = np.flatnonzero(((sizes > 1) & (surprise > needed))[kind])
    kind = kind[rows]
    if len(every) > len(sampled) and len(rows):
        full = cohort.table.iloc[rows][list(every)].to_numpy(dtype=np.float64, na_value=np.nan)
        kind = pd.factorize(
            pd.Series([hash(row.tobytes()) for row in np.nan_to_num(full + 0.0, nan=np.inf)])
        )[0]
    return [group.to_numpy() for _, group in pd.Series(rows).groupby(kind) if len(group) > 1]


def _surprise(values: pd.Series) -> Floats:
    """Minus the log of the chance that another row holds each value (Good-Turing, for values seen once).

    Missing values count for nothing, nor do a column's extremes, where detection limits pile values up.
    """
    codes, _ = pd.factorize(values, use_na_sentinel=False)
    counts = np.bincount(codes)
    unseen = min(2 * ((counts == 2).sum() + 1) / max((counts == 1).sum(), 1), 2)
    surprise = np.log(len(values) / np.minimum(np.where(counts > 1, counts, unseen), len(values)))[codes]
    empty = values.isna()
    if pd.api.types.is_numeric_dtype(values):
        empty |= values.isin([values.min(), values.max()]) & (counts[codes] > 2)
    return np.where(empty, 0, surprise)
