"""Precision against recall, which shows the cost of false alarms when events are rare."""

import numpy as np

from markerscope.core.arrays import Floats, Mask
from markerscope.core.evaluation.cutoffs import Ladder
from markerscope.core.evaluation.risks import versions
from markerscope.core.scores import Scores


def precision_recall(scores: Scores) -> tuple[Floats, Floats]:
    """Recall, ascending, and the precision on first reaching it. Held-out scores give a typical repeat."""
    return _curve(*scores.observed())


def average_precision(scores: Scores) -> float:
    """The area under the steps of the curve, averaged over repeats. Chance gives the prevalence."""
    event = scores.observed()[1]
    repeats = scores.sign * versions(scores)
    curves = (_curve(row, event) for row in repeats)
    return float(np.mean([np.diff(recall, prepend=0) @ precision for recall, precision in curves]))


def _curve(values: Floats, event: Mask) -> tuple[Floats, Floats]:
    ladder = Ladder.of(values, event)
    gains = np.flatnonzero(np.diff(ladder.found))[::-1]
    return ladder.sensitivity[gains], ladder.found[gains] / (ladder.found + ladder.alarms)[gains]
