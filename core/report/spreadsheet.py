"""Tables as files for spreadsheets, in which users' text stays text."""

import io
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from markerscope.core.report.cells import column_text

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_HARMLESS = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?%?|[+-]")


def to_csv(frame: pd.DataFrame) -> bytes:
    """UTF-8 CSV, with the index if it is named. An apostrophe leads any text that would run as a formula."""
    frame = frame.reset_index(drop=not any(frame.index.names), allow_duplicates=True)
    for position, kind in enumerate(frame.dtypes):
        if kind.kind == "O":
            frame.isetitem(position, frame.iloc[:, position].astype(object).map(_as_text))
    text = frame.to_csv(index=False, header=[_as_text(str(name)) for name in frame], lineterminator="\r\n")
    # Without a byte-order mark Excel garbles whatever is not ASCII.
    return text.encode("ascii" if text.isascii() else "utf-8-sig")


def _as_text(cell: object) -> object:
    if isinstance(cell, str) and _FORMULA.match(cell) and not _HARMLESS.fullmatch(cell):
        return f"'{cell}"
    return cell


@dataclass(frozen=True, eq=False)
class Sheet:
    label: str
    """Such as "Table 2". It names the sheet, and so is never users' text."""
    title: str
    frame: pd.DataFrame
    note: str = ""


def to_xlsx(sheets: Sequence[Sheet], title: str, about: str, note: str) -> bytes:
    """A workbook that opens on a list of its sheets. Numbers stay numbers, and no cell is a formula."""
    from xlsxwriter import Workbook

    buffer = io.BytesIO()
    contents = pd.DataFrame({"Sheet": sheet.label, "Table": sheet.title} for sheet in sheets)
    with Workbook(buffer, {"in_memory": True}) as book:  # or it writes temporary files
        for sheet in Sheet("Contents", title, contents, note), *sheets:
            _fill(book, sheet, about)
    return buffer.getvalue()


def _fill(book: Any, sheet: Sheet, about: str) -> None:
    page, top = book.add_worksheet(sheet.label), 3
    page.write_string(0, 0, sheet.title, book.add_format({"bold": True, "font_size": 13}))
    quiet = book.add_format({"font_color": "#57606a"})
    page.write_string(1, 0, about, quiet)
    heading = book.add_format({"bold": True, "bottom": 1, "text_wrap": True})
    wrapped = book.add_format({"text_wrap": True, "valign": "top", "align": "left"})
    for place, (name, values) in enumerate(sheet.frame.items()):
        page.write_string(top, place, str(name), heading)
        for row, value in enumerate(values.tolist(), top + 1):
            if type(value) in (int, float) and np.isfinite(value):
                page.write_number(row, place, value, wrapped)
            elif not pd.isna(value):
                page.write_string(row, place, str(value), wrapped)
        page.set_column(place, place, min(70, 3 + max(map(len, [str(name), *column_text(values)]))))
    page.write_string(top + len(sheet.frame) + 2, 0, sheet.note, quiet)
    page.freeze_panes(top + 1, 0)
