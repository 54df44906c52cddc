"""Shares of patients and their ratios, with 95% intervals."""

import math
import re
from typing import NamedTuple

from scipy.special import betaincinv, ndtri

Z = float(ndtri(0.975))


class Estimate(NamedTuple):
    """NaN where it doesn't exist, such as the risk in an empty band."""

    value: float
    low: float
    high: float

    def text(self, style: str) -> str:
        """Such as "12.5% (4.2% to 26.8%)" for the style ".1%"."""
        style = re.sub(r"^\+?", r"\g<0>z", style)  # no -0.00
        value, low, high = ("∞" if math.isinf(number) else format(float(number), style) for number in self)
        if math.isnan(self.value):
            return "–"
        return value if math.isnan(self.low) else f"{value} ({low} to {high})"


UNKNOWN = Estimate(math.nan, math.nan, math.nan)


def share(count: int, total: int) -> Estimate:
    """With Clopper and Pearson's exact interval."""
    if not total:
        return UNKNOWN
    low = betaincinv(count, total - count + 1, 0.025) if count else 0
    high = betaincinv(count + 1, total - count, 0.975) if count < total else 1
    return Estimate(count / total, float(low), float(high))


def likelihood_ratio(events: int, all_events: int, others: int, all_others: int) -> Estimate:
    """How much likelier a result is with the event than without, with the log interval (Simel et al. 1991).

    That interval doesn't exist for an empty cell, whose exact upper limit then gives the one finite end.
    """
    top, bottom = share(events, all_events), share(others, all_others)
    if not events:
        return Estimate(0, 0, top.high / bottom.value) if others else UNKNOWN
    if not others:
        return Estimate(math.inf, top.value / bottom.high, math.inf)
    ratio = top.value / bottom.value
    spread = math.exp(Z * math.sqrt((1 - top.value) / events + (1 - bottom.value) / others))
    return Estimate(ratio, ratio / spread, ratio * spread)


def risk_at(prevalence: float, ratio: Estimate) -> Estimate:
    """The risk after a result with this likelihood ratio, by Bayes' rule (Mercaldo et al. 2007)."""
    return Estimate(*(1 - (1 - prevalence) / (1 - prevalence + prevalence * end) for end in ratio))


def mixture(weight: float, first: Estimate, second: Estimate) -> Estimate:
    """The weighted mean of two independent shares, with its interval recovered from theirs (Zou 2008)."""
    value = weight * first.value + (1 - weight) * second.value
    below = math.hypot(weight * (first.value - first.low), (1 - weight) * (second.value - second.low))
    above = math.hypot(weight * (first.high - first.value), (1 - weight) * (second.high - second.value))
    return Estimate(value, value - below, value + above)


def p_text(p: float) -> str:
    return "–" if math.isnan(p) else "<0.001" if p < 0.001 else f"{p:.3f}"


def p_phrase(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"
