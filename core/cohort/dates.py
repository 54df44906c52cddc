"""Puts typed dates and time points in a form that sorts by time."""

import pandas as pd

from markerscope.core.cohort import vocabulary as v
from markerscope.core.cohort.clock import has_known_order, has_known_start, time_position
from markerscope.core.cohort.draft import Draft, text_columns
from markerscope.core.errors import Question, UserError, listed

_NUMERIC = r"\d{1,2}[-/.]\d{1,2}[-/.]\d{2,4}\b"
_MONTH = (
    r"jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?|oct(ober)?"
    r"|(nov|dec)(ember)?"
).replace("(", "(?:")
_NAMED = rf"(?i).*\b(?:{_MONTH})\b.*\d|\d\d[a-z]{{3}}\d{{4}}"
_PROCESSING = (
    r"\b(run|assay|plate|batch|report|analy[sz]|process|enter|entry|verif|authori|extract|sequenc|scan|fr[eo]e?z"
    r"|ship|export|modif|updat|creat)"
)
ISO_DATE = r"\d{4}-\d\d-\d\d"


def sample_dates(table: pd.DataFrame) -> list[str]:
    """The columns of dates, but for those named for birth, a later event or the laboratory's own work."""
    texts = text_columns(table)[:200]
    others = v.Names(texts).like(v.LATER, r"\b(dob|birth)", _PROCESSING)
    return [name for name in texts if name not in others and are_dates(table[name])]


def are_dates(values: pd.Series) -> bool:
    cells = values.dropna()[:20].astype("str")
    if cells.empty or not cells.str.match(f"{_NAMED}|{_NUMERIC}|{ISO_DATE}").all():
        return False
    return any(_read(cells, day_first=first).notna().all() for first in (True, False))


def in_order(draft: Draft, column: str, given: tuple[str, ...], *, whole: bool) -> None:
    """Put time points such as ICU and Ward in order, asking for the earliest or, with `whole`, for all."""
    labels = draft.table[column]
    if labels.dtype == "float64" or (labels.dtype == "category" and labels.cat.ordered and not given):
        return
    order = sorted(labels.dropna().astype("str").unique(), key=time_position)
    if strangers := [label for label in given if label not in order]:
        raise UserError(f"{column} has no value {listed(strangers)}. It has {listed(order, 12)}.")
    rest = [label for label in order if label not in given]
    if not (given or has_known_start(order)) or (whole and not has_known_order(rest)):
        which = f"after {given[-1]}" if given else "first"
        raise Question(f"Which {column} comes {which}?", option="time_order", choices=rest)
    if given:
        draft.table[column] = pd.Categorical(
            labels.astype("str"), [*dict.fromkeys(given), *rest], ordered=True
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
