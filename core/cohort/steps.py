"""Shaping steps as data, so that they can be listed, undone, saved and replayed. `shaping` applies them."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator
from pydantic_core import to_jsonable_python

from markerscope.core.cohort.roles import Direction
from markerscope.core.stored import Frozen


class SetRoles(Frozen):
    """Change fields of `Roles`. A marker that gains another role stops being a marker."""

    kind: Literal["roles"] = "roles"
    changes: dict[str, Any] = {}  # noqa: RUF012 (pydantic copies defaults)
    add_markers: tuple[str, ...] = ()
    drop_markers: tuple[str, ...] = ()
    severity_order: tuple[str, ...] = ()
    """The severity column's grades, mildest first."""

    @field_validator("changes")
    @classmethod
    def _as_saved(cls, changes: dict[str, Any]) -> dict[str, Any]:
        return to_jsonable_python(changes)


class SetOutcome(Frozen):
    """Make a column the outcome. Without `event`, the event class is proposed by meaning."""

    kind: Literal["outcome"] = "outcome"
    column: str
    event: str | None = None


class Filter(Frozen):
    """Keep the rows whose value passes. A patient with no value fails every test but `missing`."""

    kind: Literal["filter"] = "filter"
    column: str
    test: Literal["in", "not in", "<", "<=", ">", ">=", "between", "present", "missing"] = "in"
    values: tuple[str | float, ...] = ()

    @model_validator(mode="after")
    def _enough_values(self) -> Self:
        if self.test in ("in", "not in"):
            if not self.values:
                raise ValueError(f"A filter on {self.column} needs at least one value")
        elif len(self.values) != (needed := {"between": 2, "present": 0, "missing": 0}.get(self.test, 1)):
            raise ValueError(f"The test '{self.test}' takes {needed} value(s), not {len(self.values)}")
        return self


class KeepRows(Frozen):
    """Keep the rows with these `Cohort.ids`, and the healthy controls of their studies."""

    kind: Literal["rows"] = "rows"
    ids: tuple[str, ...] = Field(min_length=1)
    name: str = "selection"


class KeepByScore(Frozen):
    """Keep the samples that a column or a signature scores at or above a cut-off (or below, if `lower`)."""

    kind: Literal["score"] = "score"
    cutoff: float
    column: str | None = None
    signature: str | None = None
    """A signature's JSON."""
    scoring: dict[str, Any] = {}  # noqa: RUF012 (pydantic copies defaults)
    """Fields of `ScoringOptions`, for a signature that needs them."""
    direction: Direction = "higher"

    @model_validator(mode="after")
    def _one_score(self) -> Self:
        if (self.column is None) == (self.signature is None):
            raise ValueError("Give either a column or a signature")
        return self


class CompleteFollowUp(Frozen):
    """Keep the patients with a known outcome and a sample at every time point.

    With `column` and `days`, those without the event must also have been followed for that long.
    """

    kind: Literal["follow-up"] = "follow-up"
    times: tuple[str, ...] | None = None
    """The time points that a patient must have; by default, all."""
    column: str | None = None
    days: float | None = Field(default=None, gt=0)

    @model_validator(mode="after")
    def _both_or_neither(self) -> Self:
        if (self.column is None) != (self.days is None):
            raise ValueError("Give both the column of days followed and the days needed")
        return self


class OutcomeFromGrades(Frozen):
    """The event is any of `events`. Grades in `unknown` give no outcome; the rest are not events."""

    kind: Literal["grades"] = "grades"
    column: str
    events: tuple[str, ...] = Field(min_length=1)
    unknown: tuple[str, ...] = ()
    name: str = Field(default="severe", min_length=1)


class OutcomeFromThreshold(Frozen):
    """The event is a value on one side of a threshold."""

    kind: Literal["threshold"] = "threshold"
    column: str
    test: Literal["<", "<=", ">", ">="] = ">="
    threshold: float | str
    """A number, or a grade of an ordered column."""
    name: str | None = Field(default=None, min_length=1)


class OutcomeFromSofa(Frozen):
    """MODS: SOFA of `threshold` or more on `days` days running, after the first 48 hours.

    The rule is that of Bravo-Merodio et al. Day 1 is the first 24 hours, so counting starts on day 3.
    """

    kind: Literal["mods"] = "mods"
    columns: tuple[str, ...] = Field(min_length=1)
    """One column a day (`SOFA_day*` is all that start so), or the one of a table with a row a day."""
    threshold: float = Field(default=6, gt=0)
    days: int = Field(default=2, ge=1)
    from_day: int | None = Field(default=None, ge=0)
    """By default day 3, or day 2 when the days are numbered from 0."""
    name: str = Field(default="MODS", min_length=1)


class KeepMarkers(Frozen):
    """Restrict the markers to a panel. Genes match under any of their names."""

    kind: Literal["panel"] = "panel"
    markers: tuple[str, ...] = Field(min_length=1)
    name: str = "the panel"
    prespecified: bool = False
    """It owes nothing to this cohort's outcomes, as with a published panel."""


class KeepTimes(Frozen):
    """Restrict to time points: rows by the time column, or else markers by a suffix such as `_T1`."""

    kind: Literal["times"] = "times"
    times: tuple[str, ...] = Field(min_length=1)


class UndoRemedy(Frozen):
    """Take back what a check did. `code` is the finding's; without `columns`, it is undone for all."""

    kind: Literal["undo-remedy"] = "undo-remedy"
    code: str
    columns: tuple[str, ...] = ()


Step = Annotated[
    SetRoles
    | SetOutcome
    | Filter
    | KeepRows
    | KeepByScore
    | CompleteFollowUp
    | OutcomeFromGrades
    | OutcomeFromThreshold
    | OutcomeFromSofa
    | KeepMarkers
    | KeepTimes
    | UndoRemedy,
    Field(discriminator="kind"),
]
