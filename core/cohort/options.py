"""The answers that settle how files are read."""

from typing import Any, Literal

from pydantic import Field

from markerscope.core.cohort.roles import Direction
from markerscope.core.stored import Frozen


class ReadOptions(Frozen):
    """Anything left unset is proposed from the data, or asked for when unclear.

    An empty name for `outcome`, `study`, `patient`, `id` or `time` says that there is no such column.
    """

    outcome: str | None = None
    positive: str | None = None
    unknown: tuple[str, ...] = ()
    """Further values of the outcome that mean "not known"."""
    blank_outcome: Literal["no-event", "unknown"] | None = None
    """What a blank means in an outcome that is filled in only for the event."""
    study: str | None = None
    patient: str | None = None
    id: str | None = None
    time: str | None = None
    against: tuple[str, ...] = ()
    direction: dict[str, Direction] = {}  # noqa: RUF012 (pydantic copies defaults)
    markers: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    only: dict[str, str] = {}  # noqa: RUF012
    """Keep the rows that have this value in this column."""
    per_patient: Literal["all", "first", "last", "wide"] | None = None
    window: float | None = Field(None, ge=0, allow_inf_nan=False)
    """Keep the rows within this long of each patient's first: days for dates, else the column's units."""
    time_order: tuple[str, ...] = ()
    """The earliest time points in order, where their labels don't show it."""
    join_by: tuple[str, ...] = ()
    """The id that joins two files: its column, or "one=other" if they name it differently."""
    shared_ids: Literal["same", "different"] | None = None
    """Whether one patient id in two studies is one person."""
    sheet: str | None = None
    """The name of one sheet, or "all" to read each sheet as if it were a file."""
    samples_in: Literal["rows", "columns"] | None = None
    decimal: Literal["point", "comma"] | None = None
    brackets: Literal["negative", "flag"] | None = None
    """Whether (1.3) and 1.3- are -1.3, as in accounts, or 1.3 with a laboratory's flag."""
    bare_percent: Literal["fractions", "percentages"] | None = None
    """What small bare numbers are, in a column where others have a percent sign."""
    date_order: Literal["day-first", "month-first"] | None = None
    unreadable: Literal["missing", "text"] | None = None
    """Cells that are no number, in a column of numbers: read them as missing, or the column as text."""
    gene_names: Literal["current", "as-is"] | None = None
    probes: Literal["fixed-effect", "mean"] = "fixed-effect"
    scale: Literal["log2", "as-is"] | None = None
    """Whether counts and intensities become log2(x + 1)."""

    def given(self) -> dict[str, Any]:
        """The options that are set."""
        return self.model_dump(exclude_defaults=True)

    def over(self, base: "ReadOptions") -> "ReadOptions":
        """These options, with `base` for those that are unset."""
        kept = base.given()
        if self.outcome is not None and self.outcome != base.outcome:
            kept |= {"positive": None, "unknown": (), "blank_outcome": None}
        merged = {"direction": base.direction | self.direction, "only": base.only | self.only}
        return self.checked(kept | self.given() | merged)

    def answered(self, option: str, choice: str) -> "ReadOptions":
        """These options with a `Question` settled."""
        current = getattr(self, option)
        answer = (*current, choice) if isinstance(current, tuple) else choice
        return ReadOptions.checked({option: answer}).over(self)
