"""CSV, TSV and their relatives, read as a stream."""

import csv
import io
import itertools
from collections import Counter
from collections.abc import Callable, Iterator

import numpy as np
import pyarrow as pa

from markerscope.core.cohort.draft import Draft
from markerscope.core.cohort.options import ReadOptions
from markerscope.core.cohort.readers.files import check_shape
from markerscope.core.cohort.readers.grid import ROWS, read_rows
from markerscope.core.errors import UserError

_TOP_CELLS = 400_000
"""Up to this size a file is read whole, which lets notes below the table be found."""
_LARGE = 20 * 2**20
_CHUNK = 4 * 2**20


def read_delimited(
    name: str, lines: Iterator[str], options: ReadOptions, *, size: int, report: Callable[[float], None]
) -> Draft:
    """`size` is the expected number of characters, for progress and the size limit."""
    head = _take(lines, 2**16, fewest=8)
    delimiter = _delimiter(head[:100])
    check_shape(name, 1, max((line.count(delimiter) for line in head), default=0))
    stream = itertools.chain(head, lines)
    reader = csv.reader(stream, delimiter=delimiter, skipinitialspace=True, strict=False)
    top, cells = [], 0
    try:
        for row in reader:
            top.append(row)
            cells += len(row) + 1
            if cells > (_TOP_CELLS if size < _LARGE else _TOP_CELLS / 4) and len(top) > 12:
                rest = _chunks(name, stream, delimiter, size, report)
                return read_rows(name, top, options, rest=rest, delimiter=delimiter)
    except csv.Error:
        raise UserError(f"{name} has an unclosed quote, or is not a table. Save it again as CSV.") from None
    return read_rows(name, top, options, delimiter=delimiter)


def _take(lines: Iterator[str], characters: int, *, fewest: int = 1) -> list[str]:
    taken = []
    for line in lines:
        taken.append(line)
        characters -= len(line)
        if characters < 0 and len(taken) >= fewest:
            break
    return taken


def _delimiter(lines: list[str]) -> str:
    """The separator on whose number of cells most lines agree. `csv.Sniffer` fails on title rows."""
    unquoted = "".join("".join(lines).split('"')[::2])

    def agreement(delimiter: str) -> tuple[int, int]:
        counts = [line.count(delimiter) for line in io.StringIO(unquoted)]
        usual = Counter(filter(None, counts)).most_common(1) or [(0, 0)]
        return sum(map(bool, counts)) + usual[0][1], delimiter != ","

    best = max("\t;|,", key=agreement)
    return best if agreement(best)[0] else " " if '" "' in lines[0] else ","


def _chunks(
    name: str, lines: Iterator[str], delimiter: str, size: int, report: Callable[[float], None]
) -> Iterator[pa.ListArray]:
    done = 0
    while chunk := _take(lines, _CHUNK):
        length = sum(map(len, chunk))
        if (simple := _unquoted(chunk, delimiter)) is not None:
            rows = _split(simple, delimiter)
        else:
            # A quoted cell may run on past the chunk's last line.
            reader = csv.reader(itertools.chain(chunk, lines), delimiter=delimiter, skipinitialspace=True)
            parsed = []
            while reader.line_num < len(chunk):
                parsed.append(next(reader))
            rows = pa.array(parsed, ROWS)
        if not done and len(rows):  # a file far past the limit is refused from its first chunk
            check_shape(name, int(0.8 * len(rows) * size / length), len(rows[0]))
        done += length
        report(done / size)
        yield rows


def _split(lines: list[str], delimiter: str) -> pa.ListArray:
    """Each line's cells, in a third of the time that Arrow's `split_pattern` takes."""
    text = delimiter.join([*(line.removesuffix("\n") for line in lines), ""]).encode()
    ends = np.flatnonzero(np.frombuffer(text, np.uint8) == ord(delimiter))
    offsets = np.zeros(len(ends) + 1, np.int32)
    offsets[1:] = ends
    offsets[1:] -= np.arange(len(ends), dtype=np.int32)
    characters = text.translate(None, delimiter.encode())
    cells = pa.StringArray.from_buffers(len(ends), pa.py_buffer(offsets), pa.py_buffer(characters))
    line_ends = np.cumsum([len(line.removesuffix("\n").encode()) + 1 for line in lines])
    return pa.ListArray.from_arrays(np.searchsorted(ends, np.r_[0, line_ends]).astype(np.int32), cells)


def _unquoted(lines: list[str], delimiter: str) -> list[str] | None:
    """The lines without their quotes, or None if a quote protects anything."""
    plain = []
    for line in lines:
        if '"' in line:
            pieces = line.split('"')
            if len(pieces) % 2 == 0 or "" in pieces[2:-1:2] or delimiter in "".join(pieces[1::2]):
                return None
            line = "".join(pieces)
        plain.append(line)
    return plain
