"""How well two measurements of the same samples agree."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from markerscope.core.arrays import Floats
from markerscope.core.evaluation.cutoffs import BANDS
from markerscope.core.evaluation.proportions import Estimate, Z, share


@dataclass(frozen=True)
class Agreement:
    n: int
    r: Estimate
    """Pearson's correlation, with Fisher's interval."""
    concordance: float
    """Lin's (1989) coefficient, which also falls with a shift or a change of scale."""
    bias: float
    limits: tuple[float, float]
    """Bland and Altman's (1986) mean of second minus first, and the range of 95% of such differences."""

    @classmethod
    def of(cls, first: Floats, second: Floats) -> "Agreement":
        n, r, difference = len(first), correlation(first, second), second - first
        ends = np.tanh(np.arctanh(np.clip(r, -1 + 1e-15, 1 - 1e-15)) + np.array([-Z, Z]) / np.sqrt(n - 3))
        bias, half = float(difference.mean()), Z * float(difference.std(ddof=1))
        concordance = 2 * r * first.std() * second.std() / (first.var() + second.var() + bias**2)
        return cls(n, Estimate(r, *ends.tolist()), float(concordance), bias, (bias - half, bias + half))


@dataclass(frozen=True, eq=False)
class BandAgreement:
    counts: pd.DataFrame
    """The first measurement's bands in rows, and the second's in columns."""
    same: Estimate
    opposite: int
    """Samples that one calls low and the other high."""
    kappa: float
    """Cohen's, with linear weights."""

    @classmethod
    def of(cls, first: np.ndarray, second: np.ndarray) -> "BandAgreement":
        counts = np.array([[((first == a) & (second == b)).sum() for b in BANDS] for a in BANDS])
        apart = np.abs(np.subtract.outer(range(3), range(3)))
        by_chance = (np.outer(counts.sum(axis=1), counts.sum(axis=0)) * apart).sum() / len(first)
        kappa = 1 - (counts * apart).sum() / by_chance if by_chance else np.nan
        table = pd.DataFrame(counts, index=list(BANDS), columns=list(BANDS))
        return cls(table, share(int(counts.trace()), len(first)), int(counts[apart == 2].sum()), float(kappa))


def correlation(first: Floats, second: Floats) -> float:
    """Zero when either is constant."""
    return float(np.corrcoef(first, second)[0, 1]) if np.ptp(first) and np.ptp(second) else 0.0
