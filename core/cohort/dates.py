"""Puts typed dates and time points in a form that sorts by time."""

import pandas as pd

from markerscope.core.cohort import vocabulary as v
from markerscope.core.cohort.clock import has_known_start, time_position
from markerscope.core.cohort.draft import Draft, text_columns
from markerscope.core.errors import Question, UserError

_NUMERIC = r"\d{1,2}[-/.]\d{1,2}[-/.]\d{2,4}\b"
_MONTH = (
    r"jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?|oct(ober)?"
    r"|(nov|dec)(ember)?"
).replace("(", "(?:")
_NAMED = rf"(?i).*\b(?:{_MONTH})\b.*\d|\d\d[a-z]{{3}}\d{{4}}"
_ISO = r"\d{4}-\d\d-\d\d"


def sample_dates(table: pd.DataFrame) -> list[str]:
    """The columns that hold dates, whatever their names, but for those of birth and of later events."""
    texts = text_columns(table)[:200]
    later = v.Names(texts).like(v.LATER, r"\b(dob|birth)")
    return [
        name for name in texts if name not in later and _are_dates(table[name].dropna()[:20].astype("str"))
    ]


def _are_dates(cells: pd.Series) -> bool:
    if cells.empty or not cells.str.match(f"{_NAMED}|{_NUMERIC}|{_ISO}").all():
        return False
    return any(_read(cells, day_first=first).notna().all() for first in (True, False))


def with_start(draft: Draft, column: str, first: str | None) -> None:
    """Put time points such as ICU and Ward in order, asking for the earliest if they don't show it."""
    labels = draft.table[column]
    if labels.dtype == "float64" or (labels.dtype == "category" and labels.cat.ordered and not first):
        return
    order = sorted(labels.dropna().astype("str").unique(), key=time_position)
    if first not in order and (first or not has_known_start(order)):
        raise Question(f"Which {column} comes first?", option="first_time", choices=order)
    if first:
        draft.table[column] = pd.Categorical(
            labels.astype("str"), [*dict.fromkeys([first, *order])], ordered=True
        )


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
