"""What can stop scoring, and the answers that let it go on."""

from collections.abc import Sequence
from typing import Literal

from pydantic import PositiveFloat

from markerscope.core.errors import UserError
from markerscope.core.stored import Frozen


class ScoringOptions(Frozen):
    """How a cohort's values reach the signature's scale. They apply to the reference samples too."""

    columns: dict[str, str] = {}  # noqa: RUF012 (pydantic copies defaults)
    """From a marker to the column that holds it, where the names don't match."""
    factors: dict[str, PositiveFloat] = {}  # noqa: RUF012
    """From a marker to the number that turns its units into the training data's."""
    convert: Literal["log2", "antilog2"] | None = None
    """After the factors, turn every marker into log2(value + 1), or back."""
    scale: Literal["check", "match", "trust"] = "check"
    """Stop at another scale; match each study's level and spread to training; or take values as they are."""
    site: str | None = None
    """The training study that every row comes from."""
    same_sites: Literal["ask", "yes", "no"] = "ask"
    """Whether studies that are named as training studies are those studies. `ask` stops when in doubt."""
    reference_study: str | None = None
    """Which study to use, of reference samples that hold several."""


class MissingMarkers(UserError):
    """The cohort lacks `markers`."""

    def __init__(self, message: str, markers: Sequence[str]) -> None:
        super().__init__(message)
        self.markers = tuple(markers)


class SameName(UserError):
    """A study has a training study's name, and may be another."""


class OtherScale(UserError):
    """The values of `markers` are not on the training scale."""

    def __init__(self, message: str, markers: Sequence[str]) -> None:
        super().__init__(message)
        self.markers = tuple(markers)
