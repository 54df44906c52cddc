"""An AUROC's interval where DeLong's is too narrow: with few patients of an outcome, or no overlap."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy.special import ndtri

from markerscope.core.evaluation.roc import Auroc

FEW = 10
"""Under this many patients of either outcome, a sample can't estimate its own variance."""

_EDGE = 1e-9


def is_small(result: Auroc) -> bool:
    return min(result.events, result.n - result.events) < FEW


def expected_variance(result: Auroc, area: float) -> float:
    """The variance in a sample of this size if the true AUROC were `area` (Newcombe 2006, method 5)."""
    shape = (1 - area) / (2 - area) + area / (1 + area)
    return area * (1 - area) * (1 + (result.n / 2 - 1) * shape) / (result.events * (result.n - result.events))


def score_interval(estimate: float, variance: Callable[[float], float]) -> tuple[float, float]:
    """The true AUROCs from which `estimate` is within 1.96 of their own standard errors."""
    from scipy.optimize import brentq

    def excess(area: float) -> float:
        return float(abs(area - estimate) - ndtri(0.975) * np.sqrt(variance(area)))

    inside = float(np.clip(estimate, _EDGE, 1 - _EDGE))
    low, high = (brentq(excess, inside, end) if excess(end) > 0 else end for end in (0.0, 1.0))
    return low, high


def with_safe_interval(result: Auroc) -> Auroc:
    """The same AUROC, with Newcombe's interval if the sample is small or DeLong's has no width."""
    if not is_small(result) and result.variance > 1e-15:
        return result
    ci = score_interval(result.auc, lambda area: expected_variance(result, area))
    return replace(result, ci=ci, variance=expected_variance(result, result.auc))
