"""Where values are missing, and whether that says something about the outcome."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from markerscope.core.arrays import Mask
from markerscope.core.cohort.cohort import Cohort

_BLOCK = 2048


def analysed_columns(cohort: Cohort) -> list[str]:
    return list(dict.fromkeys([*cohort.roles.comparators, *cohort.roles.covariates, *cohort.markers]))


def missing_cells(cohort: Cohort, columns: Sequence[str]) -> Mask:
    """Rows by columns."""
    absent = np.empty((len(cohort.table), len(columns)), dtype=bool, order="F")
    for start in range(0, len(columns), _BLOCK):
        absent[:, start : start + _BLOCK] = cohort.table[list(columns[start : start + _BLOCK])].isna()
    return absent


def missing_by_outcome(cohort: Cohort) -> pd.DataFrame:
    """For each analysed column with gaps: the share `missing` of all samples, `with_event` and
    `without_event`, and whether the gaps are `telling`. The emptiest come first.

    Telling gaps differ between the outcomes by ten points or more, and pass a Cochran-Mantel-Haenszel test
    within studies at 1%, corrected for the number of patterns. A marker that one study lacks is not.
    """
    columns = analysed_columns(cohort)
    absent = missing_cells(cohort, columns)
    gappy = absent.any(axis=0)
    absent = absent[:, gappy]
    shares = pd.DataFrame({"missing": absent.mean(axis=0)}, index=pd.Index(columns)[gappy])
    shares[["with_event", "without_event", "telling"]] = np.nan, np.nan, False
    if 0 < cohort.events < cohort.n and gappy.any():
        event, absent = cohort.y[cohort.counted] == 1, absent[cohort.counted]
        studies = np.zeros(cohort.n) if cohort.studies is None else cohort.studies[cohort.counted]
        shares["with_event"], shares["without_event"] = (
            absent[event].mean(axis=0),
            absent[~event].mean(axis=0),
        )
        patterns = len({column.tobytes() for column in np.packbits(absent, axis=0).T})
        apart = (shares["with_event"] - shares["without_event"]).abs() >= 0.1
        shares["telling"] = apart & (_stratified_p(absent, event, studies) * patterns < 0.01)
    return shares.sort_values("missing", ascending=False, kind="stable")


def _stratified_p(absent: Mask, event: Mask, studies: np.ndarray) -> np.ndarray:
    excess, variance = np.zeros((2, absent.shape[1]))
    for study in pd.unique(studies):
        rows = studies == study
        n, rate, gaps = rows.sum(), event[rows].mean(), absent[rows].sum(axis=0)
        excess += absent[rows & event].sum(axis=0) - gaps * rate
        variance += gaps * (n - gaps) * rate * (1 - rate) / max(n - 1, 1)
    p = chdtrc(1, np.maximum(np.abs(excess) - 0.5, 0) ** 2 / np.maximum(variance, 1e-12))
    # The approximation fails on a handful of gaps.
    return np.where(variance >= 1, p, 1)
