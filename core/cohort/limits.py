"""Cells such as <LOD, which give no number. Readers leave them infinite until each test has a column."""

import numpy as np
import pandas as pd

from markerscope.core.arrays import Floats
from markerscope.core.cohort.cohort import Cohort
from markerscope.core.cohort.draft import Draft, numeric_columns
from markerscope.core.errors import listed

UNSTATED = "unstated_limits"
BELOW, WITHIN, ABOVE = "below", "within", "above"


def limit_column(name: str) -> str:
    """The name of the column that says which of a marker's values were beyond its limits."""
    return f"{name} (limit)"


def settle_limits(draft: Draft) -> pd.DataFrame:
    """Give such cells their column's lowest or highest number. Returns which they were, for `keep_limits`."""
    sides = pd.DataFrame(index=draft.table.index)
    if not any(line.code == UNSTATED for line in draft.log):
        return sides
    table = draft.table.copy(deep=False)
    places = np.flatnonzero((table.dtypes == "float64").to_numpy())
    places = places[np.isinf(table.iloc[:, places].to_numpy()).any(axis=0)]
    typed = table.iloc[:, places]
    numbers = typed.mask(np.isinf(typed))
    low, high = np.fmin.reduce(numbers.to_numpy()), np.fmax.reduce(numbers.to_numpy())
    for place, values in zip(places.tolist(), np.clip(typed.to_numpy(), low, high).T, strict=True):
        table.isetitem(place, values)
    draft.table = table.copy()  # in one piece again
    words = np.select([typed == -np.inf, typed == np.inf], [BELOW, ABOVE], WITHIN)
    sides = pd.DataFrame(words, table.index, typed.columns, dtype="str").mask(typed.isna().to_numpy())
    return sides.loc[:, ~sides.columns.duplicated(keep=False)]


def keep_limits(draft: Draft, sides: pd.DataFrame) -> None:
    """A signature must not score a patient by the others' extremes, so the cells are marked in a column."""
    sides = sides.rename(columns=draft.renamed)
    sides = sides.loc[:, sides.columns.isin(numeric_columns(draft.table)) & ~sides.columns.duplicated()]
    sides = sides.rename(columns=limit_column).drop(columns=draft.table.columns, errors="ignore")
    if sides.shape[1]:
        draft.table = pd.concat([draft.table, sides], axis=1)
        draft.note(
            "limit_columns", f"Marked the values beyond a limit in {listed(sides.columns)}.", sides.columns
        )


def beyond_limits(cohort: Cohort, name: str) -> Floats:
    """For each row, -1 if its value was below an unstated limit, 1 if above, and otherwise 0."""
    sides = cohort.table.get(limit_column(name), pd.Series(WITHIN, cohort.table.index))
    return np.select([sides == BELOW, sides == ABOVE], [-1.0, 1.0], 0.0)
