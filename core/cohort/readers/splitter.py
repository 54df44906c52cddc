"""Separates plain numbers from text, a chunk of rows at a time, with no work in Python for each number."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from markerscope.core.arrays import Floats, Mask
from markerscope.core.cohort.readers.columns import label_columns
from markerscope.core.cohort.readers.header import Row
from markerscope.core.cohort.readers.marks import BLANK
from markerscope.core.cohort.readers.numbers import NumberReader

_BLANK = pa.array(sorted({form for mark in BLANK for form in (mark, mark.upper())} | {"NaN"}))
_BLOCK_CELLS = 50_000
_PLAIN = r"^[-+]?((0|[1-9]\d{0,14})(\.\d*)?|\d*\.\d+)([eE][-+]?\d+)?$"


class Splitter:
    """Parses plain numbers in bulk, and sets aside the text of every column that holds anything else."""

    def __init__(self, header: Row, reader: NumberReader, *, comma: bool) -> None:
        self.header, self.reader, self.comma, self.rows = header, reader, comma, 0
        self.gaps = False
        """Until a cell among the numbers is found empty, no time goes on looking for marks of that."""
        self.marks: dict[int, str] = {}
        self.numbers = np.empty((0, len(header)))
        """Grown and shrunk in place, because touching fresh memory costs as much as parsing."""
        self.texts: dict[int, list[pa.Array]] = {place: [] for place in label_columns(header, reader.options)}

    def add(self, cells: pa.Array, *, trusted: bool) -> None:
        """Once the first rows have shown which columns are text, later chunks can skip the strict check."""
        width = len(self.header)
        rows = len(cells) // width
        plain = pc.replace_substring(pc.replace_substring(cells, ".", "_"), ",", ".") if self.comma else cells
        skip = np.zeros((rows, width), dtype=bool)
        skip[:, list(self.texts)] = True
        numbers = _cast(plain, skip) if trusted and not self.gaps else None
        if numbers is None:
            blank = pc.is_in(cells, _BLANK).to_numpy(zero_copy_only=False).reshape(rows, width)
            self.gaps |= bool((blank & ~skip).any())
            self._note_marks(cells, blank)
            skip |= blank
            numbers = _cast(plain, skip) if trusted else None
        if numbers is None:
            odd = ~pc.match_substring_regex(plain, _PLAIN).to_numpy(zero_copy_only=False).reshape(rows, width)
            for place in np.flatnonzero((odd & ~skip).any(axis=0)).tolist():
                self.texts[place] = [self._as_typed(self.numbers[: self.rows, place])] if self.rows else []
            numbers = _cast(plain, skip | odd)
        assert numbers is not None
        for place, parts in self.texts.items():
            parts.append(cells.take(np.arange(place, len(cells), width)))
        if self.rows + rows > len(self.numbers):
            self.numbers.resize((int(1.2 * self.rows) + rows, width), refcheck=False)
        self.numbers[self.rows : self.rows + rows] = numbers
        self.rows += rows

    def _note_marks(self, cells: pa.Array, blank: Mask) -> None:
        if self.marks:
            return
        marked = blank & (pc.binary_length(cells).to_numpy().reshape(blank.shape) > 0)
        self.marks = {
            place: cells[int(marked[:, place].argmax()) * blank.shape[1] + place].as_py()
            for place in np.flatnonzero(marked.any(axis=0))[:1000].tolist()
        }

    def _as_typed(self, values: Iterable[float]) -> pa.Array:
        # The exponent keeps 1.234 from looking like grouped thousands.
        return pa.array(["" if np.isnan(x) else f"{x:.0f}" if x % 1 == 0 else f"{x:.16e}" for x in values])

    def result(self) -> tuple[Floats, dict[int, pd.Series]]:
        """The numbers of the columns that are not set aside, and the text of those that are."""
        plain = np.setdiff1d(np.arange(len(self.header)), list(self.texts))
        for place in self.marks.keys() - self.texts.keys():
            self.reader.note("missing_marks", self.header[place], self.marks[place])
        numbers, step = self.numbers, max(_BLOCK_CELLS // len(self.header), 1)
        for start in range(0, self.rows, step):  # close the gaps that the text columns leave
            kept = numbers[start : min(start + step, self.rows)].take(plain, axis=1)
            numbers.ravel()[start * len(plain) :][: kept.size] = kept.ravel()
        numbers.resize((self.rows, len(plain)), refcheck=False)
        texts = {place: pa.chunked_array(parts, pa.string()) for place, parts in self.texts.items()}
        return numbers, {place: pd.Series(text.to_pylist(), dtype="str") for place, text in texts.items()}


def _cast(cells: pa.Array, skip: Mask) -> Floats | None:
    # A new validity bitmap hides the cells to skip, without copying the text.
    valid = np.packbits(np.r_[np.zeros(cells.offset, dtype=bool), ~skip.ravel()], bitorder="little")
    known = pa.Array.from_buffers(
        cells.type, len(cells), [pa.py_buffer(valid), *cells.buffers()[1:]], offset=cells.offset
    )
    try:
        cast = pc.cast(known, pa.float64())
    except pa.ArrowInvalid:
        return None
    # `to_numpy` would copy the numbers to fill in the hidden cells.
    numbers = np.frombuffer(cast.buffers()[1], np.float64, len(cast), 8 * cast.offset).reshape(skip.shape)
    numbers[skip] = np.nan
    return numbers
