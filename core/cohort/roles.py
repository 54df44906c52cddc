"""What each column of a cohort is for."""

from typing import Literal

from markerscope.core.stored import Frozen

Direction = Literal["higher", "lower"]
"""Which way a value means the event."""


class Roles(Frozen):
    """Columns by role. A column with no role is kept for colouring and filtering only."""

    id: str | None = None
    """Names each row."""
    patient: str | None = None
    """Shared by the repeat samples of one person."""
    outcome: str | None = None
    """Text with two values, missing where unknown."""
    event: str | None = None
    """The value of `outcome` that is the event."""
    other_outcomes: tuple[str, ...] = ()
    """Columns that could be the outcome instead, and so are never markers."""
    study: str | None = None
    control: str | None = None
    control_value: str | None = None
    """The value of `control` that marks a healthy control."""
    time: str | None = None
    severity: str | None = None
    """Numeric or ordered categorical; higher is worse."""
    comparators: dict[str, Direction] = {}  # noqa: RUF012 (pydantic copies defaults)
    covariates: tuple[str, ...] = ()
    markers: tuple[str, ...] = ()
    """Numeric candidates for a signature."""

    def columns(self) -> list[str]:
        """Every column that has a role."""
        single = [self.id, self.patient, self.outcome, self.study, self.control, self.time, self.severity]
        named = [*filter(None, single), *self.other_outcomes, *self.comparators, *self.covariates]
        return list(dict.fromkeys([*named, *self.markers]))
