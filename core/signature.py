"""A locked model as readable JSON. It holds no patient rows, and loading it runs no code."""

import hashlib
from typing import Literal, Self

from pydantic import Field, model_validator

from markerscope.core.evaluation.roster import Roster
from markerscope.core.preprocess.frozen import FrozenHarmonisation, FrozenNormalisation
from markerscope.core.recipe import Recipe
from markerscope.core.stored import Frozen, Stored


class Term(Frozen):
    """One marker. Its value is normalised, logged, harmonised, filled, centred and scaled, in that order."""

    name: str
    coefficient: float
    log_offset: float | None = Field(default=None, gt=0)
    """When set, the value becomes ln(max(value, 0) + log_offset)."""
    fill: float | None = None
    """Stands in for a missing cell. Without it, such a patient gets no score."""
    center: float = 0.0
    scale: float = Field(default=1.0, gt=0)
    low: float | None = None
    high: float | None = None
    """With `low`, the training range after normalising and before the log."""
    quantiles: tuple[float, float, float] | None = None
    """The training 10th, 50th and 90th percentiles, on the scale of `low` and `high`."""
    medians: tuple[float, float] | None = None
    """The same for the median without the event and with it, which tell case mix from another scale."""

    @model_validator(mode="after")
    def _ordered_range(self) -> Self:
        if (self.low is None) != (self.high is None) or (self.low or 0) > (self.high or 0):
            raise ValueError(f"{self.name} needs both low and high, with low no greater than high")
        return self


class Cutoffs(Frozen):
    """In the score's own units. At `rule_in` or worse is the high band; better than `rule_out`, the low."""

    rule_out: float
    rule_in: float


class Origin(Frozen):
    """Where a signature came from."""

    kind: Literal["discovered", "published", "typed"]
    note: str = ""
    cohort: str | None = None
    cohort_hash: str | None = None
    simulated: bool = False
    outcome: str | None = None
    n: int | None = None
    events: int | None = None
    auc: float | None = None
    """Held-out AUROC of the recipe on the training cohort."""
    ci: tuple[float, float] | None = None
    hand_picked: bool = False
    """The markers were chosen with the training outcomes in view, so `auc` and `ci` are optimistic."""
    recipe: Recipe | None = None
    fingerprint: str | None = None
    """Lets validation notice training patients without holding their values."""
    rosters: tuple[Roster, ...] = ()
    """Let it notice their other samples without holding their ids."""
    datasets: tuple[str, ...] = ()
    """For a published signature, the names of public data that its markers were chosen on."""
    assay: str | None = None
    """Set when the signature was transferred: the assay whose readings it now takes."""

    @property
    def basis(self) -> str:
        """What to call `auc`."""
        return "optimistic" if self.hand_picked else "held-out"


class Signature(Stored):
    format: Literal["markerscope.signature"] = "markerscope.signature"
    version: Literal[1] = 1
    name: str
    terms: tuple[Term, ...] = Field(min_length=1)
    intercept: float = 0.0
    prevalence: float | None = Field(default=None, gt=0, lt=1)
    """When set, the weighted sum is the log odds of the event at this prevalence; else it is a bare score."""
    normalisation: tuple[FrozenNormalisation, ...] = ()
    harmonisation: FrozenHarmonisation | None = None
    cutoffs: Cutoffs | None = None
    origin: Origin

    @model_validator(mode="after")
    def _distinct_markers(self) -> Self:
        if len(set(self.markers)) < len(self.terms):
            raise ValueError("A signature can't name a marker twice.")
        return self

    @model_validator(mode="after")
    def _usable_cutoffs(self) -> Self:
        if self.cutoffs and self.cutoffs.rule_out > self.cutoffs.rule_in:
            raise ValueError("A signature's rule-out cut-off can't be above its rule-in cut-off.")
        return self

    @property
    def markers(self) -> tuple[str, ...]:
        return tuple(term.name for term in self.terms)

    @property
    def key(self) -> str:
        """Identifies the content, for keeping what is computed from it."""
        return hashlib.sha256(self.model_dump_json().encode()).hexdigest()[:24]

    @property
    def model_key(self) -> str:
        """The same for signatures that score alike, whatever their names and cut-offs."""
        model = self.model_dump_json(exclude={"name", "cutoffs", "origin"})
        return hashlib.sha256(model.encode()).hexdigest()[:24]
