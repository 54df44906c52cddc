"""AUROC and its variance on plain arrays (DeLong et al. 1988). Higher means the event; ties count half."""

import numpy as np
from scipy.special import stdtr

from markerscope.core.arrays import Floats, Mask


def placements(values: Floats, event: Mask) -> Floats:
    """For each patient, the share of the other class that the score puts on the right side of them."""
    order = np.argsort(values)
    ranked, ranked_event = values[order], event[order]
    tie = np.concatenate(([0], np.cumsum(ranked[1:] != ranked[:-1])))
    cases = np.bincount(tie, weights=ranked_event)
    controls = np.bincount(tie) - cases
    controls_below = (np.cumsum(controls) - controls / 2) / controls.sum()
    cases_above = 1 - (np.cumsum(cases) - cases / 2) / cases.sum()
    placed = np.empty(len(values))
    placed[order] = np.where(ranked_event, controls_below[tie], cases_above[tie])
    return placed


def mean_and_variance(placed: Floats, event: Mask, weights: Floats | None = None) -> tuple[float, float]:
    """The AUROC and its variance from placements, or a difference of AUROCs from their differences.

    The variance is NaN when a class has one patient. `weights`, if given, sum to one in each class.
    """
    mean, variance = np.nan, 0.0
    for side in ~event, event:
        kept = side if weights is None else side & (weights > 0)
        part, share = placed[kept], None if weights is None else weights[kept]
        if not len(part):
            return np.nan, np.nan
        mean = float(np.average(part, weights=share))
        pulls = (part - mean) * (1 / len(part) if share is None else share)
        variance += float(pulls @ pulls) * len(part) / (len(part) - 1) if len(part) > 1 else np.nan
    return mean, float(variance)


def auc(values: Floats, event: Mask) -> float:
    return float(placements(values, event)[event].mean())


def unpaired_test(a: Floats, a_event: Mask, b: Floats, b_event: Mask) -> tuple[float, float, float]:
    """Statistic, degrees of freedom and p for AUROCs on different patients: Welch's t, as in pROC."""
    auc_a, var_a = mean_and_variance(placements(a, a_event), a_event)
    auc_b, var_b = mean_and_variance(placements(b, b_event), b_event)
    if not var_a + var_b > 0:
        return np.nan, np.nan, np.nan
    statistic = (auc_a - auc_b) / np.sqrt(var_a + var_b)
    df = (var_a + var_b) ** 2 / (var_a**2 / (len(a) - 1) + var_b**2 / (len(b) - 1))
    return float(statistic), df, float(2 * stdtr(df, -abs(statistic)))
