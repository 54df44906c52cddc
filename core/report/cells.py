"""Values as a report prints them."""

import re
from collections.abc import Sequence

import pandas as pd

_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_NUMBERS = re.compile(r"([-+−–<>=%,.()\[\]\de ]|to)*")


def printable(text: object) -> str:
    """On one line, without the characters that XML refuses or that reverse the text after them."""
    return _UNPRINTABLE.sub(" ", str(text))


def column_text(values: pd.Series) -> list[str]:
    """Numbers that were rounded keep the same decimals down the column."""
    if pd.api.types.is_float_dtype(values):
        known = values.dropna()
        for decimals in range(4):
            if (known == known.round(decimals)).all():
                return ["–" if pd.isna(value) else f"{value:,.{decimals}f}" for value in values]
    return list(map(_cell_text, values))


def _cell_text(value: object) -> str:
    if pd.isna(value):
        return "–"
    if pd.api.types.is_integer(value):
        return f"{value:,}"
    return f"{value:.6g}" if pd.api.types.is_float(value) else printable(value)


def is_numeric(cells: Sequence[str]) -> bool:
    """Whether a column holds only numbers and intervals, which align on the right and stay on one line."""
    return all(map(_NUMBERS.fullmatch, cells))
