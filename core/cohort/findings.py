"""What a check reports, and the trace that its remedy leaves in the import log."""

from typing import Literal

from markerscope.core.cohort.cohort import Change, Cohort
from markerscope.core.cohort.roles import Direction
from markerscope.core.stored import Frozen

Severity = Literal["problem", "caution", "note"]
"""A problem makes results wrong or meaningless as things stand; a caution limits them."""

GIVEAWAY, REPEATED_PATIENTS, DUPLICATE_ROWS = "giveaway", "repeated_patients", "duplicate_rows"


class Finding(Frozen):
    code: str
    severity: Severity
    columns: tuple[str, ...] = ()
    message: str
    remedy: Literal["applied", "undone"] | None = None
    """An applied remedy is taken back by the step `UndoRemedy(code=code, columns=columns)`."""


class Remedy(Change):
    """A line of the log that holds enough to be taken back."""

    reason: str
    undone: bool = False
    outcome: str | None = None
    """The outcome that a column gave away."""
    role: Literal["marker", "covariate", "comparator"] | None = None
    """The role that the column lost."""
    direction: Direction = "higher"
    former_patient: str | None = None
    """The patient column before rows were grouped."""


def remedies(cohort: Cohort, code: str) -> list[Remedy]:
    return [entry for entry in cohort.log if isinstance(entry, Remedy) and entry.code == code]
