"""A table on its way to becoming a cohort."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

import pandas as pd

from markerscope.core.cohort.cohort import Change

WIDE = 1000
"""Past this many columns, a table is an assay's output and its numbers are handled as one block."""


@dataclass(eq=False)
class Draft:
    """Each stage of the import replaces `table` and notes what it changed."""

    name: str
    table: pd.DataFrame
    log: list[Change] = field(default_factory=list)
    measured: list[str] | None = None
    """The only columns that can be markers, when the file's format says which they are."""
    genes: list[str] = field(default_factory=list)
    """The columns that hold gene expression."""
    barred: list[str] = field(default_factory=list)
    """Numeric columns that are not to be markers."""
    renamed: dict[str, str] = field(default_factory=dict)
    supplements: list[str] = field(default_factory=list)
    """The files in which a GEO series keeps its values."""
    kind: Literal["table", "samples", "matrix", "platform", "series"] = "table"
    """A table may be either way round. The rows are known to be samples, markers (a matrix), probes with
    their genes (a platform), or the samples of a GEO series that lacks its values."""

    def note(self, code: str, message: str, columns: Iterable[str] = ()) -> None:
        self.log.append(Change(code=code, message=message, columns=tuple(columns)))

    def absorb(self, other: "Draft") -> None:
        """Take over the log of a file that has become part of this one."""
        self.log += [line.but(message=f"{other.name}: {line.message}") for line in other.log]
        self.genes = list(dict.fromkeys(self.genes + other.genes))
        self.barred = self.barred + other.barred
        self.renamed = self.renamed | other.renamed


def numeric_columns(table: pd.DataFrame) -> pd.Index:
    return table.columns[(table.dtypes == "float64").to_numpy()]


def text_columns(table: pd.DataFrame) -> pd.Index:
    return table.columns[(table.dtypes != "float64").to_numpy()]


def as_text(values: pd.Series) -> pd.Series:
    """A column as text, with whole numbers written as such."""
    if pd.api.types.is_float_dtype(values):
        values = values.map("{:.15g}".format, na_action="ignore")
    return values.astype("str")


def counted(number: int, noun: str) -> str:
    """Such as "1 row" or "1,200 rows"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
