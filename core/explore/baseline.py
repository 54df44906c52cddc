"""The baseline table that opens a clinical paper."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from markerscope.core.arrays import Floats, Mask
from markerscope.core.cohort.cohort import Cohort, time_order
from markerscope.core.cohort.editing import levels
from markerscope.core.errors import UserError
from markerscope.core.explore.group_tests import GroupTest, compare_counts, kruskal_wallis, mann_whitney

MOST_GROUPS = 30
_MARKERS_SHOWN = 10


def baseline_table(
    cohort: Cohort, columns: Sequence[str] | None = None, *, by: str | None = None
) -> pd.DataFrame:
    """Median [IQR] or n (%) in each group, as text, with one sample a patient. `by` defaults to the outcome.

    Numbers get Mann-Whitney or Kruskal-Wallis; categories get chi-square, or Fisher when an expected count
    is under five. Percentages are of those with a value. The p-values are not corrected for their number.
    """
    by = by or cohort.roles.outcome
    columns = [name for name in (baseline_columns(cohort) if columns is None else columns) if name != by]
    cohort.require([*columns, *filter(None, [by])])
    everyone, groups = _groups(cohort, by)
    headings = [f"{name} (n = {rows.sum():,})" for name, rows in [("All", everyone), *groups]]
    masks = [everyone, *(rows for _, rows in groups)]
    lines = [line for column in columns for line in _lines(cohort, column, masks)]
    table = pd.DataFrame(lines, columns=["Characteristic", *headings, "Missing", "p", "Test"], dtype="str")
    return table if len(groups) > 1 else table.drop(columns=["p", "Test"])


def baseline_columns(cohort: Cohort) -> list[str]:
    """Covariates, severity and comparators; without any, the first few markers."""
    roles = cohort.roles
    clinical = [*roles.covariates, *filter(None, [roles.severity]), *roles.comparators]
    return list(dict.fromkeys(clinical or cohort.markers[:_MARKERS_SHOWN]))


def _groups(cohort: Cohort, by: str | None) -> tuple[Mask, list[tuple[str, Mask]]]:
    if by and by == cohort.roles.outcome:
        sides = [(name, cohort.counted & (cohort.y == y)) for y, name in enumerate(cohort.outcome_names)]
        return cohort.counted, [side for side in sides if side[1].any()]
    eligible = ~cohort.controls | (by == cohort.roles.control)
    rows = np.flatnonzero(eligible & (cohort.table[by].notna().to_numpy() if by else True))
    if cohort.roles.time:
        rows = rows[np.argsort(time_order(cohort.table[cohort.roles.time])[rows], kind="stable")]
    everyone = np.zeros(len(eligible), dtype=bool)
    everyone[rows[np.unique(cohort.patients[rows], return_index=True)[1]]] = True
    if by is None:
        return everyone, []
    names, labels = levels(cohort, by), cohort.labels(by)
    if len(names) > MOST_GROUPS:
        raise UserError(
            f"{by} has {len(names):,} values; a table can be split into {MOST_GROUPS} groups at most."
        )
    groups = [(f"{by}: {name}", everyone & (labels == name).to_numpy()) for name in names]
    return everyone, [group for group in groups if group[1].any()]


def _lines(cohort: Cohort, column: str, masks: list[Mask]) -> Iterator[list[str]]:
    """One characteristic. The first mask is everyone, and the rest are the groups."""
    values = cohort.table[column]
    missing = f"{values[masks[0]].isna().sum():,}"
    if pd.api.types.is_numeric_dtype(values) and values.nunique() > 2:
        parts = [values[rows].dropna().to_numpy(dtype=np.float64) for rows in masks]
        test = mann_whitney(parts[1], parts[2]) if len(parts) == 3 else kruskal_wallis(parts[1:])
        yield [f"{column}, median [IQR]", *_medians(parts), missing, *_result(test)]
        return
    labels = cohort.labels(column)
    seen = set(labels[masks[0]])
    names = [name for name in levels(cohort, column) if name in seen]
    if len(names) > MOST_GROUPS:
        yield [f"{column}, different values", *(f"{labels[m].nunique():,}" for m in masks), missing, "", ""]
        return
    counts = np.column_stack([labels[rows].value_counts().reindex(names, fill_value=0) for rows in masks])
    yield [f"{column}, n (%)", *[""] * len(masks), missing, *_result(compare_counts(counts[:, 1:]))]
    for name, row in zip(names, counts, strict=True):
        cells = (
            f"{n:,} ({n / total:.0%})" if total else "–"
            for n, total in zip(row, counts.sum(axis=0), strict=True)
        )
        yield [f"\N{EM SPACE}{name}", *cells, "", "", ""]


def _medians(parts: list[Floats]) -> list[str]:
    """To three significant figures, or more where the quartiles would look alike; the first part decides."""
    if not len(parts[0]):
        return ["–"] * len(parts)
    quartiles = np.array([np.percentile(part, [50, 25, 75]) if len(part) else [np.nan] * 3 for part in parts])
    size = min(np.abs(quartiles[0]).max(), 10 * np.ptp(quartiles[0]) or np.inf) or np.abs(parts[0]).max() or 1
    decimals = max(0, 2 - int(np.floor(np.log10(size))))
    while decimals and np.array_equal(
        quartiles.round(decimals - 1), quartiles.round(decimals), equal_nan=True
    ):
        decimals -= 1
    pattern = "{:,.#f} [{:,.#f} to {:,.#f}]".replace("#", str(decimals))
    return ["–" if np.isnan(row[0]) else pattern.format(*row) for row in quartiles]


def _result(test: GroupTest) -> tuple[str, str]:
    if np.isnan(test.p):
        return "", ""
    return "<0.001" if test.p < 0.001 else f"{test.p:.3f}", test.name
