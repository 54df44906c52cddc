"""A score for each patient, with the basis on which it can be trusted."""

import hashlib
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np

from markerscope.core.arrays import Floats, Mask
from markerscope.core.cohort.cohort import Cohort
from markerscope.core.cohort.roles import Direction
from markerscope.core.errors import UserError

Basis = Literal["held-out", "external", "apparent", "column"]

BASIS_WORDS: dict[Basis, str] = {
    "held-out": "held-out patients",
    "external": "external validation",
    "apparent": "apparent (optimistic)",
    "column": "column of the table",
}


@dataclass(frozen=True, eq=False, repr=False)
class Scores:
    """One value for each row of `cohort`, NaN where there is none."""

    name: str
    cohort: Cohort
    values: Floats
    """In the score's own units; see `oriented`."""
    basis: Basis
    direction: Direction = "higher"
    prevalence: float | None = None
    """Set when `values` are risks: the prevalence that they assume."""
    repeats: Floats | None = None
    """Held-out values from each repeat of cross-validation (repeats by rows); `values` is a typical one."""

    @classmethod
    def from_column(cls, cohort: Cohort, column: str, *, direction: Direction | None = None) -> "Scores":
        """A column as a score. Unless told, a comparator keeps its direction; others are higher-is-worse."""
        direction = direction or cohort.roles.comparators.get(column, "higher")
        return cls(column, cohort, cohort.as_measured(column).to_numpy(), "column", direction)

    def __repr__(self) -> str:
        return f"<Scores {self.name!r}: {self.n} patients, {BASIS_WORDS[self.basis]}>"

    def but(self, **changes: Any) -> "Scores":
        return replace(self, **changes)

    def within(self, rows: Mask) -> "Scores":
        """The same score for some rows only."""
        repeats = None if self.repeats is None else np.where(rows, self.repeats, np.nan)
        return self.but(values=np.where(rows, self.values, np.nan), repeats=repeats)

    @property
    def is_risk(self) -> bool:
        return self.prevalence is not None

    @property
    def sign(self) -> int:
        return 1 if self.direction == "higher" else -1

    @property
    def oriented(self) -> Floats:
        """`values` turned so that higher means the event."""
        return self.sign * self.values

    @cached_property
    def used(self) -> Mask:
        """The rows that an evaluation uses: one a patient, with a known outcome and a value."""
        return self.cohort.counted & ~np.isnan(self.values)

    @property
    def n(self) -> int:
        return int(self.used.sum())

    @property
    def events(self) -> int:
        return int(self.cohort.y[self.used].sum())

    def observed(self) -> tuple[Floats, Mask]:
        """Oriented values and outcomes of the used rows. Refuses when either outcome is absent."""
        if not 0 < self.events < self.n:
            raise UserError(
                f"{self.name} can't be judged: {self.events} of the {self.n} patients with a value and a "
                "known outcome had the event. It needs patients with the event and patients without."
            )
        return self.oriented[self.used], self.cohort.y[self.used] == 1

    @cached_property
    def key(self) -> str:
        """Identifies these values on this cohort, for keeping what is computed or chosen for them."""
        about = f"{self.cohort.hash}{self.name}{self.basis}{self.direction}".encode()
        return hashlib.sha256(about + np.nan_to_num(self.values, nan=np.inf).tobytes()).hexdigest()[:24]
