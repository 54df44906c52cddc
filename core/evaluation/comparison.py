"""A score against a comparator, on the patients who have both."""

from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from scipy.special import ndtr, ndtri

from markerscope.core.errors import UserError
from markerscope.core.evaluation.roc import Auroc, area_of, overall_area
from markerscope.core.evaluation.uncertainty import Placed, studies_of
from markerscope.core.scores import Scores

Result = Literal["better", "worse", "unclear"]
_VERBS = {"better": "beats", "worse": "is worse than", "unclear": "does not clearly differ from"}


@dataclass(frozen=True)
class Comparison:
    score: Scores
    comparator: Scores
    """Both are restricted to the shared patients."""
    of_score: Auroc
    of_comparator: Auroc
    difference: float
    ci: tuple[float, float]
    p: float
    within_studies: "Comparison | None" = None
    """With several studies, this decides: pooled, each side also gains or loses by how the studies differ."""

    @property
    def result(self) -> Result:
        return (self.within_studies or self)._own_result

    @property
    def _own_result(self) -> Result:
        return "better" if self.ci[0] > 0 else "worse" if self.ci[1] < 0 else "unclear"

    @property
    def verdict(self) -> str:
        names, within = f"{self.score.name} {_VERBS[self.result]} {self.comparator.name}", self.within_studies
        if within is None or self.result == self._own_result:
            return f"{names}: {self._figures}."
        pooled = f"Pooled, it is {self.of_score.auc:.3f} against {self.of_comparator.auc:.3f}"
        if np.isnan(within.difference):
            return f"{names}, since no study has both outcomes. {pooled}, which may only tell studies apart."
        return f"{names} within studies: {within._figures}. {pooled}, which also reflects how studies differ."

    @property
    def _figures(self) -> str:
        interval = (
            "too few patients for an interval"
            if np.isnan(self.p)
            else f"95% interval {self.ci[0]:+.2f} to {self.ci[1]:+.2f}"
        )
        return (
            f"AUROC {self.of_score.auc:.3f} against {self.of_comparator.auc:.3f} on the same "
            f"{self.score.n:,} patients (difference {self.difference:+.2f}, {interval})"
        )

    def to_dict(self) -> dict[str, Any]:
        within = self.within_studies
        return {
            "name": self.comparator.name,
            "direction": self.comparator.direction,
            "n": self.score.n,
            "events": self.score.events,
            "auc_score": self.of_score.auc,
            "auc_comparator": self.of_comparator.auc,
            "difference": self.difference,
            "ci": list(self.ci),
            "p": self.p,
            "within_studies": within and {"difference": within.difference, "ci": within.ci, "p": within.p},
            "verdict": self.verdict,
        }


def compare(score: Scores, comparator: Scores | str) -> Comparison:
    """DeLong's paired test. `comparator` is other scores on the same cohort, or the name of a column."""
    if isinstance(comparator, str):
        comparator = Scores.from_column(score.cohort, comparator)
    if comparator.cohort is not score.cohort and comparator.cohort.hash != score.cohort.hash:
        raise UserError(f"{score.name} and {comparator.name} are from different cohorts, so can't be paired.")
    shared = score.used & comparator.used
    events = int(score.cohort.y[shared].sum())
    if not 0 < events < shared.sum():
        raise UserError(
            f"{score.name} can't be compared with {comparator.name}: {shared.sum()} patients have both, "
            f"and {events} of them had the event. It needs patients with the event and patients without."
        )
    score, comparator = score.within(shared), comparator.within(shared)
    pooled = _paired(score, comparator, within=False)
    if studies_of(score) is None:
        return pooled
    return replace(pooled, within_studies=_paired(score, comparator, within=True))


def _paired(score: Scores, comparator: Scores, *, within: bool) -> Comparison:
    ours, theirs = Placed.of(score, within=within), Placed.of(comparator, within=within)
    difference, variance = ours.minus(theirs)
    se = float(np.sqrt(variance))
    p = float(difference == 0) if se == 0 else float(2 * ndtr(-abs(difference) / se))
    half = float(ndtri(0.975)) * se
    ci = (difference - half, difference + half)
    areas = (
        (area_of(ours), area_of(theirs))
        if within
        else (overall_area(score, ours), overall_area(comparator, theirs))
    )
    return Comparison(score, comparator, *areas, difference, ci, p)


def compare_all(score: Scores) -> list[Comparison]:
    """Against each of the cohort's comparators that shares patients of both outcomes with the score."""
    comparators = (
        Scores.from_column(score.cohort, name).within(score.used)
        for name in score.cohort.roles.comparators
        if not (score.basis == "column" and name == score.name)
    )
    return [compare(score, other) for other in comparators if 0 < other.events < other.n]
