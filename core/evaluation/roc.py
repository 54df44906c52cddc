"""The ROC curve of `Scores`, and its area with an interval."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from markerscope.core.arrays import Floats, Mask
from markerscope.core.evaluation.delong import mean_and_variance, placements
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
    """The area under the ROC curve with DeLong's interval. It is never flipped to get above 0.5."""
    placed, event = repeat_placements(scores)
    area, variance = across_repeats(placed, event)
    half = ndtri(0.5 + level / 2) * np.sqrt(variance)
    low, high = np.clip([area - half, area + half], 0, 1).tolist()
    return Auroc(area, (low, high), variance, scores.n, scores.events)


def repeat_placements(scores: Scores) -> tuple[Floats, Mask]:
    """Placements for each repeat of cross-validation (one row for other scores), and the outcomes."""
    values, event = scores.observed()
    rows = [values] if scores.repeats is None else scores.sign * scores.repeats[:, scores.used]
    return np.array([placements(row, event) for row in rows]), event


def across_repeats(placed: Floats, event: Mask) -> tuple[float, float]:
    """The mean over repeats, with DeLong's variance plus the variance between repeats."""
    means, variances = np.array([mean_and_variance(row, event) for row in placed]).T
    between = means.var(ddof=1) if len(means) > 1 else 0.0
    return float(means.mean()), float(variances.mean() + between)


def roc_curve(scores: Scores) -> tuple[Floats, Floats]:
    """False and true positive rates. Repeats are pooled by rank, so that the area is their mean AUROC."""
    placed, event = repeat_placements(scores)
    if len(placed) == 1:
        values = scores.observed()[0]
        order = np.argsort(-values)
        last_of_tie = np.append(np.diff(values[order]) != 0, True)
        true, false = (np.append(0, np.cumsum(side[order])[last_of_tie]) for side in (event, ~event))
        return false / false[-1], true / true[-1]
    # A case's placement is one minus the false positive rate at which it is found.
    found_at, counts = np.unique(1 - placed[:, event], return_counts=True)
    true = np.cumsum(counts) / counts.sum()
    return np.r_[0, np.repeat(found_at, 2), 1], np.repeat(np.r_[0, true], 2)
