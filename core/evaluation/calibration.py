"""Do predicted risks match how often the event happens?"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import logit, ndtr

from markerscope.core.arrays import Floats, Mask
from markerscope.core.evaluation.proportions import UNKNOWN, Estimate, p_text, share
from markerscope.core.evaluation.regression import Fit, fit, pool
from markerscope.core.evaluation.risks import risk_repeats
from markerscope.core.scores import Scores

_VAGUE_SLOPE = 1.0
"""An interval wider than this can't tell a good slope from half of it."""


@dataclass(frozen=True)
class Calibration:
    scores: Scores
    slope: Estimate
    """Ideally 1. Below it, the risks are too extreme."""
    intercept: Estimate
    """From the same fit as the slope."""
    in_the_large: Estimate
    """The intercept with the slope held at 1. Below 0, the risks are too high on average."""
    brier: float
    spiegelhalter_z: float
    curve: tuple[Floats, Floats]
    """Each patient's risk, ascending, and the observed rate there, smoothed by lowess."""
    groups: tuple[tuple[float, Estimate], ...]
    """Mean risk and observed rate in groups of equal size."""

    @property
    def spiegelhalter_p(self) -> float:
        return float(2 * ndtr(-abs(self.spiegelhalter_z)))

    @property
    def errors(self) -> dict[str, float]:
        """The mean, 90th centile and largest gap between a risk and the smoothed curve."""
        gaps = np.abs(self.curve[0] - self.curve[1])
        return {"eavg": float(gaps.mean()), "e90": float(np.quantile(gaps, 0.9)), "emax": float(gaps.max())}

    @property
    def faults(self) -> list[str]:
        found = {
            "too high on average": self.in_the_large.high < 0,
            "too low on average": self.in_the_large.low > 0,
            "too extreme": self.slope.high < 1,
            "too cautious": self.slope.low > 1,
        }
        return [fault for fault, present in found.items() if present]

    @property
    def sentence(self) -> str:
        finding = "are " + " and ".join(self.faults) if self.faults else "show no clear miscalibration"
        slope = "no slope can be fitted" if np.isnan(self.slope.value) else f"slope {self.slope.text('.2f')}"
        vague = not self.faults and self.slope.high - self.slope.low > _VAGUE_SLOPE
        doubt = " That is too uncertain to show that they are right." * vague
        return (
            f"The risks from {self.scores.name} {finding}: {self.curve[0].mean():.1%} predicted against "
            f"{self.scores.events / self.scores.n:.1%} observed, and {slope}.{doubt}"
        )

    def table(self) -> pd.DataFrame:
        rate, errors = self.scores.events / self.scores.n, self.errors
        rows = [
            ("Slope", self.slope.text(".2f"), "1; lower means too extreme"),
            ("Intercept, with that slope", self.intercept.text(".2f"), "0"),
            ("Intercept, with slope 1", self.in_the_large.text(".2f"), "0; lower means too high"),
            ("Brier score", f"{self.brier:.3f}", f"0; one risk for all gives {rate * (1 - rate):.3f}"),
            ("Mean and largest error", f"{errors['eavg']:.1%} and {errors['emax']:.1%}", "0"),
            ("Spiegelhalter's p", p_text(self.spiegelhalter_p), "above 0.05"),
        ]
        return pd.DataFrame(rows, columns=["Measure", "Value", "Ideal"])

    def to_dict(self) -> dict[str, Any]:
        fitted = {"slope": self.slope, "intercept": self.intercept, "in_the_large": self.in_the_large}
        return (
            {name: estimate.value for name, estimate in fitted.items()}
            | {f"{name}_ci": estimate[1:] for name, estimate in fitted.items()}
            | {"brier": self.brier, "spiegelhalter_p": self.spiegelhalter_p, **self.errors}
        )


def calibration(scores: Scores) -> Calibration:
    """The measures of Harrell's `val.prob`. Fits and scores are averaged over repeats of cross-validation.

    With few events the intervals are wide, and finding no fault is not evidence of good calibration.
    """
    repeats, event = risk_repeats(scores)
    joint, level = zip(*(_fits(risks, event) for risks in repeats), strict=True)
    weights = 1 - 2 * repeats
    spread = np.sqrt((weights**2 * repeats * (1 - repeats)).sum(axis=1))
    z = ((event - repeats) * weights).sum(axis=1) / np.where(spread > 0, spread, np.nan)
    risks = scores.values[scores.used]
    return Calibration(
        scores,
        slope=_term(joint, 1, scores.n),
        intercept=_term(joint, 0, scores.n),
        in_the_large=_term(level, 0, scores.n),
        brier=float(((repeats - event) ** 2).mean()),
        spiegelhalter_z=float(z.mean()),
        curve=_smoothed(risks, event),
        groups=_grouped(risks, event),
    )


def _fits(risks: Floats, event: Mask) -> tuple[Fit, Fit]:
    inside = (risks > 0) & (risks < 1)
    X, event = np.c_[np.ones(inside.sum()), logit(risks[inside])], event[inside]
    return fit(X, event), fit(X[:, :1], event, offset=X[:, 1])


def _term(fits: tuple[Fit, ...], term: int, n: int) -> Estimate:
    if not all(one.converged for one in fits):
        return UNKNOWN
    pooled = pool(fits, n)
    return Estimate(*(float(values[term]) for values in (pooled.estimate, pooled.low, pooled.high)))


def _smoothed(risks: Floats, event: Mask) -> tuple[Floats, Floats]:
    from statsmodels.nonparametric.smoothers_lowess import lowess

    distinct, tie, counts = np.unique(risks, return_inverse=True, return_counts=True)
    if counts.max() >= len(risks) * 2 // 3:  # lowess's window would have no width
        return np.repeat(distinct, counts), np.repeat(np.bincount(tie, event) / counts, counts)
    curve = lowess(event, risks, frac=2 / 3, it=0, delta=0.01 * np.ptp(risks))
    return curve[:, 0], curve[:, 1]


def _grouped(risks: Floats, event: Mask) -> tuple[tuple[float, Estimate], ...]:
    count = int(np.clip(len(risks) // 20, 3, 10))
    group = np.searchsorted(np.quantile(risks, np.arange(1, count) / count), risks)
    members = (group == label for label in np.unique(group))
    return tuple(
        (float(risks[rows].mean()), share(int(event[rows].sum()), int(rows.sum()))) for rows in members
    )
