"""How often each marker is chosen across subsamples."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from markerscope.core.arrays import Floats, Ints
from markerscope.core.cohort.cohort import Cohort
from markerscope.core.errors import listed
from markerscope.core.recipe import Recipe, StabilityRule

METHOD_WORDS = {"lasso": "LASSO", "elastic_net": "Elastic net"}


def kept_by(rule: StabilityRule, shares: Floats, *, size: int, threshold: float) -> Ints:
    """Which markers a rule keeps, from the `shares` (methods by markers, commonest first) that chose them.

    The upper quartile is taken among the markers that a method ever chose, and both methods must agree.
    """
    if rule == "top" or not shares.size:
        return np.arange(min(size, shares.shape[1]))
    if rule == "threshold":
        return np.flatnonzero((shares > threshold).all(axis=0))
    bars = [np.quantile(row[row > 0], 0.75) if row.any() else 1 for row in shares]
    return np.flatnonzero((bars <= shares.T).all(axis=1))


@dataclass(frozen=True, eq=False, repr=False)
class Stability:
    cohort: Cohort
    recipe: Recipe
    candidates: tuple[str, ...]
    """Every marker that could have been chosen, most often chosen first."""
    coefficients: Floats
    """Methods by subsamples by the leading candidates that were ever chosen, per standard deviation."""

    def __repr__(self) -> str:
        return f"<Stability: {self.sentence()}>"

    @property
    def shares(self) -> Floats:
        """Methods by markers ever chosen."""
        return (self.coefficients != 0).mean(axis=1)

    @property
    def counts(self) -> dict[str, dict[str, int]]:
        """For `lasso` and `elastic_net`, the number of subsamples that chose each candidate."""
        never = dict.fromkeys(self.candidates, 0)
        return {
            method: never | dict(zip(self.candidates, row.tolist(), strict=False))
            for method, row in zip(METHOD_WORDS, (self.coefficients != 0).sum(axis=1), strict=True)
        }

    def kept(self, rule: StabilityRule = "threshold", *, threshold: float | None = None) -> tuple[str, ...]:
        threshold = self.recipe.threshold if threshold is None else threshold
        chosen = kept_by(rule, self.shares, size=self.recipe.size, threshold=threshold)
        return tuple(self.candidates[index] for index in chosen)

    def sentence(self, threshold: float | None = None) -> str:
        threshold = self.recipe.threshold if threshold is None else threshold
        bar = f"by both methods in more than {threshold:.0%} of {self.coefficients.shape[1]:,} subsamples"
        if stable := self.kept(threshold=threshold):
            return f"{listed(stable)} {'is' if len(stable) == 1 else 'are'} chosen {bar}."
        if not self.shares.size:
            return "No marker is stable: neither method chose any."
        steadiest = self.shares.min(axis=0)
        return (
            f"No marker is stable: none is chosen {bar}. The nearest is "
            f"{self.candidates[steadiest.argmax()]}, at {steadiest.max():.0%}."
        )

    def table(self) -> pd.DataFrame:
        """The markers ever chosen."""
        counts, sums = (self.coefficients != 0).sum(axis=1), self.coefficients.sum(axis=1)
        return pd.DataFrame(
            {
                "Marker": self.candidates[: counts.shape[1]],
                **dict(zip(METHOD_WORDS.values(), counts, strict=True)),
                "Worse when": np.where(sums.sum(axis=0) > 0, "higher", "lower"),
                "Mean weight when chosen": sums.sum(axis=0) / counts.sum(axis=0),
            }
        )
