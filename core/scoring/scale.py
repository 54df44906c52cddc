"""Tells values on another scale from patients who are merely sicker or healthier.

Case mix moves all the markers together, each in proportion to its own difference between patients with and
without the event. Other units or another platform move a marker in a way that the others don't explain.
A small change of scale, such as a factor of two on a widely spread marker, can't be told from case mix.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from markerscope.core.arrays import Floats, Mask
from markerscope.core.preprocess.harmoniser import REFERENCE_PATIENTS
from markerscope.core.preprocess.normalise import looks_logged
from markerscope.core.signature import Term

PERCENTILES = (10, 50, 90)
WILD = 4.0
"""Standard deviations beyond the training range at which a value is no longer believed."""

_SDS_BETWEEN_PERCENTILES = 2.563
_UNEXPLAINED = 2.0
"""A shift of this many standard deviations, beyond case mix and chance, is another scale."""
_UNIT_RATIO, _UNIT_SHIFT = 3.0, 0.7
"""A smaller shift is enough when the median and the 90th percentile both change by this ratio."""
_WIDER = 4.0
_SEVERITIES = (-1.0, 2.0)
"""The case mixes allowed for, where 0 is the training patients without the event and 1 those with it."""


@dataclass(frozen=True)
class _Ruler:
    """Measures in training standard deviations from the training median, on logs if the marker is skewed."""

    offset: float | None
    middle: float = 0.0
    sd: float = 1.0

    @classmethod
    def of(cls, term: Term) -> "_Ruler | None":
        if term.low is None or term.high is None or term.low == term.high:
            return None
        low, high = term.low, term.high
        lower, middle, upper = term.quantiles or (low, (low + high) / 2, high)
        skewed = upper - middle > 1.5 * (middle - lower) or high - middle > 3 * (middle - low)
        even = cls((upper or high) / 200 if low >= 0 and (skewed or term.log_offset) else None)
        low, lower, middle, upper, high = even([low, lower, middle, upper, high]).tolist()
        return cls(even.offset, middle, max((upper - lower) / _SDS_BETWEEN_PERCENTILES, (high - low) / 8))

    def __call__(self, values: ArrayLike) -> Floats:
        values = np.asarray(values, dtype=np.float64)
        if self.offset:
            values = np.log(np.maximum(values, 0) / self.offset + 1) + np.minimum(values, 0) / self.offset
        return (values - self.middle) / self.sd


def beyond_range(terms: Sequence[Term], values: Floats) -> Floats:
    """How many standard deviations each cell is above (positive) or below the training range; else zero."""
    beyond = np.zeros(values.shape)
    for j, term in enumerate(terms):
        if (ruler := _Ruler.of(term)) and term.low is not None and term.high is not None:
            beyond[:, j] = ruler(values[:, j]) - ruler(np.clip(values[:, j], term.low, term.high))
    return np.nan_to_num(beyond)


def off_scale(terms: Sequence[Term], values: Floats) -> Mask:
    """The markers that one study's patients have on another scale. A few patients must be wildly off."""
    counts = np.isfinite(values).sum(axis=0)
    here = percentiles(values)
    beyond = np.abs(beyond_range(terms, here[1:2])[0])
    many = counts >= REFERENCE_PATIENTS
    off = beyond > np.where(many, 0.25, WILD)
    shift, start, effect, wider = np.zeros((4, len(terms)))
    units, judged = np.zeros((2, len(terms)), dtype=bool)
    for j, term in enumerate(terms):
        if many[j] and term.quantiles and term.medians and (ruler := _Ruler.of(term)):
            lower, shift[j], upper = ruler(here[:, j])
            start[j], end = ruler(term.medians)
            effect[j], wider[j], judged[j] = end - start[j], (upper - lower) / _SDS_BETWEEN_PERCENTILES, True
            if min(term.quantiles) >= 0 and term.quantiles[1] > 0:
                ratios = here[1:, j] / term.quantiles[1:]
                units[j] = (ratios > _UNIT_RATIO).all() or (ratios < 1 / _UNIT_RATIO).all()
    noise = 1.25 / np.sqrt(np.maximum(counts, 1))
    allowed = np.where(units, _UNIT_SHIFT + noise, _UNEXPLAINED + 2 * noise)
    off |= wider > _WIDER
    # One marker at a time, so that the worst doesn't spoil the case mix that the rest are judged by.
    while (judged := judged & ~off).any():
        excess = np.where(judged, _unexplained(shift - start, effect * judged) - allowed, 0)
        if excess.max() <= 0:
            break
        off[excess.argmax()] = True
    return off


def _unexplained(shift: Floats, effect: Floats) -> Floats:
    """What is left of each marker's shift, at the case mix most favourable to it that the others allow."""
    weight = np.maximum(effect @ effect - effect**2, 1e-9)
    severity = (effect @ shift - effect * shift) / weight
    doubt = 0.25 / np.sqrt(weight)
    ends = np.clip([severity - doubt, severity + doubt], *_SEVERITIES) * effect
    return np.abs(shift - np.clip(shift, ends.min(axis=0), ends.max(axis=0)))


def unlogged(terms: Sequence[Term], values: Floats) -> Mask:
    """The markers that look linear where training had logs, if most do. No shift or rescaling mends that."""
    here, found = percentiles(values), np.zeros(len(terms), dtype=bool)
    for j, term in enumerate(terms):
        if term.quantiles and term.high and not term.log_offset and looks_logged(np.array([term.high, 0.5])):
            lower, middle, upper = here[:, j]
            spread = (term.quantiles[2] - term.quantiles[0]) / max(abs(term.quantiles[1]), 1e-9)
            found[j] = upper > 2 * term.high and upper - lower > 1.25 * spread * middle and lower >= 0
    return found & (found.mean() >= 0.5)


def percentiles(values: Floats) -> Floats:
    """Three rows, as in `Term.quantiles`; NaN for a marker without values."""
    found = np.full((len(PERCENTILES), values.shape[1]), np.nan)
    if (measured := np.isfinite(values).any(axis=0)).any():
        found[:, measured] = np.nanpercentile(values[:, measured], PERCENTILES, axis=0)
    return found
