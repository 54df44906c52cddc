"""Tells formats apart by their content, since names mislead, and hands each to its reader."""

import re
import zipfile
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from markerscope.core.cohort.draft import Draft
from markerscope.core.cohort.options import ReadOptions
from markerscope.core.cohort.readers import frames, geo, rcc
from markerscope.core.cohort.readers.delimited import read_delimited
from markerscope.core.cohort.readers.files import File, Source, Upload, check_size, members, opened
from markerscope.core.cohort.readers.workbook import read_workbook
from markerscope.core.errors import UserError
from markerscope.core.progress import Progress, portion

_STATISTICAL = {
    "sav": rb"\$FL[23]",
    "dta": rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01",
    "sas7bdat": rb"\x00{12}\xc2\xea\x81\x60",
}
_NOT_TABLES = {
    "a PDF document": rb"%PDF",
    "an image": rb"\x89PNG|\xff\xd8\xff|GIF8|II\*\x00|MM\x00\*",
    "an R data file": rb"RD[XA][23]\n|X\n\x00",
    "an HDF5 file": rb"\x89HDF",
    "a raw Affymetrix CEL file": rb"\[CEL\]|\x40\x00\x00\x00\x04\x00",
    "a raw flow cytometry file": rb"FCS[23]\.",
    "an archive that is not zip or gzip": rb"BZh\d|\xfd7zXZ|7z\xbc\xaf|Rar!|(?s:.{257})ustar",
    "a web page or XML document": rb"(?i)\s*<(!doctype|html|\?xml|table)",
    "a JSON or rich-text document": rb'\s*(\[\s*)?\{\s*["\\]',
}


def read_files(sources: Sequence[Source], options: ReadOptions, progress: Progress) -> list[Draft]:
    """A table for each file or sheet, and one for all the RCC files together."""
    sources = [file for source in sources for file in _in_folder(source)]
    found = []
    for place, source in enumerate(sources):
        with opened(source) as file:
            found += _read(file, options, portion(progress, place / len(sources), (place + 1) / len(sources)))
    samples = [item for item in found if isinstance(item, pd.Series)]
    drafts = [item for item in found if isinstance(item, Draft)]
    for draft in drafts:
        draft.name = re.sub(r"(?<=.)\.[A-Za-z][A-Za-z0-9]{1,7}$", "", draft.name)
    return drafts + ([rcc.gather(samples)] if samples else [])


def _in_folder(source: Source) -> list[Source]:
    if isinstance(source, Upload) or not Path(source).is_dir():
        return [source]
    files: list[Source] = [path for path in sorted(Path(source).glob("[!.~]*")) if path.is_file()]
    if not files:
        raise UserError(f"The folder {source} has no files.")
    return files


def _read(
    file: File, options: ReadOptions, progress: Progress, *, nested: bool = False
) -> list[Draft | pd.Series]:
    def report(fraction: float) -> None:
        progress(min(fraction, 1), f"Reading {file.name}")

    report(0)
    head = file.head(512)
    if head.startswith(b"PK\x03\x04"):
        return _read_zip(file, options, progress, nested)
    if head.startswith(b"\xd0\xcf\x11\xe0"):
        return [*read_workbook(file, options)]
    if head.startswith(b"PAR1\x15"):
        return [frames.read_parquet(file, options)]
    for kind, pattern in _STATISTICAL.items():
        if re.match(pattern, head):
            return [frames.read_statistical(file, kind, options)]
    for kind, pattern in _NOT_TABLES.items():
        if re.match(pattern, head):
            raise UserError(f"{file.name} is {kind}, not a table. Export the table as CSV or Excel.")
    text = file.text()
    start = text.read(200).lstrip().lstrip('"')
    text.seek(0)
    if start.startswith("<Header>"):
        return [rcc.read_rcc(file.name, text.read())]
    if start.startswith(("!Series_", "!Sample_")):
        return [*geo.read_series(file.name, text, options, size=file.size, report=report)]
    if start.startswith(("^", "#ID =")):
        return [geo.read_platform(file.name, text)]
    return [read_delimited(file.name, text, options, size=file.size, report=report)]


def _read_zip(file: File, options: ReadOptions, progress: Progress, nested: bool) -> list[Draft | pd.Series]:
    with zipfile.ZipFile(file.stream) as archive:
        names = set(archive.namelist())
        check_size(file.name, sum(entry.file_size for entry in archive.infolist()))
    file.stream.seek(0)
    if names & {"[Content_Types].xml", "content.xml"}:
        return [*read_workbook(file, options)]
    if file.name.endswith(".markerscope"):
        raise UserError(f"{file.name} is a saved workspace, not a table. Open it with Restore.")
    if nested:
        raise UserError(f"{file.name} is an archive inside an archive. Unpack it first.")
    found, size = [], 0
    for member in members(file):
        with opened(member) as inner:
            size += inner.size
            check_size(file.name, size)
            found += _read(inner, options, progress, nested=True)
    if not found:
        raise UserError(f"{file.name} is an archive with no files.")
    return found
