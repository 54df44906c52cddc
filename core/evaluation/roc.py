"""The ROC curve of `Scores`, and its area with an interval."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from markerscope.core.arrays import Floats
from markerscope.core.evaluation.uncertainty import Placed
from markerscope.core.scores import Scores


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

    def __str__(self) -> str:
        interval = "" if np.isnan(self.variance) else f" ({self.ci[0]:.2f} to {self.ci[1]:.2f})"
        return f"{self.auc:.3f}{interval}"


def auroc(scores: Scores, *, level: float = 0.95) -> Auroc:
    """The area under the ROC curve, never flipped to get above 0.5.

    Its interval is DeLong's, widened for cross-validated scores, where DeLong's alone is too narrow.
    """
    return area_of(Placed.of(scores), level)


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
