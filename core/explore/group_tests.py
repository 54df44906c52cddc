"""Two-sided tests between groups, with R's conventions. Missing values are dropped."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import chdtrc, gammaln, ndtr

from markerscope.core.arrays import Floats, Ints

_EXACT_BELOW = 50
_MOST_TABLES = 2_000_000
_DRAWS = 100_000
_TIE = 1e-7
"""Tables whose probabilities differ by less than this share are equally likely."""


@dataclass(frozen=True)
class GroupTest:
    """`p` is NaN when there is nothing to compare."""

    name: str
    statistic: float
    p: float
    df: int | None = None


def mann_whitney(a: ArrayLike, b: ArrayLike, *, exact: bool | None = None) -> GroupTest:
    """The statistic is U for `a`. By default it is exact for groups under 50 with no ties."""
    a, b = _present(a), _present(b)
    if not (len(a) and len(b)):
        return GroupTest("Mann-Whitney", np.nan, np.nan)
    ranks, untied = _ranks(np.r_[a, b])
    pairs = len(a) * len(b)
    u = float(ranks[: len(a)].sum() - len(a) * (len(a) + 1) / 2)
    if untied == 1 and (max(len(a), len(b)) < _EXACT_BELOW if exact is None else exact):
        from scipy.stats import mannwhitneyu

        return GroupTest("Mann-Whitney", u, float(mannwhitneyu(a, b, method="exact").pvalue))
    spread = np.sqrt(pairs * (len(ranks) + 1) / 12 * untied)
    p = 2 * ndtr(-max(abs(u - pairs / 2) - 0.5, 0) / spread) if spread else np.nan
    return GroupTest("Mann-Whitney", u, float(p))


def kruskal_wallis(groups: Sequence[ArrayLike]) -> GroupTest:
    filled = [values for values in map(_present, groups) if len(values)]
    if len(filled) < 2:
        return GroupTest("Kruskal-Wallis", np.nan, np.nan)
    ranks, untied = _ranks(np.concatenate(filled))
    n, df = len(ranks), len(filled) - 1
    parts = np.split(ranks - (n + 1) / 2, np.cumsum([len(values) for values in filled])[:-1])
    h = 12 * sum(part.sum() ** 2 / len(part) for part in parts) / (n * (n + 1) * untied) if untied else np.nan
    return GroupTest("Kruskal-Wallis", float(h), float(chdtrc(df, h)), df)


def chi_square(table: ArrayLike, *, yates: bool = True) -> GroupTest:
    """Pearson's test on counts. Yates's correction applies to 2 x 2 tables only."""
    counts = _occupied(table)
    if min(counts.shape) < 2:
        return GroupTest("Chi-square", np.nan, np.nan)
    expected = _expected(counts)
    df = (counts.shape[0] - 1) * (counts.shape[1] - 1)
    gap = np.abs(counts - expected)
    if yates and df == 1:
        gap = np.maximum(gap - 0.5, 0)
    statistic = float((gap**2 / expected).sum())
    return GroupTest("Chi-square", statistic, float(chdtrc(df, statistic)), df)


def fisher(table: ArrayLike) -> GroupTest:
    """Fisher's exact test on r x c counts (Freeman and Halton 1951). It has no statistic.

    A table with too many rearrangements to list gets a seeded estimate from 100,000 of them, and says so.
    """
    counts = _occupied(table)
    if min(counts.shape) < 2:
        return GroupTest("Fisher", np.nan, np.nan)
    counts = counts.T if counts.shape[1] > counts.shape[0] else counts
    observed = -gammaln(counts + 1).sum() + _TIE
    listed = _all_tables(counts)
    if listed is None:
        from scipy.stats import random_table

        drawn = random_table(counts.sum(axis=1), counts.sum(axis=0), seed=0).rvs(_DRAWS)
        rarer = (-gammaln(drawn + 1).sum(axis=(1, 2)) <= observed).sum()
        return GroupTest("Fisher (simulated)", np.nan, float((rarer + 1) / (_DRAWS + 1)))
    weights = np.exp(listed - listed.max())
    return GroupTest("Fisher", np.nan, float(weights[listed <= observed].sum() / weights.sum()))


def odds_ratio(table: ArrayLike) -> tuple[float, tuple[float, float]]:
    """The conditional odds ratio of a 2 x 2 table, with the exact 95% interval that goes with `fisher`."""
    from scipy.stats import contingency

    result = contingency.odds_ratio(np.asarray(table, dtype=np.int64))
    low, high = result.confidence_interval()
    return float(result.statistic), (float(low), float(high))


def compare_counts(table: ArrayLike) -> GroupTest:
    """Chi-square, or Fisher when any expected count is under five."""
    counts = _occupied(table)
    return fisher(counts) if counts.size and _expected(counts).min() < 5 else chi_square(counts)


def benjamini_hochberg(p: ArrayLike) -> Floats:
    """False discovery rates. Missing p-values stay missing and don't count as tests."""
    p = np.asarray(p, dtype=np.float64)
    order = np.argsort(p)[: np.count_nonzero(~np.isnan(p))]
    q = np.full(len(p), np.nan)
    q[order] = np.minimum.accumulate((p[order] * len(order) / np.arange(1, len(order) + 1))[::-1])[::-1]
    return q


def _present(values: ArrayLike) -> Floats:
    values = np.asarray(values, dtype=np.float64)
    return values[~np.isnan(values)]


def _ranks(values: Floats) -> tuple[Floats, float]:
    """Mid-ranks, and the share of their variance that ties leave."""
    ties = np.unique(values, return_counts=True)[1].astype(float)
    return pd.Series(values).rank().to_numpy(), 1 - (ties**3 - ties).sum() / (len(values) ** 3 - len(values))


def _occupied(table: ArrayLike) -> Ints:
    counts = np.asarray(table, dtype=np.int64)
    return counts[counts.any(axis=1)][:, counts.any(axis=0)]


def _expected(counts: Ints) -> Floats:
    return np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()


def _all_tables(counts: Ints) -> Floats | None:
    """The log weight of every table with these margins, built cell by cell; None when there are too many."""
    columns_left, weights = counts.sum(axis=0)[None], np.zeros(1)
    log_factorial = gammaln(np.arange(counts.sum() + 1) + 1)
    for total in np.sort(counts.sum(axis=1))[:-1]:
        row_left = np.full(len(weights), total)
        for column in range(counts.shape[1]):
            least = np.maximum(row_left - columns_left[:, column + 1 :].sum(axis=1), 0)
            choices = np.minimum(row_left, columns_left[:, column]) - least + 1
            if choices.sum() > _MOST_TABLES:
                return None
            parent = np.repeat(np.arange(len(weights)), choices)
            cell = np.arange(len(parent)) - (np.cumsum(choices) - choices - least)[parent]
            columns_left, row_left = columns_left[parent], row_left[parent] - cell
            columns_left[:, column] -= cell
            weights = weights[parent] - log_factorial[cell]
    return weights - log_factorial[columns_left].sum(axis=1)
