"""A score against chance and against every comparator, in one sentence and one table."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import isnan
from typing import Any, Literal

import pandas as pd

from markerscope.core.errors import listed
from markerscope.core.evaluation.comparison import Comparison, compare, compare_all
from markerscope.core.evaluation.proportions import Estimate, p_text
from markerscope.core.evaluation.roc import Auroc, auroc, auroc_within_studies, runs_backwards, study_caveat
from markerscope.core.evaluation.shared_patients import unlike_the_rest
from markerscope.core.evaluation.small_samples import FEW
from markerscope.core.evaluation.subgroups import MOST_GROUPS, Subgroups, subgroups
from markerscope.core.scores import Scores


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
    within: Auroc | None = None
    """With patients compared only inside their study."""

    @property
    def beats_chance(self) -> bool:
        return self.overall.beats_chance and (self.within or self.overall).beats_chance

    @property
    def sentence(self) -> str:
        name, overall = self.scores.name, self.overall
        first = self.comparisons[0] if self.comparisons else None
        if backwards := runs_backwards(self.scores, overall):
            sentence = f"{name} has an AUROC of {overall} on {overall.n:,} patients. {backwards}"
        elif first and self.beats_chance and first.of_comparator.ci[1] < 0.5:
            sentence = f"{name} has an AUROC of {overall}, but can't yet be compared. {_reversed(first)}"
        elif first and self.beats_chance:
            sentence = first.verdict
        else:
            pooled_only = overall.beats_chance and not self.beats_chance
            finding = "not shown to beat chance within studies" if pooled_only else overall.against_chance
            usual = f", where {first.comparator.name} reaches {first.of_comparator.auc:.3f}" if first else ""
            usual += f" on {first.score.n:,}" if first and first.score.n < overall.n else ""
            area = f"{'pooled ' * pooled_only}AUROC {overall}"
            sentence = f"{name} is {finding}: {area} on {overall.n:,} patients{usual}."
        return ("On its own training patients, which flatter it, " if self._flattered else "") + sentence

    @property
    def tone(self) -> Literal["neutral", "good", "caution"]:
        result = self.comparisons[0].result if self.comparisons else "better"
        if result == "worse" or not self.beats_chance or self._flattered:
            return "caution"
        doubted = _rarer(self.overall) < FEW or any(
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
            "auc_within_studies": self.within and self.within.auc,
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
            | (
                {"Difference within studies": Estimate(within.difference, *within.ci).text("+.2f")}
                if (within := one.within_studies) and not isnan(within.difference)
                else {}
            )
            for one in self.comparisons
        )


def judge(scores: Scores, against: Sequence[str] | None = None) -> Judgement:
    """Compare a score with the columns `against`, by default the cohort's comparators.

    The verdict is against the strongest: one that beats the score, else the one with the highest AUROC.
    A comparator that few patients have comes last, whatever its AUROC.
    """
    overall = auroc(scores)
    comparisons = compare_all(scores) if against is None else [compare(scores, name) for name in against]
    enough = min(FEW, _rarer(overall) / 2)
    comparisons.sort(
        key=lambda one: (_rarer(one.of_score) < enough, one.result != "worse", -one.of_comparator.auc)
    )
    cautions = {one.comparator.name: text for one in comparisons if (text := _caution(scores, one, overall))}
    notes = []
    if _rarer(overall) < FEW:
        notes.append(f"The rarer outcome has only {_rarer(overall)} patients, so every interval is rough.")
    compared = {scores.name, *(one.comparator.name for one in comparisons)}
    if against is None and (
        left := [name for name in scores.cohort.roles.comparators if name not in compared]
    ):
        notes.append(f"Not compared, for want of shared patients with each outcome: {listed(left)}.")
    notes += filter(None, [study_caveat(scores)])
    by_study = _by_study(scores), auroc_within_studies(scores)
    return Judgement(scores, overall, tuple(comparisons), cautions, tuple(notes), *by_study)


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
        cautions.append(_reversed(comparison))
    if _rarer(area) < FEW <= _rarer(overall):
        cautions.append(
            f"Only {area.n} patients have {name}, {area.events} with the event: its interval is rough."
        )
    return " ".join(filter(None, cautions))


def _reversed(comparison: Comparison) -> str:
    other = comparison.comparator
    return (
        f"{other.name} is read as {other.direction} is worse, and then does worse than chance. The other way "
        f"round its AUROC is {1 - comparison.of_comparator.auc:.3f}: check its direction."
    )


def _rarer(area: Auroc) -> int:
    return min(area.events, area.n - area.events)
