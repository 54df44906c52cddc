"""The AUROC when patients are only compared inside their own group, such as their study."""

import numpy as np

from markerscope.core.arrays import Floats, Ints, Mask
from markerscope.core.evaluation.delong import placements


def group_weights(event: Mask, groups: Ints) -> Floats:
    """Each patient's weight, after van Elteren (1960). They sum to one in each outcome.

    A group with one outcome has none, so all are zero when the groups give the outcome away.
    """
    cases, sizes = np.bincount(groups, event), np.bincount(groups)
    weights = np.where(event, (sizes - cases)[groups], cases[groups]) / (sizes + 1)[groups]
    return weights / (weights[event].sum() or 1)


def placements_within(values: Floats, event: Mask, groups: Ints) -> Floats:
    """DeLong's placements inside each group, and a half in those with one outcome."""
    placed, order = np.full(len(values), 0.5), np.argsort(groups, kind="stable")
    for rows in np.split(order, np.flatnonzero(np.diff(groups[order])) + 1):
        if 0 < event[rows].sum() < len(rows):
            placed[rows] = placements(values[rows], event[rows])
    return placed


def auc_within(values: Floats, event: Mask, groups: Ints) -> float:
    """NaN when no group has both outcomes."""
    weights = group_weights(event, groups)[event]
    return float(placements_within(values, event, groups)[event] @ weights) if weights.any() else np.nan
