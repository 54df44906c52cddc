"""A locked signature on other cohorts: each study, all patients together, and a random-effects summary."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd

from markerscope.core.arrays import Mask
from markerscope.core.cohort.cohort import Cohort
from markerscope.core.cohort.roles import Roles
from markerscope.core.errors import UserError, listed
from markerscope.core.evaluation.cutoffs import band_names
from markerscope.core.evaluation.overlap import fingerprint, training_rows
from markerscope.core.evaluation.pooling import PooledAuroc, pool_aurocs
from markerscope.core.evaluation.proportions import Estimate, share
from markerscope.core.evaluation.roc import Auroc, auroc
from markerscope.core.evaluation.shared_patients import unlike_the_rest
from markerscope.core.evaluation.verdict import Judgement, judge
from markerscope.core.scores import Scores
from markerscope.core.scoring import Scoring, ScoringOptions, apply_signature
from markerscope.core.signature import Cutoffs, Signature

_HETEROGENEOUS = 0.5


@dataclass(frozen=True, eq=False)
class Part:
    """One cohort, or one study of it."""

    name: str
    scores: Scores
    """External; or apparent, and outside every summary, when all its patients were in training."""
    training: int
    repeated: int
    unscored: int
    """Patients left out: seen in training, counted in an earlier cohort, or lacking too many values."""

    @cached_property
    def auroc(self) -> Auroc | None:
        return auroc(self.scores) if 0 < self.scores.events < self.scores.n else None

    @property
    def external(self) -> bool:
        return self.scores.basis == "external"

    @property
    def remark(self) -> str:
        if not self.external:
            return "Training patients: optimistic, and not pooled"
        counts = {"in training": self.training, "counted already": self.repeated, "unscored": self.unscored}
        left = [f"{count:,} {why}" for why, count in counts.items() if count]
        lone = ["One outcome only, so no AUROC"] * (self.auroc is None and self.scores.n > 0)
        return "; ".join([*lone, *[f"Left out: {listed(left)}"] * bool(left)])

    def rates(self, cutoffs: Cutoffs) -> tuple[Estimate, Estimate]:
        """Sensitivity at rule-out and specificity at rule-in."""
        band, event = band_names(self.scores.values[self.scores.used], cutoffs), self._event
        found, cleared = (band[event] != "low").sum(), (band[~event] != "high").sum()
        return share(int(found), int(event.sum())), share(int(cleared), int((~event).sum()))

    @property
    def _event(self) -> Mask:
        return self.scores.cohort.y[self.scores.used] == 1


@dataclass(frozen=True, eq=False)
class Validation:
    signature: Signature
    parts: tuple[Part, ...]
    cohorts: tuple[Scores, ...]
    """The external scores of each whole cohort."""
    notes: tuple[str, ...]
    summary: PooledAuroc | None
    """Needs two external parts with an AUROC."""
    by_study: bool
    options: tuple[ScoringOptions, ...]
    references: tuple[Cohort | None, ...]
    """With `options`, how each of `cohorts` was scored."""

    @cached_property
    def together(self) -> Scores | None:
        """Every external patient as one cohort. Differences in case mix between studies count towards it."""
        parts = [part.scores for part in self.parts if part.external and part.scores.n]
        y = np.concatenate([np.empty(0), *(scores.cohort.y[scores.used] for scores in parts)])
        if not 0 < y.sum() < len(y):
            return None
        table = pd.DataFrame({"event": np.where(y == 1, "yes", "no")})
        simulated = any(scores.cohort.simulated for scores in parts)
        cohort = Cohort("All patients", table, Roles(outcome="event", event="yes"), simulated=simulated)
        values = np.concatenate([scores.values[scores.used] for scores in parts])
        return parts[0].but(name=self.signature.name, cohort=cohort, values=values)

    @cached_property
    def judgements(self) -> tuple[Judgement, ...]:
        """Each cohort that has comparators, against them on shared patients."""
        judged = (judge(scores) for scores in self.cohorts if 0 < scores.events < scores.n)
        return tuple(judgement for judgement in judged if judgement.comparisons)

    @cached_property
    def headline(self) -> tuple[float, tuple[float, float]] | None:
        """The external AUROC and its interval: the summary, or else the one study's."""
        result = self.summary or next((p.auroc for p in self.parts if p.external and p.auroc), None)
        return (result.auc, result.ci) if result else None

    @property
    def sentence(self) -> str:
        name, trained = self.signature.name, self.signature.origin.auc
        judged = [part for part in self.parts if part.external and part.auroc]
        if self.headline is None:
            if all(part.training and not (part.external and part.scores.n) for part in self.parts):
                return f"{name} was built on these patients, so they can't validate it. Add another cohort."
            return f"{name} can't be judged here: no study has new patients both with the event and without."
        area, ci = self.headline
        where = f"across {len(judged)} studies" if self.summary else f"in {judged[0].name}"
        finding = "is better than chance" if ci[0] > 0.5 else "is not clearly better than chance"
        return (
            f"{name} {finding} {where}: AUROC {Estimate(area, *ci).text('.2f')} on "
            f"{sum(part.scores.n for part in judged):,} new patients"
            + (f", against {trained:.2f} on held-out training patients." if trained else ".")
            + " It differs widely between studies." * self._heterogeneous
            + self._against_the_usual
        )

    @property
    def _hardest(self) -> Judgement | None:
        """The cohort where it does least well against the strongest comparator."""
        return min(
            self.judgements,
            key=lambda one: (one.comparisons[0].result != "worse", one.comparisons[0].difference),
            default=None,
        )

    @property
    def _against_the_usual(self) -> str:
        if (judgement := self._hardest) is None:
            return ""
        first, several = judgement.comparisons[0], len(self.cohorts) > 1
        verb = {"better": "beats", "worse": "is worse than", "unclear": "does not clearly beat"}[first.result]
        where = f" in {judgement.scores.cohort.name}" * several
        unlike = ", who are unlike the rest" * bool(unlike_the_rest(judgement.scores, first))
        return (
            f" It {verb} {first.comparator.name}{where}: {first.of_score.auc:.2f} against "
            f"{first.of_comparator.auc:.2f} on the {first.score.n:,} with both{unlike}."
        )

    @property
    def tone(self) -> Literal["neutral", "good", "caution"]:
        if self.headline is None or not self.headline[1][0] > 0.5:
            return "caution"
        dropped = self.headline[1][1] < (self.signature.origin.auc or 0)
        beaten = self._hardest is not None and self._hardest.comparisons[0].result == "worse"
        return "neutral" if dropped or beaten or self._heterogeneous else "good"

    @property
    def _heterogeneous(self) -> bool:
        return self.summary is not None and self.summary.logit.i2 > _HETEROGENEOUS

    @property
    def heterogeneity(self) -> str | None:
        if self.summary is None:
            return None
        pooled, (low, high) = self.summary.logit, self.summary.prediction
        return (
            f"Between studies: I² {pooled.i2:.0%}, τ² {pooled.tau2:.3f} on the logit scale, Cochran's Q p = "
            f"{pooled.q_p:.2g}. A further study should have a true AUROC of {low:.2f} to {high:.2f}."
            + " With so few studies, these are rough."
            * (pooled.k < 5)
        )

    def table(self) -> pd.DataFrame:
        """A row for each study, with 95% intervals."""
        rows = []
        for part in self.parts:
            row = {
                "Study": part.name,
                "Event": part.scores.cohort.outcome_names[1],
                "Patients": part.scores.n,
            }
            row |= {"Events": part.scores.events, "AUROC": str(part.auroc or "–")}
            if cutoffs := self.signature.cutoffs:
                rates = (rate.text(".0%") for rate in part.rates(cutoffs))
                row |= zip(("Rule-out sensitivity", "Rule-in specificity"), rates, strict=True)
            rows.append(row | ({"Note": part.remark} if any(p.remark for p in self.parts) else {}))
        table = pd.DataFrame(rows)
        return table if table["Event"].nunique() > 1 else table.drop(columns="Event")

    def to_dict(self) -> dict[str, Any]:
        cutoffs, pooled = self.signature.cutoffs, None
        if self.headline:
            pooled = dict(zip(("auc", "ci"), self.headline, strict=True))
            details = self.summary.logit if self.summary else None
            pooled |= {name: getattr(details, name, None) for name in ("tau2", "i2", "q", "q_p")}
            pooled |= {
                "k": details.k if details else 1,
                "prediction": self.summary and self.summary.prediction,
            }
        together = auroc(self.together) if self.together else None
        return {
            "signature": self.signature.name,
            "verdict": self.sentence,
            "cohorts": [_part_dict(part, cutoffs) for part in self.parts],
            "pooled": pooled,
            "together": together and {"n": together.n, "auc": together.auc, "ci": together.ci},
            "comparisons": [
                {"cohort": judgement.scores.cohort.name, **one.to_dict()}
                | {"caution": judgement.cautions.get(one.comparator.name)}
                for judgement in self.judgements
                for one in judgement.comparisons
            ],
            "notes": self.notes,
        }


