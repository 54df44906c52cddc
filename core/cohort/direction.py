"""Which way a comparator means the event."""

import numpy as np

from markerscope.core.cohort import vocabulary
from markerscope.core.cohort.cohort import Cohort
from markerscope.core.cohort.outcome import event_is_favourable
from markerscope.core.cohort.roles import Direction
from markerscope.core.evaluation.delong import auc
from markerscope.core.evaluation.stratified import auc_within


def propose_direction(cohort: Cohort, column: str) -> Direction:
    """By meaning for the established scores, else the way that the whole cohort points."""
    return known_direction(cohort, column) or _observed_direction(cohort, column)


def known_direction(cohort: Cohort, column: str) -> Direction | None:
    """The direction that a score has by definition. It turns round when the event is the good outcome."""
    lower = vocabulary.means(column, vocabulary.LOWER_IS_WORSE)
    if not (lower or vocabulary.means(column, f"{vocabulary.HIGHER_IS_WORSE}|{vocabulary.IL6}")):
        return None
    return "lower" if lower != event_is_favourable(cohort) else "higher"


def _observed_direction(cohort: Cohort, column: str) -> Direction:
    values = cohort.matrix([column])[:, 0]
    used = cohort.counted & ~np.isnan(values)
    event = cohort.y[used] == 1
    if event.all() or not event.any():
        return "higher"
    studies = np.zeros(len(event)) if cohort.studies is None else cohort.studies[used]
    # Pooled, studies that differ in both the value and the outcome could turn it round.
    area = auc_within(values[used], event, np.unique(studies, return_inverse=True)[1])
    return "lower" if (auc(values[used], event) if np.isnan(area) else area) < 0.5 else "higher"
