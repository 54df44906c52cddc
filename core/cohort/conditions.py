"""Tests a column's values against what the user typed, whether they are numbers, grades, dates or text."""

import operator
from collections.abc import Sequence

import numpy as np
import pandas as pd

from markerscope.core.arrays import Mask
from markerscope.core.cohort.cohort import Cohort
from markerscope.core.cohort.dates import ISO_DATE
from markerscope.core.cohort.editing import levels
from markerscope.core.cohort.steps import Filter
from markerscope.core.errors import UserError, listed

_ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_OPEN_SIDE = {">": ">", "<=": ">", "<": "<", ">=": "<"}


def passing(cohort: Cohort, condition: Filter) -> Mask:
    column, test, wanted = condition.column, condition.test, condition.values
    cohort.require([column])
    present = cohort.table[column].notna().to_numpy()
    if test in ("present", "missing"):
        return present == (test == "present")
    if test in ("in", "not in"):
        return present & (
            cohort.labels(column).isin(spelt(cohort, column, wanted)).to_numpy() == (test == "in")
        )
    values, limits = _comparable(cohort, column, wanted)
    _refuse_at_limit(cohort, column, test, limits)
    passed = values.between(*sorted(limits)) if test == "between" else _ORDERINGS[test](values, limits[0])
    return present & passed.to_numpy()


def _refuse_at_limit(cohort: Cohort, column: str, test: str, wanted: list) -> None:
    """A cell typed as >4 was read as 4, and would fail a test for above 4."""
    ends = zip("<>", sorted(wanted), strict=True) if test == "between" else [(_OPEN_SIDE[test], wanted[0])]
    typed = {limit for line in cohort.log for limit in line.limits}
    for side, number in ends:
        if (column, side, number) in typed:
            limit, safe = shown(number), "at least, or below," if side == ">" else "at most, or above,"
            raise UserError(
                f"Cells of {column} typed as {side}{limit} were read as {limit}, so this test would put them "
                f"on the wrong side. Test for {safe} {limit}."
            )


def described(condition: Filter) -> str:
    """The condition as a phrase: "age is at least 18"."""
    words = {"in": "", "not in": "not", "<": "below", "<=": "at most", ">": "above", ">=": "at least"}
    values = listed(map(shown, condition.values))
    if condition.test in ("in", "not in") and len(condition.values) > 1:
        values = " or ".join(values.rsplit(" and ", 1))
    return " ".join(filter(None, [condition.column, "is", words.get(condition.test, condition.test), values]))


def shown(value: str | float) -> str:
    return value if isinstance(value, str) else f"{value:.15g}"


def spelt(cohort: Cohort, column: str, wanted: Sequence[str | float]) -> list[str]:
    """The column's own spellings of each value. One that it lacks is refused, since it is likely a slip."""
    known = levels(cohort, column)
    if pd.api.types.is_numeric_dtype(cohort.table[column]):
        wanted = [_number(column, value) for value in wanted]
    found = []
    for text in map(shown, wanted):
        matches = [value for value in known if value.strip().casefold() == text.strip().casefold()]
        if not matches:
            raise UserError(
                f"{column} has no value {text!r}. Its values are {listed(known, 12) or 'all missing'}."
            )
        found += matches
    return found


def is_ordered(values: pd.Series) -> bool:
    """Whether "above" and "below" mean something for a column."""
    if isinstance(values.dtype, pd.CategoricalDtype):
        return bool(values.cat.ordered)
    return pd.api.types.is_numeric_dtype(values)


def _comparable(cohort: Cohort, column: str, wanted: Sequence[str | float]) -> tuple[pd.Series, list]:
    values = cohort.table[column]
    if pd.api.types.is_numeric_dtype(values):
        return cohort.as_measured(column), [_number(column, value) for value in wanted]
    if is_ordered(values):
        grades = values.cat.categories.astype("str").tolist()
        named = [text if text in grades else spelt(cohort, column, [text])[0] for text in map(shown, wanted)]
        return values.cat.codes, [grades.index(grade) for grade in named]
    text, limits = cohort.labels(column), pd.Series(list(map(shown, wanted)))
    if not text.dropna().str.match(ISO_DATE).all():
        raise UserError(
            f"{column} holds text with no order, so nothing is above or below a value of it. Name the values "
            f"instead: {listed(levels(cohort, column), 12)}."
        )
    if not limits.str.fullmatch(ISO_DATE).all():
        raise UserError(
            f"{column} holds dates. Write {listed(limits)} as year-month-day, such as 2020-03-31."
        )
    return text.str[:10], limits.tolist()


def _number(column: str, value: str | float) -> float:
    number = pd.to_numeric(value, errors="coerce")
    if not np.isfinite(number):
        raise UserError(f"{column} holds numbers, and {value!r} is not one. Write it as 1234.5 is written.")
    return float(number)
