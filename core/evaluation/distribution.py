"""A score's distribution on an axis that suits it, from 0 (best) to 1 (worst)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from markerscope.core.arrays import Floats, Ints
from markerscope.core.evaluation.cutoffs import Ladder
from markerscope.core.preprocess.skew import log_offset
from markerscope.core.scores import Scores

_MOST_BARS, _RUNGS, _ROUND_STOPS = 72, 300, 240


@dataclass(frozen=True)
class Distribution:
    """Skewed scores get a log axis, and points scores a bar for each point. Outliers join the end bars."""

    scores: Scores
    offset: float | None
    """Set for a log axis: what is added before taking logs."""
    whole: bool
    start: float
    stop: float
    bars: int

    @classmethod
    def of(cls, scores: Scores) -> "Distribution":
        scores.observed()
        values = scores.values[scores.used]
        whole = bool((values == np.round(values)).all())
        offset = None if whole and np.ptp(values) < _MOST_BARS else log_offset(values)
        along = values if offset is None else np.log(values + offset)
        low, high = np.quantile(along, [0.05, 0.95])
        reach = 2 * (high - low) or np.inf
        start, stop = max(along.min(), low - reach), min(along.max(), high + reach)
        if whole and offset is None:
            start, stop = np.floor(start), np.ceil(stop)
            width = np.ceil((stop - start + 1) / _MOST_BARS)
            bars = int(np.ceil((stop - start + 1) / width))
            return cls(scores, None, True, start - 0.5, start - 0.5 + bars * width, bars)
        margin = (stop - start) / 100 or abs(stop) / 10
        bars = int(np.clip(8 * np.sqrt(min(scores.events, scores.n - scores.events)), 24, _MOST_BARS))
        return cls(scores, offset, False, start - margin, stop + margin, bars)

    def place(self, values: ArrayLike) -> Floats:
        along = np.asarray(values, dtype=np.float64)
        if self.offset is not None:
            along = np.log(np.maximum(along + self.offset, np.finfo(float).tiny))
        place = np.clip((along - self.start) / (self.stop - self.start), 0, 1)
        return place if self.scores.sign > 0 else 1 - place

    def place_cutoffs(self, cutoffs: ArrayLike) -> Floats:
        """On a points score, the cut-off "5 or above" is drawn between the bars of 4 and 5."""
        sign = self.scores.sign
        return self.place(sign * (np.ceil(np.multiply(sign, cutoffs)) - 0.5) if self.whole else cutoffs)

    def counts(self) -> tuple[Ints, Ints]:
        """Patients in each bar: those with the event, then those without."""
        places, event = self.place(self.scores.values[self.scores.used]), self.scores.observed()[1]
        events, others = (np.histogram(places[side], self.bars, (0, 1))[0] for side in (event, ~event))
        return events, others

    def ticks(self) -> Floats:
        """About six round values."""
        low, high = self._values(np.array([self.start, self.stop]))
        decades = 10.0 ** np.arange(np.floor(np.log10(high - low)) - 12, np.log10(high - low) + 2)
        rounded = np.outer(decades, [1, 2, 5]).ravel()
        if self.offset is not None:
            inside = (rounded >= max(low, self.offset)) & (rounded <= high)
            ticks = rounded[inside] if inside.sum() <= 10 else rounded[::3][inside[::3]]
            if len(ticks) > 2:
                return ticks[:: len(ticks) // 10 + 1]
        step = rounded[rounded >= max((high - low) / 8, self.whole)][0]
        return np.arange(np.ceil(low / step), np.floor(high / step) + 1) * step

    def stops(self) -> Floats:
        """Cut-offs for a handle to rest on, best first: round values, and gaps between patients.

        A small cohort gets every gap, and a large one enough to move either class by a third of a percent.
        """
        ladder, sign = Ladder.of(*self.scores.observed()), self.scores.sign
        shares = np.linspace(0, 1, _RUNGS + 1)
        rungs = [np.searchsorted(rate, shares) for rate in (1 - ladder.sensitivity, ladder.specificity)]
        rungs.append(np.linspace(0, len(ladder.values), 2 * _RUNGS + 1).astype(np.int64))
        gaps = [ladder.cutoff(rung) for rung in np.unique(np.concatenate(rungs))]
        even = self._values(np.linspace(self.start, self.stop, _ROUND_STOPS))
        digits = -np.floor(np.log10(np.gradient(even))).astype(int)
        digits = np.minimum(digits, 0) if self.whole else digits
        rounded = sign * np.array(list(map(round, even.tolist(), digits.tolist())))
        return sign * np.unique(np.r_[gaps, rounded[(rounded > gaps[0]) & (rounded < gaps[-1])]])

    def _values(self, along: Floats) -> Floats:
        return along if self.offset is None else np.exp(along) - self.offset

    @property
    def title(self) -> str:
        unit = "risk" if self.scores.is_risk else ""
        notes = [unit, "log scale" * (self.offset is not None), f"{self.scores.direction} is worse"]
        return f"{self.scores.name} ({', '.join(filter(None, notes))})"