def _part_dict(part: Part, cutoffs: Cutoffs | None) -> dict[str, Any]:
    result: dict[str, Any] = {"name": part.name, "n": part.scores.n, "events": part.scores.events}
    result |= {"auc": part.auroc and part.auroc.auc, "ci": part.auroc and part.auroc.ci}
    result |= {"basis": part.scores.basis, "overlap": part.training, "note": part.remark}
    if cutoffs:
        rates = (rate.value for rate in part.rates(cutoffs))
        result |= zip(("rule_out_sensitivity", "rule_in_specificity"), rates, strict=True)
    return result


def validate(
    signature: Signature,
    *cohorts: Cohort,
    options: ScoringOptions | None = None,
    reference: Cohort | None = None,
    by_study: bool = True,
) -> Validation:
    """Apply a signature unchanged to each cohort and judge it. See `summarise_validation`."""
    scorings = [apply_signature(signature, cohort, options, reference=reference) for cohort in cohorts]
    return summarise_validation(scorings, by_study=by_study)


def summarise_validation(scorings: Sequence[Scoring], *, by_study: bool = True) -> Validation:
    """Judge one signature's scorings, with each patient counted once.

    Healthy controls, training patients and those recognised from an earlier cohort are left out. The summary
    is only as meaningful as the cohorts' outcomes are alike.
    """
    if not scorings:
        raise UserError("Give at least one cohort to validate on.")
    parts: list[Part] = []
    wholes: list[Scores] = []
    notes: list[str] = []
    for place, scoring in enumerate(scorings):
        cohort = scoring.cohort
        if not cohort.n:
            raise UserError(f"{cohort.name} has no patient with a known outcome, so it can't validate.")
        repeated = _seen_earlier(scoring, scorings[:place]) & ~scoring.training
        wholes.append(scoring.external.within(~repeated))
        studies = dict.fromkeys(cohort.studies[cohort.counted]) if cohort.studies is not None else {}
        groups = {cohort.name: cohort.counted}
        if by_study and len(studies) > 1:
            prefix = f"{cohort.name}: " * any(part.name in studies for part in parts)
            groups = {prefix + study: cohort.counted & (cohort.studies == study) for study in studies}
        for name, rows in groups.items():
            training = rows & scoring.training
            scores = (scoring.scores if training.sum() == rows.sum() else wholes[-1]).within(rows)
            unscored = rows & ~training & ~repeated & np.isnan(scoring.total)
            counts = (int(left.sum()) for left in (training, rows & repeated, unscored))
            parts.append(Part(name, scores.but(name=name), *counts))
        notes += [*scoring.notes, *scoring.outcome_notes]
        if filled := int((wholes[-1].used & scoring.missing.any(axis=1)).sum()):
            notes.append(f"In {cohort.name}, missing cells were filled for {filled:,} of the patients.")
    aurocs = [part.auroc for part in parts if part.external and part.auroc]
    summary = pool_aurocs(aurocs) if len(aurocs) > 1 else None
    return Validation(
        scorings[0].signature,
        tuple(parts),
        tuple(wholes),
        tuple(dict.fromkeys(notes)),
        summary,
        by_study,
        tuple(scoring.options for scoring in scorings),
        tuple(scoring.reference for scoring in scorings),
    )


def _seen_earlier(scoring: Scoring, earlier: Sequence[Scoring]) -> Mask:
    cohort, seen = scoring.cohort, np.zeros(len(scoring.total), dtype=bool)
    for other in earlier:
        if other.cohort.table_hash == cohort.table_hash:
            return ~seen
        names = dict(zip(other.readings.columns.values(), scoring.readings.columns.values(), strict=True))
        if all(name in other.cohort.table for name in names):
            seen |= training_rows(fingerprint(other.cohort, list(names)), cohort, columns=names)
    return seen
