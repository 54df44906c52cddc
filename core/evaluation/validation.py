"""A locked signature on other cohorts: each study, all patients together, and a random-effects summary."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd

from markerscope.core.cohort.cohort import Cohort
from markerscope.core.cohort.roles import Roles
from markerscope.core.errors import listed
from markerscope.core.evaluation.pooling import PREDICTING, PooledAuroc
from markerscope.core.evaluation.proportions import Estimate
from markerscope.core.evaluation.roc import auroc
from markerscope.core.evaluation.shared_patients import unlike_the_rest
from markerscope.core.evaluation.small_samples import FEW, with_safe_interval
from markerscope.core.evaluation.validation_part import Part
from markerscope.core.evaluation.verdict import Judgement, judge
from markerscope.core.scores import Scores
from markerscope.core.scoring import ScoringOptions
from markerscope.core.signature import Signature

_HETEROGENEOUS = 0.5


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
    trained_on: Cohort | None = None
    """With `options` and `references`, how each of `cohorts` was scored."""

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
        name = self.signature.name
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
            + self._against_training
            + self.other_event
            + self._few
            + " It differs widely between studies." * self._heterogeneous
            + self._against_the_usual
        )

    @property
    def _against_training(self) -> str:
        origin = self.signature.origin
        if origin.auc is None:
            return "."
        if origin.hand_picked:
            return f", against an optimistic {origin.auc:.2f} in training, where it was picked by hand."
        return f", against {origin.auc:.2f} on held-out training patients."

    @property
    def other_event(self) -> str:
        """A sentence if some cohort's event is not named as the signature's is; otherwise empty."""
        trained = self.signature.origin.outcome
        events = dict.fromkeys(scores.cohort.outcome_names[1] for scores in self.cohorts if scores.n)
        if not trained or list(events) == [trained]:
            return ""
        return f" It was made for “{trained}”, and is judged on {listed((f'“{one}”' for one in events), 3)}."

    @property
    def _few(self) -> str:
        """A caution when the headline rests on few patients of either outcome."""
        judged = [part.auroc for part in self.parts if part.external and part.auroc]
        events = sum(each.events for each in judged)
        count, kind = min((events, "with"), (sum(each.n for each in judged) - events, "without"))
        return f" With only {count} {kind} the event, that is too few to rely on." * (0 < count < FEW)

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
        if self.headline is None or not self.headline[1][0] > 0.5 or self._few:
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
        pooled, prediction = self.summary.logit, self.summary.prediction
        further = (
            f"A further study should have a true AUROC of {prediction[0]:.2f} to {prediction[1]:.2f}."
            if prediction
            else f"These are rough: predicting a further study's AUROC takes {PREDICTING} studies, each with "
            f"{FEW} patients of each outcome."
        )
        return (
            f"Between studies: I² {pooled.i2:.0%}, τ² {pooled.tau2:.3f} on the logit scale, Cochran's Q p = "
            f"{pooled.q_p:.2g}. {further}"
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
        together = with_safe_interval(auroc(self.together)) if self.together else None
        return {
            "signature": self.signature.name,
            "verdict": self.sentence,
            "cohorts": [part.to_dict(cutoffs) for part in self.parts],
            "pooled": pooled,
            "together": together and {"n": together.n, "auc": together.auc, "ci": together.ci},
            "comparisons": [
                {"cohort": judgement.scores.cohort.name, **one.to_dict()}
                | {"caution": judgement.cautions.get(one.comparator.name)}
                for judgement in self.judgements
                for one in judgement.comparisons
            ],
            "caution": self._few.strip() or None,
            "notes": self.notes,
        }
