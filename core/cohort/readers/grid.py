"""From rows of text to one block of numbers and a few columns of text."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from markerscope.core.cohort import vocabulary as v
from markerscope.core.cohort.cohort import Change
from markerscope.core.cohort.draft import Draft, counted
from markerscope.core.cohort.options import ReadOptions
from markerscope.core.cohort.readers.columns import typed_table
from markerscope.core.cohort.readers.files import check_shape
from markerscope.core.cohort.readers.header import Body, Row, clean, filled, find_table
from markerscope.core.cohort.readers.numbers import NumberReader, ambiguous_decimal, file_decimal
from markerscope.core.cohort.readers.splitter import Splitter
from markerscope.core.errors import UserError

ROWS = pa.list_(pa.string())


def read_rows(
    name: str,
    top: list[Row],
    options: ReadOptions,
    *,
    rest: Iterator[pa.ListArray] | None = None,
    delimiter: str | None = None,
) -> Draft:
    """`top` is the start of a sheet, and `rest` gives any further rows. A workbook has no `delimiter`."""
    body = find_table(name, [list(map(clean, row)) for row in top], complete=rest is None)
    _square(name, body, complete=rest is None)
    turned = rest is None and _has_outcome_in_a_row(body, options)
    if turned:
        body.header, *body.rows = map(list, zip(body.header, *body.rows, strict=True))
        body.header[0] = "sample"
        body.log.append(Change(code="transposed", message=f"Read its {len(body.rows):,} columns as samples."))
    width = len(body.header)
    check_shape(name, len(body.rows), width)
    first = pa.array(body.rows, ROWS).flatten()
    shown = file_decimal(first[:250_000])
    reader = NumberReader(options, options.decimal or shown)
    # A workbook's own numbers arrive with a point, whatever its text cells have.
    if not options.decimal and (shown is None or (shown == "comma" and delimiter is None)):
        _refuse_grouped(first, body.header, suspect=delimiter == ";" or shown == "comma")
    comma = reader.decimal == "comma" and (delimiter is not None or not _any_points(first))
    splitter = Splitter(body.header, reader, comma=comma)
    splitter.add(first, trusted=False)
    line = len(top)
    for chunk in rest or ():
        splitter.add(_flat(name, chunk, width, line), trusted=True)
        line += len(chunk)
        check_shape(name, splitter.rows, width)
    draft = typed_table(name, body.header, *splitter.result(), reader)
    draft.log[:0] = body.log
    draft.kind = "samples" if turned else "table"
    if splitter.comma:
        draft.note("decimal_comma", "Read the comma as the decimal mark.")
    return draft


def _square(name: str, body: Body, *, complete: bool) -> None:
    """Give every row the header's length, unless that might put values under the wrong names."""
    lengths = list(map(len, body.rows))
    if (
        len(set(lengths)) == 1
        and lengths[0] > len(body.header)
        and not any(any(row[len(body.header) :]) for row in body.rows)
    ):
        body.header += [""] * (lengths[0] - len(body.header))
    width, named = len(body.header), max(place + 1 for place, cell in enumerate(body.header) if cell)
    short = [place for place, length in enumerate(lengths) if length < named]
    trimmed = not any(len(row) >= named and not row[named - 1] for row in body.rows)
    if complete and short == [len(lengths) - 1]:
        raise _ragged(name, body.lines[-1], lengths[-1], named, "The file looks cut short: save it again.")
    if short and not (trimmed and (len(short) > 1 or lengths[short[0]] == named - 1)):
        raise _ragged(name, body.lines[short[0]], lengths[short[0]], named)
    for line, row in zip(body.lines, body.rows, strict=True):
        if len(row) != width:
            if filled(row[width:]):
                raise _ragged(name, line, len(row), width)
            row[:] = (row + [""] * width)[:width]
    if short:
        message = (
            f"Read the end of {counted(len(short), 'short row')} as empty, from line {body.lines[short[0]]}."
        )
        body.log.append(Change(code="short_rows", message=message))


def _ragged(name: str, line: int, cells: int, width: int, remedy: str = "") -> UserError:
    remedy = remedy or "Look there for a missing or extra separator, or an unclosed quote."
    return UserError(
        f"Line {line:,} of {name} has {counted(cells, 'cell')}, and the header has {width:,}. {remedy}"
    )


def _flat(name: str, chunk: pa.ListArray, width: int, line: int) -> pa.Array:
    lengths = pc.list_value_length(chunk).to_numpy()
    if (lengths == width).all():
        return chunk.flatten()
    for place in np.flatnonzero(lengths != width).tolist():
        row = chunk[place].as_py()
        if any(map(str.strip, row[width:] or row)):
            remedy = "The file looks cut short." if len(row) < width and place == len(chunk) - 1 else ""
            raise _ragged(name, line + place + 1, len(row), width, remedy)
    return pc.list_slice(chunk.filter(lengths >= width), 0, width).flatten()


def _has_outcome_in_a_row(body: Body, options: ReadOptions) -> bool:
    """A small table with its variables down the side must be turned before its columns are given types."""
    if options.samples_in:
        return options.samples_in == "columns" and any(
            v.means(row[0], "|".join([*v.OUTCOMES, v.SEX])) or row[0] == options.outcome for row in body.rows
        )
    side = [row[0] for row in body.rows]
    if len(set(side)) < len(side) or len(side) < 3 or options.outcome in body.header:
        return False
    in_side = options.outcome in side or v.Names(side).like(*v.OUTCOMES[:2])
    return bool(in_side) and not v.Names(body.header).like(*v.OUTCOMES[:3], v.AGE)


def _any_points(cells: pa.Array) -> bool:
    """Whether any cell has a point that can only be a decimal mark."""
    return bool(pc.any(pc.match_substring_regex(cells, r"^-?(\d+\.(\d\d?|\d{4,})|(0|\d{4,})\.\d+)$")).as_py())


def _refuse_grouped(cells: pa.Array, header: Row, *, suspect: bool) -> None:
    """1.234 may be over a thousand in a `suspect` file, or where it shares a column with such as 876."""
    grouped, whole = (
        pc.match_substring_regex(cells, pattern).to_numpy(zero_copy_only=False).reshape(-1, len(header))
        for pattern in (r"^-?[1-9]\d{0,2}\.\d{3}$", r"^-?[1-9]\d\d$")
    )
    grouped = grouped & (suspect or whole.any(axis=0))
    if grouped.any() and not _any_points(cells):
        place = int(grouped.argmax())
        raise ambiguous_decimal(header[place % len(header)], cells[place].as_py())
