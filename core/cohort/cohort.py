"""The cohort: an immutable table with column roles, an import log and a content hash."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from markerscope.core.arrays import Floats, Ints, Mask
from markerscope.core.cohort.clock import time_position
from markerscope.core.cohort.counting import counted_rows
from markerscope.core.cohort.plan import Plan
from markerscope.core.cohort.roles import Roles
from markerscope.core.errors import UserError, listed
from markerscope.core.stored import Frozen

LOGGED = "log2"
"""The code of the import log's line for markers that became log2(x + 1)."""
_HASH_BLOCK = 512


class Change(Frozen):
    """One line of the import log."""

    code: str
    message: str
    columns: tuple[str, ...] = ()
    limits: tuple[tuple[str, str, float], ...] = ()
    """For cells such as >4 that were read as 4: their column, side and number."""


@dataclass(frozen=True, eq=False, repr=False)
class Cohort:
    """Samples in rows. Numeric columns are float64 with NaN for missing; the rest are text or categorical.

    Controls and rows with an unknown outcome stay in the table; `y` is NaN for them. Never change `table`
    in place: `but` makes a new cohort.
    """

    name: str
    table: pd.DataFrame
    roles: Roles
    log: tuple[Change, ...] = ()
    sources: tuple[str, ...] = ()
    """The file names, or the name of the sample or public cohort, as the command line takes them."""
    plan: Plan = field(default_factory=Plan)
    credit: str = ""
    simulated: bool = False
    glosses: dict[str, str] = field(default_factory=dict)
    """Plain words for coded outcomes, such as {"Label: Y": "MODS"}."""

    def __post_init__(self) -> None:
        self.require(self.roles.columns())

    def __repr__(self) -> str:
        return f"<Cohort {self.name!r}: {self.n} patients, {self.events} events, {len(self.markers)} markers>"

    def but(self, **changes: Any) -> "Cohort":
        """A copy with some fields changed."""
        changed = replace(self, **changes)
        if "table" not in changes and "table_hash" in self.__dict__:
            changed.__dict__["table_hash"] = self.table_hash
        return changed

    def require(self, columns: Sequence[str]) -> None:
        """Refuse names that are not columns."""
        absent = np.flatnonzero(self.table.columns.get_indexer(list(columns)) < 0).tolist()
        if absent:
            raise UserError(
                f"{self.name} has no column named {listed(repr(columns[i]) for i in absent)}. "
                f"Its columns are {listed(self.table.columns, 12)}."
            )

    @property
    def markers(self) -> tuple[str, ...]:
        return self.roles.markers

    def matrix(self, columns: Sequence[str] | None = None) -> Floats:
        """Numeric columns (the markers by default), rows by columns. It may be a read-only view."""
        columns = self.markers if columns is None else columns
        self.require(columns)
        part = self.table[list(columns)]
        kinds = part.dtypes
        if text := [kind for kind in kinds.unique() if not pd.api.types.is_numeric_dtype(kind)]:
            names = kinds.index[kinds.isin(text)]
            cells = part[names[0]].dropna().astype("str")
            example = "".join(
                f" such as {cell!r}" for cell in cells[pd.to_numeric(cells, "coerce").isna()][:1]
            )
            raise UserError(f"{listed(names)} holds text{example}, where numbers are needed.")
        return part.to_numpy(dtype=np.float64, na_value=np.nan)

    def as_measured(self, column: str) -> pd.Series:
        """A numeric column in the file's units, in which people give cut-offs, even if import logged it."""
        values = pd.Series(self.matrix([column])[:, 0], self.table.index)
        if any(line.code == LOGGED and column in line.columns for line in self.log):
            return (np.exp2(values) - 1).map(lambda value: float(f"{value:.11g}"))
        return values

    def labels(self, column: str) -> pd.Series:
        """A column as text, with whole numbers written as such."""
        values = self.table[column]
        if pd.api.types.is_float_dtype(values):
            values = values.map("{:.15g}".format, na_action="ignore")
        return values.astype("str")

    @cached_property
    def ids(self) -> np.ndarray:
        """A name for each row: the id, else the patient, else the row number."""
        numbers = pd.Series(np.arange(1, len(self.table) + 1), index=self.table.index).astype("str")
        column = self.roles.id or self.roles.patient
        return (self.labels(column).fillna("row " + numbers) if column else numbers).to_numpy(dtype=object)

    @cached_property
    def studies(self) -> np.ndarray | None:
        """Each row's study, or None without a study column."""
        column = self.roles.study
        return self.labels(column).fillna("no study").to_numpy(dtype=object) if column else None

    @cached_property
    def patients(self) -> Ints:
        """A code for each row, shared by one person's samples."""
        own = np.arange(len(self.table))
        if not self.roles.patient:
            return own
        codes = pd.factorize(self.table[self.roles.patient])[0]
        return pd.factorize(np.where(codes < 0, own + len(own), codes))[0]

    @cached_property
    def controls(self) -> Mask:
        """Healthy controls, which anchor co-normalisation and stay out of outcome analyses."""
        if not self.roles.control:
            return np.zeros(len(self.table), dtype=bool)
        return (self.labels(self.roles.control) == self.roles.control_value).to_numpy()

    @cached_property
    def y(self) -> Floats:
        """1 for the event, 0 for none, NaN for controls and unknown outcomes."""
        if not self.roles.outcome:
            return np.full(len(self.table), np.nan)
        outcome = self.labels(self.roles.outcome)
        return np.where(outcome.isna() | self.controls, np.nan, outcome == self.roles.event)

    @cached_property
    def counted(self) -> Mask:
        """The rows that evaluations count: as a rule, each patient's earliest sample with a known outcome."""
        times = time_order(self.table[self.roles.time]) if self.roles.time else None
        return counted_rows(self.y, self.patients, times)

    @property
    def n(self) -> int:
        """Patients with a known outcome."""
        return int(self.counted.sum())

    @property
    def events(self) -> int:
        return int(self.y[self.counted].sum())

    @cached_property
    def outcome_names(self) -> tuple[str, str]:
        """How to name those without and with the event, such as ("died: no", "died: yes")."""
        if not self.roles.outcome:
            return "No event", "Event"
        others = self.labels(self.roles.outcome)[self.y == 0].unique()
        other = others[0] if len(others) == 1 else f"not {self.roles.event}"
        without, with_event = (f"{self.roles.outcome}: {label}" for label in (other, self.roles.event))
        return self.glosses.get(without, without), self.glosses.get(with_event, with_event)

    @cached_property
    def table_hash(self) -> str:
        """SHA-256 of every column name and cell."""
        digest = hashlib.sha256(json.dumps(self.table.columns.tolist()).encode())
        numbers = self.table.select_dtypes("number")
        for start in range(0, numbers.shape[1], _HASH_BLOCK):
            block = numbers.iloc[:, start : start + _HASH_BLOCK].to_numpy(dtype=np.float64, na_value=np.nan)
            # NaN and zero each have several bit patterns.
            digest.update(np.ascontiguousarray(np.where(np.isnan(block), np.nan, block + 0.0).T).data)
        for column in self.table.columns.difference(numbers.columns, sort=False):
            digest.update(json.dumps(self.labels(column).tolist()).encode())
        return digest.hexdigest()

    @cached_property
    def hash(self) -> str:
        """SHA-256 of the table and the roles: the key for anything computed from this cohort."""
        return hashlib.sha256(
            (self.table_hash + self.roles.model_dump_json(exclude_defaults=True)).encode()
        ).hexdigest()


def time_order(times: pd.Series) -> Floats:
    """A sortable number for each time point, NaN where missing."""
    if pd.api.types.is_numeric_dtype(times):
        return times.to_numpy(dtype=np.float64, na_value=np.nan)
    if isinstance(times.dtype, pd.CategoricalDtype) and times.cat.ordered:
        return np.where(times.isna(), np.nan, times.cat.codes)
    labels = times.astype("str")
    order = sorted(labels.dropna().unique(), key=time_position)
    return labels.map({label: place for place, label in enumerate(order, 1)}).to_numpy(
        np.float64, na_value=np.nan
    )
