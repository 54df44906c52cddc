"""Choosing the rule-out and rule-in cut-offs of a score."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field

from markerscope.core.arrays import Floats, Ints, Mask
from markerscope.core.cohort.roles import Direction
from markerscope.core.errors import UserError
from markerscope.core.scores import Scores
from markerscope.core.signature import Cutoffs
from markerscope.core.stored import Frozen

BANDS = ("low", "intermediate", "high")
_SLACK = 1e-12
"""Rates that are equal as fractions may differ by this much as floats."""


@dataclass(frozen=True, eq=False)
class Ladder:
    """Every way to split the patients by their score. Rung `k` flags those at `values[k]` or above.

    The last rung flags nobody.
    """

    values: Floats
    """The distinct oriented values, ascending."""
    found: Ints
    """Flagged patients with the event, at each rung."""
    alarms: Ints
    """Flagged patients without it."""

    @classmethod
    def of(cls, values: Floats, event: Mask) -> "Ladder":
        distinct, rung = np.unique(values, return_inverse=True)
        counts = (np.bincount(rung[side], minlength=len(distinct) + 1) for side in (event, ~event))
        return cls(distinct, *(np.cumsum(count[::-1])[::-1] for count in counts))

    @property
    def sensitivity(self) -> Floats:
        return self.found / self.found[0]

    @property
    def specificity(self) -> Floats:
        return 1 - self.alarms / self.alarms[0]

    @cached_property
    def midpoints(self) -> Floats:
        """For each rung, halfway between the last value left out and the first flagged, as in pROC."""
        values = self.values
        beyond = values[-1] + max(np.ptp(values), abs(values[-1]) * 1e-6, 1e-300) / 1000
        return np.r_[values[0], values[:-1] / 2 + values[1:] / 2, beyond]

    def rung(self, oriented: ArrayLike) -> Ints:
        return np.searchsorted(self.values, oriented)

    def cutoff(self, rung: int) -> float:
        """The rung's midpoint, as short as it can be written without moving a patient."""
        below = self.values[rung - 1] if rung else -np.inf
        above = self.values[rung] if rung < len(self.values) else np.inf
        middle = float(self.midpoints[rung])
        whole = [float(np.ceil(middle))] * self._whole_numbers
        rounded = (float(f"{middle:.{digits}g}") for digits in range(2, 18))
        return next((value for value in (*whole, *rounded) if below < value <= above), float(above))

    @cached_property
    def _whole_numbers(self) -> bool:
        return bool((self.values == np.round(self.values)).all())


class Targets(Frozen):
    """Rule out as many as this sensitivity allows, and rule in as many as this specificity allows."""

    sensitivity: float = Field(default=0.95, ge=0, le=1)
    specificity: float = Field(default=0.90, ge=0, le=1)

    def rungs(self, ladder: Ladder) -> tuple[int, int]:
        rule_out = int(np.flatnonzero(ladder.sensitivity >= self.sensitivity - _SLACK)[-1])
        rule_in = int(np.flatnonzero(ladder.specificity >= self.specificity - _SLACK)[0])
        # A score that meets both targets at once has these reversed; in order, each exceeds its target.
        return min(rule_out, rule_in), max(rule_out, rule_in)


class Cost(Frozen):
    """One cut-off with the least harm, when a missed event is as bad as `miss` false alarms."""

    miss: float = Field(gt=0)
    prevalence: float | None = Field(default=None, gt=0, lt=1)
    """By default, the cohort's."""

    def optima(self, ladder: Ladder) -> Ints:
        prevalence = self.prevalence or ladder.found[0] / (ladder.found[0] + ladder.alarms[0])
        gain = self.miss * prevalence * ladder.sensitivity + (1 - prevalence) * ladder.specificity
        return np.flatnonzero(gain >= gain.max() * (1 - _SLACK))

    def rungs(self, ladder: Ladder) -> tuple[int, int]:
        most_sensitive = int(self.optima(ladder)[0])
        return most_sensitive, most_sensitive


YOUDEN = Cost(miss=1, prevalence=0.5)
"""The largest sum of sensitivity and specificity (Youden 1950)."""

Rule = Targets | Cost


def choose_cutoffs(scores: Scores, rule: Rule) -> Cutoffs:
    """Cut-offs by a rule. They flatter the patients that they were chosen on: see `corrected_rates`."""
    ladder = Ladder.of(*scores.observed())
    rule_out, rule_in = (scores.sign * ladder.cutoff(rung) + 0.0 for rung in rule.rungs(ladder))
    return Cutoffs(rule_out=rule_out, rule_in=rule_in)


def default_cutoffs(scores: Scores) -> Cutoffs:
    """Rule out at 95% sensitivity and rule in at 90% specificity."""
    return choose_cutoffs(scores, Targets())


def oriented_cutoffs(cutoffs: Cutoffs, direction: Direction = "higher") -> Floats:
    """Rule-out then rule-in, turned so that higher means the event."""
    pair = np.array([cutoffs.rule_out, cutoffs.rule_in]) * (1 if direction == "higher" else -1)
    if pair[0] > pair[1]:
        raise UserError(
            f"The rule-out cut-off ({cutoffs.rule_out:g}) can't be {direction} than the rule-in cut-off "
            f"({cutoffs.rule_in:g}) when {direction} is worse. Swap them."
        )
    return pair


def band_names(values: ArrayLike, cutoffs: Cutoffs, direction: Direction = "higher") -> np.ndarray:
    """Each value's band: "low", "intermediate" or "high", and None for a missing value."""
    oriented = np.asarray(values, dtype=np.float64) * (1 if direction == "higher" else -1)
    band = np.searchsorted(oriented_cutoffs(cutoffs, direction), oriented, side="right")
    return np.array([*BANDS, None], dtype=object)[np.where(np.isnan(oriented), len(BANDS), band)]
