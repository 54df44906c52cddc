"""Excel and OpenDocument workbooks."""

import datetime
import re
import zipfile

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from markerscope.core.cohort import vocabulary as v
from markerscope.core.cohort.draft import Draft
from markerscope.core.cohort.options import ReadOptions
from markerscope.core.cohort.readers.files import File, check_shape
from markerscope.core.cohort.readers.grid import read_rows
from markerscope.core.cohort.readers.header import Row, filled
from markerscope.core.errors import Question, UserError, listed

MOST_WORKBOOK_CELLS = 60_000_000
"""A sheet is held in memory from its first cell to its last, the empty ones between included."""

_NOTES = r"\b(read ?me|notes?|info|about|legend|key|dictionary|code ?book|instructions|cover|summary)\b"


def read_workbook(file: File, options: ReadOptions) -> list[Draft]:
    """The one sheet with a table, or a matrix with its sample sheet. Any other choice is the user's."""
    sheets = _sheets(file, options.sheet)
    tables = {name: rows for name, rows in sheets.items() if sum(filled(row) > 1 for row in rows[:200]) > 1}
    tables = {name: rows for name, rows in tables.items() if not v.means(name, _NOTES)} or tables
    chosen = [options.sheet] if options.sheet in sheets else list(tables or sheets)[: len(tables) or 1]
    together = options.sheet == "all" and "all" not in sheets
    if options.sheet and options.sheet not in sheets and len(tables) != 1 and not together:
        raise Question(
            f"{file.name} has no sheet {options.sheet!r}. Which holds the table?",
            option="sheet",
            choices=list(sheets),
        )
    if not chosen:
        raise UserError(f"{file.name} is empty.")
    if len(chosen) > 1 and not together and not _matrix_and_samples(list(tables.values())):
        choices = list(dict.fromkeys([*chosen, "all"]))
        raise Question(f"Which sheet of {file.name} holds the cohort?", option="sheet", choices=choices)
    drafts = [
        read_rows(name if together and chosen[1:] else file.name, sheets[name], options) for name in chosen
    ]
    if others := [name for name in sheets if name not in chosen]:
        drafts[0].note(
            "sheet", f"Read the sheet {listed(chosen)}, and not {listed(others)}.", [*chosen, *others]
        )
    return drafts


def _matrix_and_samples(tables: list[list[Row]]) -> bool:
    """Whether one of two sheets names in its first column what the other names in its header."""
    return len(tables) == 2 and any(
        len(set(one[0][1:]) & {row[0] for row in other if row}) > max(2, len(one[0]) / 2)
        and any(re.fullmatch(r"[\d.]+", cell) for cell in one[1][1:])
        and len(one[0]) > len(other[0])
        for one, other in (tables, tables[::-1])
    )


def _sheets(file: File, wanted: str | None) -> dict[str, list[Row]]:
    if file.head(2) == b"PK":
        _check_extent(file)
    try:
        with CalamineWorkbook.from_filelike(file.stream) as book:
            sheets = {}
            for about in book.sheets_metadata:
                shown = about.visible == SheetVisibleEnum.Visible or about.name == wanted
                if shown and about.typ == SheetTypeEnum.WorkSheet:
                    sheet = book.get_sheet_by_name(about.name, load_merged_cells=False)
                    check_shape(file.name, sheet.height, sheet.width)
                    if sheet.height:
                        sheets[about.name] = [list(map(_text, row)) for row in sheet.to_python()]
            return sheets
    except BaseException as error:
        # On some damaged files calamine's Rust code panics, which is not an Exception.
        if not (isinstance(error, CalamineError) or type(error).__name__ == "PanicException"):
            raise
        raise UserError(
            f"{file.name} can't be read as a workbook: it is damaged, protected by a password or another "
            "kind of document. Save it again as xlsx or CSV."
        ) from None


def _check_extent(file: File) -> None:
    """One stray value in a far corner would make a small file fill the memory."""
    with zipfile.ZipFile(file.stream) as archive:
        for name in archive.namelist():
            if re.fullmatch(r"xl/worksheets/[^/]+\.xml", name):
                with archive.open(name) as sheet:
                    stated = re.search(rb'<dimension ref="(?:\w+:)?([A-Z]+)(\d+)"', sheet.read(4096))
                if stated and _area([(stated[1], stated[2])]) <= MOST_WORKBOOK_CELLS:
                    continue
                # The stated extent counts cells that are merely formatted, so look at those with values.
                cells = re.findall(rb'<c r="([A-Z]+)(\d+)"[^>/]*>', archive.read(name))
                if cells and _area(cells) > MOST_WORKBOOK_CELLS:
                    raise UserError(
                        f"A sheet of {file.name} spans more than the limit of {MOST_WORKBOOK_CELLS:,} "
                        "cells for a workbook. Remove stray values far from the table, or save it as CSV."
                    )
    file.stream.seek(0)


def _area(cells: list[tuple[bytes, bytes]]) -> int:
    letters = max({letters for letters, _ in cells}, key=lambda letters: (len(letters), letters))
    width = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))
    return width * max(int(row) for _, row in cells)


def _text(cell: object) -> str:
    if isinstance(cell, float):
        return f"{cell:.0f}" if cell.is_integer() and abs(cell) < 1e15 else repr(cell)
    if isinstance(cell, datetime.datetime):
        return cell.isoformat(" ", "seconds")
    return str(cell)
