"""Puts typed dates in a form that sorts by time."""

import pandas as pd

from markerscope.core.cohort.draft import Draft
from markerscope.core.errors import Question, UserError

_NUMERIC = r"\d{1,2}[-/.]\d{1,2}[-/.]\d{2,4}\b"
_NAMED = r"(?i).*\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\b.*\d|\d\d[a-z]{3}\d{4}"


def in_iso(draft: Draft, column: str, patient: str, order: str | None) -> None:
    """Rewrite a column of dates. 01/02/2024 is asked about only if it changes a patient's order of rows."""
    typed = draft.table[column]
    if typed.dtype != "str" or not typed.dropna().str.match(f"{_NAMED}|{_NUMERIC}").any():
        return
    readings = {name: _read(typed, day_first=name == "day-first") for name in ("day-first", "month-first")}
    possible = {name: dates for name, dates in readings.items() if dates.count() == typed.count()}
    if order in possible:
        possible = {order: possible[order]}
    elif order or not possible:
        odd = typed[readings[order or "day-first"].isna()].dropna().iloc[0]
        raise UserError(f"{column} holds {odd!r}, which can't be read as a date like the others. Correct it.")
    ranks = [dates.groupby(draft.table[patient]).rank() for dates in possible.values()]
    if not ranks[0].equals(ranks[-1]):
        raise Question(
            f"Is the day or the month first in {column}, as in {typed.dropna().iloc[0]!r}?",
            option="date_order",
            choices=list(possible),
        )
    if len(possible) > 1 and not readings["day-first"].equals(readings["month-first"]):
        draft.note("dates", f"Read {column} day first; month first gives the same order of rows.", [column])
    else:
        draft.note("dates", f"Read {column} as dates, {next(iter(possible)).replace('-', ' ')}.", [column])
    draft.table[column] = next(iter(possible.values())).dt.strftime("%Y-%m-%d %H:%M:%S").astype("str")


def _read(typed: pd.Series, *, day_first: bool) -> pd.Series:
    # pandas swaps day and month where only that makes a date, so name the month before it can.
    months = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split()  # noqa: SIM905
    parts = typed.str.extract(r"^(\d{1,2})[-/.](\d{1,2})[-/.](\d{2,4}\b.*)")
    day, month = (parts[0], parts[1]) if day_first else (parts[1], parts[0])
    named = month.astype(float).map(dict(enumerate(months, 1))).astype("str").fillna("no month")
    spelt = (day + " " + named + " " + parts[2]).fillna(typed)
    return pd.to_datetime(spelt, format="mixed", errors="coerce", utc=True)
