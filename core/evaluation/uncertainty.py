"""The variance of an AUROC, or of a difference of two, allowing for cross-validation and for studies."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from markerscope.core.arrays import Floats, Ints, Mask
from markerscope.core.evaluation.delong import mean_and_variance, placements
from markerscope.core.evaluation.stratified import group_weights, placements_within
from markerscope.core.scores import Scores

SHARED_TRAINING = 1.25
"""DeLong's variance takes patients' scores as independent, but each patient trains the others' models."""


def studies_of(scores: Scores) -> Ints | None:
    """A code for each judged patient's study, when they are from more than one."""
    names = scores.cohort.studies
    studies = None if names is None else pd.factorize(names[scores.used])[0]
    return studies if studies is not None and studies.any() else None


@dataclass(frozen=True)
class Placed:
    """DeLong's placements of the patients that a score is judged on, or the differences of two scores'."""

    rows: Floats
    """Repeats of cross-validation (one for other scores) by patients."""
    event: Mask
    cross_validated: bool
    studies: Ints | None
    weights: Floats | None = None
    """Set when patients were placed within their study."""

    @classmethod
    def of(cls, scores: Scores, *, within: bool = False) -> "Placed":
        (values, event), studies, names = scores.observed(), studies_of(scores), scores.cohort.studies
        rows = values[None] if scores.repeats is None else scores.sign * scores.repeats[:, scores.used]
        # One study of several, held out once, was scored by a single model that never saw it.
        alone = studies is None and len(rows) == 1 and names is not None and (names != names[0]).any()
        validated = scores.repeats is not None and not alone
        if within and studies is not None:
            placed = np.array([placements_within(row, event, studies) for row in rows])
            return cls(placed, event, validated, studies, group_weights(event, studies))
        return cls(np.array([placements(row, event) for row in rows]), event, validated, studies)

    def estimate(self) -> tuple[float, float]:
        """The mean over repeats, and its variance. `benchmarks.honesty` measures the coverage."""
        mean, delong, extra = self._parts()
        return mean, delong + extra

    def minus(self, other: "Placed") -> tuple[float, float]:
        """The difference of two AUROCs on the same patients, and its variance."""
        validated = [score for score in (self, other) if score.cross_validated]
        gap = replace(self, rows=self.rows - other.rows, cross_validated=bool(validated))
        mean, delong, extra = gap._parts()
        # Training adds variance to a cross-validated score, and none to a column that it is set against.
        extra = min(extra, sum(score._parts()[2] for score in validated))
        return mean, max(delong + extra, gap._between_studies())

    def _parts(self) -> tuple[float, float, float]:
        """The mean, DeLong's variance, and what cross-validation adds to that."""
        means, variances = np.array([mean_and_variance(row, self.event, self.weights) for row in self.rows]).T
        mean, delong = float(means.mean()), float(variances.mean())
        if not self.cross_validated:
            return mean, delong, 0.0
        # One repeat can't show how much the training set matters: it is taken to matter as much as the test.
        between_repeats = float(means.var(ddof=1)) if len(means) > 1 else delong
        return mean, delong, (SHARED_TRAINING - 1) * delong + max(between_repeats, self._between_studies())

    def _between_studies(self) -> float:
        """For cross-validated scores, the variance with whole studies as the units (Obuchowski 1997)."""
        if self.studies is None or not self.cross_validated:
            return 0.0
        placed, event = self.rows.mean(axis=0), self.event
        pooled = 1 / np.where(event, event.sum(), (~event).sum())
        # Within a study, the cases' placements say all that the others' do.
        weights = pooled if self.weights is None else self.weights * event
        pulls = np.bincount(self.studies, weights * (placed - placed[event] @ weights[event]))
        count = len(np.unique(self.studies[weights > 0]))
        return float(pulls @ pulls) * count / (count - 1) if count > 1 else 0.0
