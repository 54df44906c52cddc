"""Decision curves (Vickers and Elkin 2006)."""

import numpy as np
from numpy.typing import ArrayLike

from markerscope.core.arrays import Floats
from markerscope.core.evaluation.cutoffs import Ladder
from markerscope.core.evaluation.risks import risk_repeats
from markerscope.core.scores import Scores


def net_benefit(scores: Scores, thresholds: ArrayLike) -> Floats:
    """Events found for each patient, less false alarms weighted by the odds of the threshold.

    A patient is treated at a risk of the threshold or more. Repeats of cross-validation are averaged.
    """
    repeats, event = risk_repeats(scores)
    thresholds = np.asarray(thresholds, dtype=np.float64)
    benefits = []
    for ladder in (Ladder.of(risks, event) for risks in repeats):
        rungs = ladder.rung(np.maximum(thresholds, np.finfo(float).tiny))  # a risk of 0 is never treated
        benefits.append(ladder.found[rungs] - ladder.alarms[rungs] * thresholds / (1 - thresholds))
    return np.mean(benefits, axis=0) / scores.n


def treat_all(scores: Scores, thresholds: ArrayLike) -> Floats:
    """The net benefit of treating every patient who has a score."""
    thresholds, rate = np.asarray(thresholds, dtype=np.float64), scores.events / scores.n
    return rate - (1 - rate) * thresholds / (1 - thresholds)
