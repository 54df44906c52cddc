"""GEO's series matrices and platform tables."""

import csv
import itertools
from collections.abc import Iterator
from dataclasses import dataclass

from markerscope.core.errors import UserError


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
        key, *values = next(csv.reader([line], delimiter="\t")) or [""]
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
