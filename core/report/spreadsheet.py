"""Tables as files for spreadsheets, in which users' text stays text."""

import re

import pandas as pd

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
