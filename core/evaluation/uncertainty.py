"""The variance of an AUROC, or of a difference of two, when the scores may come from cross-validation."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from markerscope.core.arrays import Floats, Ints, Mask
from markerscope.core.evaluation.delong import mean_and_variance, placements
from markerscope.core.scores import Scores

SHARED_TRAINING = 1.25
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

    def estimate(self) -> tuple[float, float]:
        """The mean over repeats, and its variance. `benchmarks.honesty` measures the coverage."""
        mean, delong, extra = self._parts()
        return mean, delong + extra

    def minus(self, other: "Placed") -> tuple[float, float]:
        """The difference of two AUROCs on the same patients, and its variance."""
        validated = [score for score in (self, other) if score.cross_validated]
        gap = replace((validated or [self])[0], rows=self.rows - other.rows)
        mean, delong, extra = gap._parts()
        # Training adds variance to a cross-validated score, and none to a column that it is set against.
        extra = min(extra, sum(score._parts()[2] for score in validated))
        return mean, max(delong + extra, gap._between_studies())

    def _parts(self) -> tuple[float, float, float]:
        """The mean, DeLong's variance, and what cross-validation adds to that."""
        means, variances = np.array([mean_and_variance(row, self.event) for row in self.rows]).T
        mean, delong = float(means.mean()), float(variances.mean())
        if not self.cross_validated:
            return mean, delong, 0.0
        # One repeat can't show how much the training set matters: it is taken to matter as much as the test.
        between_repeats = float(means.var(ddof=1)) if len(means) > 1 else delong
        return mean, delong, (SHARED_TRAINING - 1) * delong + max(between_repeats, self._between_studies())

    def _between_studies(self) -> float:
        """The variance with whole studies as the sampled units (Obuchowski 1997)."""
        if self.studies is None:
            return 0.0
        placed = self.rows.mean(axis=0)
        sizes = np.where(self.event, self.event.sum(), (~self.event).sum())
        pulls = np.bincount(self.studies, (placed - placed[self.event].mean()) / sizes)
        return float(pulls @ pulls) * len(pulls) / (len(pulls) - 1)
