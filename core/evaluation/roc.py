"""The ROC curve of `Scores`, and its area with an interval."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtri

from markerscope.core.arrays import Floats
from markerscope.core.evaluation.uncertainty import Placed, studies_of
from markerscope.core.scores import Scores

_STUDY_GAP = 0.05
_PROMISING = 0.6
"""Above this AUROC, an interval that includes 0.5 says more about the cohort's size than its markers."""


@dataclass(frozen=True)
class Auroc:
    auc: float
    ci: tuple[float, float]
    variance: float
    n: int
    events: int

    @property
    def beats_chance(self) -> bool:
        return self.ci[0] > 0.5

    @property
    def against_chance(self) -> str:
        if self.beats_chance:
            return "better than chance"
        return "not shown to beat chance" if self.auc >= _PROMISING else "no better than chance"

    def __str__(self) -> str:
        interval = "" if np.isnan(self.variance) else f" ({self.ci[0]:.2f} to {self.ci[1]:.2f})"
        return f"{self.auc:.3f}{interval}"


def auroc(scores: Scores, *, level: float = 0.95) -> Auroc:
    """The area under the ROC curve, never flipped to get above 0.5.

    Its interval is DeLong's, widened for cross-validated scores, where DeLong's alone is too narrow. A model
    can score by telling studies apart, so theirs also takes in the interval within studies.
    """
    return overall_area(scores, Placed.of(scores), level)


def overall_area(scores: Scores, placed: Placed, level: float = 0.95) -> Auroc:
    pooled = area_of(placed, level)
    within = auroc_within_studies(scores, level=level) if placed.cross_validated else None
    if within is None or np.isnan(pooled.variance):
        return pooled
    low, high = (0.0, 1.0) if np.isnan(within.variance) else within.ci
    return replace(pooled, ci=(min(pooled.ci[0], low), max(pooled.ci[1], high)))


def auroc_within_studies(scores: Scores, *, level: float = 0.95) -> Auroc | None:
    """With patients compared only inside their study. None for one study; NaN if none has both outcomes."""
    return None if studies_of(scores) is None else area_of(Placed.of(scores, within=True), level)


def study_caveat(scores: Scores) -> str:
    """A sentence for when the pooled AUROC owes much to how the studies differ, and otherwise nothing."""
    within, pooled = auroc_within_studies(scores), auroc(scores)
    if within is None or abs(within.auc - pooled.auc) <= _STUDY_GAP:
        return ""
    if np.isnan(within.auc):
        return "No study has both outcomes, so the outcome can't be told from the study."
    return (
        f"Within studies the AUROC is {within.auc:.2f}: the pooled {pooled.auc:.2f} also compares patients "
        "of different studies, so it reflects how the studies differ."
    )


def area_of(placed: Placed, level: float = 0.95) -> Auroc:
    area, variance = placed.estimate()
    half = ndtri(0.5 + level / 2) * np.sqrt(variance)
    low, high = np.clip([area - half, area + half], 0, 1).tolist()
    return Auroc(area, (low, high), variance, len(placed.event), int(placed.event.sum()))


def roc_curve(scores: Scores) -> tuple[Floats, Floats]:
    """False and true positive rates. Repeats are pooled by rank, so that the area is their mean AUROC."""
    values, event = scores.observed()
    if scores.repeats is None or len(scores.repeats) == 1:
        order = np.argsort(-values)
        last_of_tie = np.append(np.diff(values[order]) != 0, True)
        true, false = (np.append(0, np.cumsum(side[order])[last_of_tie]) for side in (event, ~event))
        return false / false[-1], true / true[-1]
    # A case's placement is one minus the false positive rate at which it is found.
    found_at, counts = np.unique(1 - Placed.of(scores).rows[:, event], return_counts=True)
    true = np.cumsum(counts) / counts.sum()
    return np.r_[0, np.repeat(found_at, 2), 1], np.repeat(np.r_[0, true], 2)


def runs_backwards(scores: Scores, area: Auroc) -> str:
    """A sentence for a column that is clearly being read the wrong way round; otherwise empty."""
    if not (scores.basis == "column" and area.ci[1] < 0.5):
        return ""
    other = "lower" if scores.direction == "higher" else "higher"
    return (
        f"It runs the other way: read as {other} is worse, it has {1 - area.auc:.3f}. Change its direction."
    )
