"""A score against chance and against every comparator, in one sentence and one table."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import pandas as pd

from markerscope.core.errors import listed
from markerscope.core.evaluation.comparison import Comparison, compare, compare_all
from markerscope.core.evaluation.proportions import Estimate, p_text
from markerscope.core.evaluation.roc import Auroc, auroc
from markerscope.core.evaluation.shared_patients import unlike_the_rest
from markerscope.core.evaluation.subgroups import MOST_GROUPS, Subgroups, subgroups
from markerscope.core.scores import Scores

_FEW = 10
"""With fewer patients than this in a class, DeLong's intervals are too narrow."""
_STUDY_GAP = 0.05


@dataclass(frozen=True)
class Judgement:
    scores: Scores
    overall: Auroc
    comparisons: tuple[Comparison, ...]
    """The strongest comparator first."""
    cautions: dict[str, str]
    """By comparator, for those whose comparison may mislead."""
    notes: tuple[str, ...]
    studies: Subgroups | None = None
    """Set when at least two studies have both outcomes."""

    @property
    def sentence(self) -> str:
        name, overall = self.scores.name, self.overall
        first = self.comparisons[0] if self.comparisons else None
        if first and overall.beats_chance:
            sentence = first.verdict
        else:
            finding = "is better than chance" if overall.beats_chance else "is no better than chance here"
            usual = f", where {first.comparator.name} reaches {first.of_comparator.auc:.3f}" if first else ""
            usual += f" on {first.score.n:,}" if first and first.score.n < overall.n else ""
            sentence = f"{name} {finding}: AUROC {overall} on {overall.n:,} patients{usual}."
        return ("On its own training patients, which flatter it, " if self._flattered else "") + sentence

    @property
    def tone(self) -> Literal["neutral", "good", "caution"]:
        result = self.comparisons[0].result if self.comparisons else "better"
        if result == "worse" or not self.overall.beats_chance or self._flattered:
            return "caution"
        doubted = _rarer(self.overall) < _FEW or any(
            first.comparator.name in self.cautions for first in self.comparisons[:1]
        )
        return "good" if result == "better" and not doubted else "neutral"

    @property
    def _flattered(self) -> bool:
        return self.scores.basis == "apparent"

    def panels(self) -> list[list[Scores]]:
        """Curves that may be drawn together: the score, then the comparators known for the same patients."""
        panels: dict[bytes, list[Scores]] = {}
        for one in self.comparisons:
            panels.setdefault(one.score.used.tobytes(), [one.score]).append(one.comparator)
        return list(panels.values()) or [[self.scores]]

    def to_dict(self) -> dict[str, Any]:
        scores, overall = self.scores, self.overall
        return {
            "score": scores.name,
            "basis": scores.basis,
            "direction": scores.direction,
            "simulated": scores.cohort.simulated,
            "n": overall.n,
            "events": overall.events,
            "auc": overall.auc,
            "ci": overall.ci,
            "auc_within_studies": self.studies and self.studies.within,
            "verdict": self.sentence,
            "notes": self.notes,
            "comparisons": [
                one.to_dict() | {"caution": self.cautions.get(one.comparator.name)}
                for one in self.comparisons
            ],
        }

    def table(self) -> pd.DataFrame:
        """A row for each comparator, on the patients who have it and the score. Intervals are 95%."""
        return pd.DataFrame(
            {
                "Comparator": one.comparator.name,
                "Worse when": one.comparator.direction,
                "Patients": one.score.n,
                "Events": one.score.events,
                "Its AUROC": str(one.of_comparator),
                "Score's AUROC": str(one.of_score),
                "Difference": Estimate(one.difference, *one.ci).text("+.2f"),
                "p": p_text(one.p),
            }
            for one in self.comparisons
        )


def judge(scores: Scores, against: Sequence[str] | None = None) -> Judgement:
    """Compare a score with the columns `against`, by default the cohort's comparators.

    The verdict is against the strongest: one that beats the score, else the one with the highest AUROC.
    A comparator that few patients have comes last, whatever its AUROC.
    """
    overall = auroc(scores)
    comparisons = compare_all(scores) if against is None else [compare(scores, name) for name in against]
    enough = min(_FEW, _rarer(overall) / 2)
    comparisons.sort(
        key=lambda one: (_rarer(one.of_score) < enough, one.result != "worse", -one.of_comparator.auc)
    )
    cautions = {one.comparator.name: text for one in comparisons if (text := _caution(scores, one, overall))}
    notes = []
    if _rarer(overall) < _FEW:
        notes.append(f"The rarer outcome has only {_rarer(overall)} patients, so every interval is rough.")
    if overall.ci[1] < 0.5 and scores.basis == "column":
        notes.append(f"{scores.name} runs the other way here: {scores.direction} values are not worse.")
    compared = {scores.name, *(one.comparator.name for one in comparisons)}
    if against is None and (
        left := [name for name in scores.cohort.roles.comparators if name not in compared]
    ):
        notes.append(f"Not compared, for want of shared patients with each outcome: {listed(left)}.")
    studies = _by_study(scores)
    if studies and abs(studies.within - overall.auc) > _STUDY_GAP:
        notes.append(
            f"Within studies the AUROC is {studies.within:.2f}. The pooled {overall.auc:.2f} also compares "
            "patients of different studies, so it reflects how the studies differ."
        )
    return Judgement(scores, overall, tuple(comparisons), cautions, tuple(notes), studies)


def _by_study(scores: Scores) -> Subgroups | None:
    column = scores.cohort.roles.study
    if not column or scores.cohort.table[column].nunique() > MOST_GROUPS:
        return None
    studies = subgroups(scores, column)
    return studies if len(studies.areas) > 1 else None


def _caution(scores: Scores, comparison: Comparison, overall: Auroc) -> str:
    name, area = comparison.comparator.name, comparison.of_comparator
    cautions = [unlike_the_rest(scores, comparison)]
    if area.ci[1] < 0.5:
        cautions.append(
            f"{name} is read as {comparison.comparator.direction} is worse, and then does worse than chance. "
            f"The other way round its AUROC is {1 - area.auc:.3f}: check its direction."
        )
    if _rarer(area) < _FEW <= _rarer(overall):
        cautions.append(
            f"Only {area.n} patients have {name}, {area.events} with the event: its interval is rough."
        )
    return " ".join(filter(None, cautions))


def _rarer(area: Auroc) -> int:
    return min(area.events, area.n - area.events)
