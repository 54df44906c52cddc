"""The variance of an AUROC, or of a difference of two, when the scores may come from cross-validation."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from markerscope.core.arrays import Floats, Ints, Mask
from markerscope.core.evaluation.delong import mean_and_variance, placements
from markerscope.core.scores import Scores

_SHARED_TRAINING = 1.25
"""DeLong's variance takes patients' scores as independent, but each patient trains the others' models."""


@dataclass(frozen=True)
class Placed:
    """DeLong's placements of the patients that a score is judged on, or the differences of two scores'."""

    rows: Floats
    """Repeats of cross-validation (one for other scores) by patients."""
    event: Mask
    cross_validated: bool
    studies: Ints | None
    """For cross-validated scores that span several studies."""

    @classmethod
    def of(cls, scores: Scores) -> "Placed":
        values, event = scores.observed()
        if scores.repeats is None:
            return cls(placements(values, event)[None], event, False, None)
        rows = np.array([placements(row, event) for row in scores.sign * scores.repeats[:, scores.used]])
        names = scores.cohort.studies
        if names is None or (names == names[0]).all():
            return cls(rows, event, True, None)
        studies = pd.factorize(names[scores.used])[0]
        # One study, held out once, was scored by a single model that never saw it.
        return cls(rows, event, studies.any() or len(rows) > 1, studies if studies.any() else None)

    def __sub__(self, other: "Placed") -> "Placed":
        validated = self if self.cross_validated else other
        return Placed(self.rows - other.rows, self.event, validated.cross_validated, validated.studies)

    def estimate(self) -> tuple[float, float]:
        """The mean over repeats, and its variance. `benchmarks.honesty` measures the coverage."""
        means, variances = np.array([mean_and_variance(row, self.event) for row in self.rows]).T
        mean, delong = float(means.mean()), float(variances.mean())
        if not self.cross_validated:
            return mean, delong
        # One repeat can't show how much the training set matters: it is taken to matter as much as the test.
        between_repeats = float(means.var(ddof=1)) if len(means) > 1 else delong
        return mean, _SHARED_TRAINING * delong + max(between_repeats, self._between_studies())

    def _between_studies(self) -> float:
        """The variance with whole studies as the sampled units (Obuchowski 1997)."""
        if self.studies is None:
            return 0.0
        placed = self.rows.mean(axis=0)
        sizes = np.where(self.event, self.event.sum(), (~self.event).sum())
        pulls = np.bincount(self.studies, (placed - placed[self.event].mean()) / sizes)
        return float(pulls @ pulls) * len(pulls) / (len(pulls) - 1)
