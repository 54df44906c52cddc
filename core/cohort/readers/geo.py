"""GEO's series matrices and platform tables."""

import csv
import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import pandas as pd

from markerscope.core.cohort.draft import Draft
from markerscope.core.cohort.options import ReadOptions
from markerscope.core.cohort.readers.delimited import read_delimited
from markerscope.core.cohort.readers.grid import read_rows
from markerscope.core.cohort.vocabulary import gene_column
from markerscope.core.errors import UserError

_FIELDS = ("title", "source_name_ch1", "description", "platform_id")


@dataclass
class Series:
    """The part of a series matrix above its data table."""

    samples: list[list[str]]
    """Each `!Sample_` line: its name, then a value for each sample."""
    supplements: list[str]
    platform: str
    has_values: bool
    table: Iterator[str]


def read_series_header(lines: Iterator[str]) -> Series:
    samples, supplements = [], []
    for line in lines:
        key, *values = next(csv.reader([line.rstrip(" \n")], delimiter="\t")) or [""]
        if key == "!series_matrix_table_begin":
            break
        if key.startswith("!Sample_"):
            samples.append([key.removeprefix("!Sample_"), *values])
        elif key == "!Series_supplementary_file" and values:
            supplements.append(values[0].rsplit("/", 1)[-1])
    table = _until_end(lines, "!series_matrix_table_end")
    top = list(itertools.islice(table, 2))
    platform = next((row[1] for row in samples if row[0] == "platform_id" and row[1:]), "")
    return Series(samples, supplements, platform, len(top) > 1, itertools.chain(top, table))


def _until_end(lines: Iterator[str], end: str) -> Iterator[str]:
    for line in lines:
        if line.lstrip('"').startswith(end):
            return
        yield line
    raise UserError(f"This GEO file is cut short: it has no {end} line. Download it again.")


def read_series(
    name: str, lines: Iterator[str], options: ReadOptions, *, size: int, report: Callable[[float], None]
) -> list[Draft]:
    """The samples with their characteristics, and then the matrix if the file has one."""
    series = read_series_header(lines)
    columns = _characteristics(name, series.samples)
    rows = [list(columns), *map(list, zip(*columns.values(), strict=True))]
    name = name.removesuffix(".txt").removesuffix("_series_matrix")
    sheet = read_rows(
        f"{name} sample list" if series.has_values else name, rows, options.but(samples_in="rows")
    )
    sheet.kind = "samples" if series.has_values else "series"
    if not series.has_values:
        sheet.supplements = series.supplements
        return [sheet]
    matrix = read_delimited(name, series.table, options.but(samples_in=None), size=size, report=report)
    matrix.kind = "matrix"
    return [sheet, matrix]


def _characteristics(name: str, lines: list[list[str]]) -> dict[str, list[str]]:
    """By key, because GEO shifts a sample's values up a line wherever it lacks one."""
    ids = next((list(filter(None, line[1:])) for line in lines if line[0] == "geo_accession"), None)
    if not ids:
        raise UserError(f"{name} is a GEO series matrix that lists no samples. Download it again.")
    columns = {"geo_accession": ids}
    spellings: dict[str, str] = {}
    for field, *cells in lines:
        channel = " (channel 2)" * field.endswith("_ch2")
        if field.startswith("characteristics"):
            for place, cell in enumerate(cells[: len(ids)]):
                for key, value in _pairs(cell):
                    key = spellings.setdefault(key.casefold() + channel, key + channel)
                    column = columns.setdefault(key, [""] * len(ids))
                    column[place] = "; ".join(dict.fromkeys(filter(None, [column[place], value])))
        elif field in _FIELDS and (field != "description" or len(set(cells)) > 1):
            key = field.removesuffix("_ch1")
            while key in columns:
                key += "+"
            columns[key] = (cells + [""] * len(ids))[: len(ids)]
    return columns


def _pairs(cell: str) -> list[tuple[str, str]]:
    parts = cell.split(";")
    pairs = [part.partition(":") for part in (parts if all(": " in part for part in parts) else [cell])]
    return [
        (key.strip(), value.strip()) if colon and key.strip() else ("characteristics", cell)
        for key, colon, value in pairs
        if cell.strip()
    ]


def read_platform(name: str, lines: Iterator[str]) -> Draft:
    """The probe and gene columns of a platform table, as GEO annotates it or as its maker wrote it."""
    rows = (line.rstrip("\n").split("\t") for line in lines if line.strip() and line[0] not in "^!#")
    header = next(rows, [])
    gene = gene_column(header[1:])
    if gene is None:
        raise UserError(f"{name} is a GEO file with no column of gene symbols. Open a series matrix instead.")
    place = header.index(gene)
    pairs = [(row[0], row[place]) for row in rows if len(row) > place]
    return Draft(name, pd.DataFrame(pairs, columns=["probe", gene], dtype="str"), kind="platform")
