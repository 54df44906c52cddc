"""Finds the table in a sheet: below any titles, above any notes, and with one name for each column."""

import re
from collections import Counter
from dataclasses import dataclass

import pandas as pd

from markerscope.core.cohort import vocabulary as v
from markerscope.core.cohort.cohort import Change
from markerscope.core.cohort.draft import counted
from markerscope.core.cohort.readers.marks import NO_RESULT
from markerscope.core.errors import UserError, listed

Row = list[str]

_NUMBER = re.compile(r"[<>+-]?\d[\d.,]*([eE][-+]?\d+)?")
_FRACTION = re.compile(r"-?\d+[.,]\d*[1-9]")
_SUMMARY = re.compile(r"((grand |sub)?totals?|sum|mean|average|median|sd|st\.? ?dev|min|max|count)\b.{0,12}")
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\u2060\x1a"))


@dataclass
class Body:
    header: Row
    rows: list[Row]
    lines: list[int]
    """The number in the file of each row."""
    log: list[Change]


def clean(cell: str) -> str:
    """Without invisible characters, padding, or the ="..." that stops Excel from changing a cell."""
    cell = cell.strip() if cell.isascii() and cell.isprintable() else cell.translate(_INVISIBLE).strip()
    return cell[2:-1] if cell.startswith('="') and cell.endswith('"') else cell


def filled(row: Row) -> int:
    return len(row) - row.count("")


def find_table(name: str, rows: list[Row], *, complete: bool) -> Body:
    """`rows` hold clean cells. Unless they are `complete`, more of the table follows."""
    kept = [(line, row) for line, row in enumerate(rows, 1) if any(row)]
    if not kept:
        raise UserError(f"{name} is empty.")
    stacked = _join_header_rows(kept)
    start = _header_place([row for _, row in kept[:200]])
    header, body = kept[start][1], kept[start + 1 :]
    if sum(bool(_FRACTION.fullmatch(cell)) for cell in header[:200]) > 0.25 * filled(header[:200]) and not (
        len(header) > 50
        and not _NUMBER.fullmatch(header[0])
        and v.means(header[0], f"{v.SAMPLE}|{v.PATIENT}")
    ):
        raise UserError(
            f"{name} has no header: line {kept[start][0]} holds numbers. Add a row of column names."
        )
    skipped = {"above the header": kept[:start]}
    skipped["repeating the header"] = [item for item in body if item[1] == header]
    body = [item for item in body if item[1] != header]
    if len(body) > 2 and _is_units(body[0][1], [row for _, row in body[1:20]]):
        skipped["of units or descriptions"], body = body[:1], body[1:]
    end = len(body)
    while (
        complete
        and end > 1
        and _is_note(body[end - 1][1], header, [row for _, row in body[: min(end - 1, 20)]])
    ):
        end -= 1
    skipped["below the table"], body = body[end:], body[:end]
    if not body:
        raise UserError(
            f"{name} has no rows under its first line, {listed(filter(None, header), 4)[:120]!r}."
        )
    log = [
        Change(
            code="skipped_rows",
            message=f"Skipped {counted(len(items), 'row')} {why}: "
            f"{listed((repr(next(filter(None, row))[:60]) for _, row in items), 3)}.",
        )
        for why, items in skipped.items()
        if items
    ]
    if stacked:
        log.append(
            Change(code="two_headers", message=f"Joined two rows of headings into names such as {stacked}.")
        )
    if blank := sum(not any(row) for row in rows[kept[start][0] : body[-1][0]]):
        log.append(Change(code="skipped_rows", message=f"Skipped {counted(blank, 'empty row')}."))
    # R leaves out the name of the column of row names.
    if all(len(row) == len(header) + 1 for _, row in body) and any(row[-1] for _, row in body) and header[-1]:
        header = ["", *header]
    names = [" ".join(cell.split()) for cell in header]
    return Body(names, [row for _, row in body], [line for line, _ in body], log)


def _join_header_rows(kept: list[tuple[int, Row]]) -> str | None:
    """Join a row of merged headings, such as "Day 1", to the names under it. Gives one of the new names."""
    for place in range(min(len(kept) - 2, 10)):
        (_, upper), (line, lower), (_, below) = kept[place : place + 3]
        if any(_NUMBER.fullmatch(cell) for cell in lower[:200]):
            break
        if len(upper) != len(lower) or not any(_NUMBER.fullmatch(cell) for cell in below[:200]):
            continue
        over = pd.Series(upper).replace("", None).ffill().fillna("").tolist()
        twice = {cell for cell, count in Counter(filter(None, lower)).items() if count > 1}
        names = [
            f"{cell} ({heading})" if cell in twice and heading else cell or own
            for cell, own, heading in zip(lower, upper, over, strict=True)
        ]
        spanned = any(cell and not own for cell, own in zip(lower, upper, strict=True))
        lent = [own for cell, own in zip(lower, upper, strict=True) if own and not cell]
        distinct = len(set(filter(None, names))) == filled(names)
        if filled(upper) > 1 and spanned and distinct and (twice or lent):
            kept[place : place + 2] = [(line, names)]
            return (
                next((name for name, cell in zip(names, lower, strict=True) if cell in twice), None)
                or lent[0]
            )
    return None


def _header_place(rows: list[Row]) -> int:
    sizes = [filled(row) for row in rows]
    fullest = sorted(sizes)[-1 if len(sizes) < 5 else -2]
    for place, row in enumerate(rows[:-1]):
        below = rows[place + 1]
        wide_enough = sizes[place] >= max(min(fullest - 1, 0.75 * fullest), min(fullest, 2))
        words_below = not any(_NUMBER.fullmatch(cell) for cell in below[:200])
        if wide_enough and not (
            words_below and (sizes[place + 1] > sizes[place] + (not row[0]) or _is_comment(row, below))
        ):
            return place
    return sizes.index(max(sizes))


def _is_comment(row: Row, below: Row) -> bool:
    return row[0].startswith("#") and len(row) != len(below)


def _is_units(row: Row, below: list[Row]) -> bool:
    """A row with words, and no number, where the rows below have numbers."""
    if any(_NUMBER.fullmatch(cell) for cell in row[:200]):
        return False
    numeric = [
        place
        for place, cell in enumerate(row[:200])
        if cell.casefold() not in NO_RESULT
        and any(_NUMBER.fullmatch(other[place]) for other in below if len(other) > place)
    ]
    units = [
        place
        for place in numeric
        if re.search(
            r"[^\W\d]{2}/\w|\w/[mduµ]?[lL]\b|%|^[(\[]|^(years?|days|points|units?|mmHg|bpm|kg|fL|°C)$",
            row[place],
        )
    ]
    return bool(units) and 3 * len(units) >= len(numeric)


def _is_note(row: Row, header: Row, above: list[Row]) -> bool:
    first = next(filter(None, row))
    if _SUMMARY.fullmatch(first.casefold()) and not first.isupper():
        return True
    if first in ("TOTAL", "MEAN", "AVERAGE", "SD") or (first.startswith("#") and len(row) != len(header)):
        return True
    gaps = Counter(other[0].count(" ") for other in above).most_common(1)[0][0]
    return filled(row) <= min(2, len(header) - 2) and (
        first.count(" ") > gaps or first[0] in "*(" or ":" in first[-1]
    )
