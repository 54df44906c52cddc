"""Does a score add to a comparator?"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtr

from markerscope.core.arrays import Floats, Mask
from markerscope.core.evaluation.comparison import Comparison, compare
from markerscope.core.evaluation.proportions import Estimate, Z, p_text
from markerscope.core.evaluation.risks import cross_fit, risk_repeats
from markerscope.core.progress import Progress, portion, silent
from markerscope.core.scores import Scores


@dataclass(frozen=True)
class Gain:
    """A change from one model to another, with a normal interval."""

    value: float
    se: float

    @classmethod
    def across(cls, values: Floats, variances: Floats) -> "Gain":
        """The mean over repeats of cross-validation, with the variance between them added."""
        between = values.var(ddof=1) if len(values) > 1 else 0
        return cls(float(values.mean()), float(np.sqrt(variances.mean() + between)))

    @property
    def estimate(self) -> Estimate:
        return Estimate(self.value, self.value - Z * self.se, self.value + Z * self.se)

    @property
    def p(self) -> float:
        return float(2 * ndtr(-abs(self.value) / self.se)) if self.se else float(self.value == 0)


def reclassification(old: Scores, new: Scores) -> dict[str, Gain]:
    """The continuous NRI, its two halves, and the IDI (Pencina et al. 2008, 2011), on shared patients.

    On risks fitted to these patients, both find gains in noise; `added_value` uses held-out risks. Across
    studies, both reward a score for telling the studies apart, so there the IDI is also given within them.
    """
    (before, event), (after, _) = risk_repeats(old.within(new.used)), risk_repeats(new.within(old.used))
    right_way = (after - before) * np.where(event, 1, -1)
    sides = right_way[:, event], right_way[:, ~event]
    moved = np.array([(np.sign(x).mean(axis=1), np.sign(x).var(axis=1) / x.shape[1]) for x in sides])
    shifted = np.array([(x.mean(axis=1), x.var(axis=1, ddof=1) / x.shape[1]) for x in sides])
    gains = {
        "nri": Gain.across(*moved.sum(axis=0)),
        "nri_events": Gain.across(*moved[0]),
        "nri_nonevents": Gain.across(*moved[1]),
        "idi": Gain.across(*shifted.sum(axis=0)),
    }
    if (studies := old.cohort.studies) is not None and len(set(studies[old.used & new.used])) > 1:
        gains["idi_within_studies"] = _within(studies[old.used & new.used], right_way, event)
    return gains


def _within(studies: np.ndarray, right_way: Floats, event: Mask) -> Gain:
    """Each study's IDI, averaged with Mantel and Haenszel's weights. It is 0 if none has both outcomes."""
    study = np.unique(studies, return_inverse=True)[1]
    rate = (np.bincount(study, event) / np.bincount(study))[study]
    weights = np.where(event, 1 - rate, rate)
    weights /= weights[event].sum() or 1
    variances = [
        right_way[:, side].var(axis=1, ddof=1) * (weights[side] ** 2).sum() for side in (event, ~event)
    ]
    return Gain.across(right_way @ weights, np.sum(variances, axis=0))


@dataclass(frozen=True)
class AddedValue:
    score: str
    comparison: Comparison
    """Held-out risks from the comparator plus the score, against those from the comparator alone."""
    gains: dict[str, Gain]

    @property
    def adds(self) -> bool:
        """By the IDI. The NRI finds too much in noise, and the test of AUROCs misses most real gains."""
        return self._deciding.low > 0 and self.comparison.difference > 0

    @property
    def _deciding(self) -> Estimate:
        return self.gains.get("idi_within_studies", self.gains["idi"]).estimate

    @property
    def sentence(self) -> str:
        both = self.comparison
        within = " within studies" * ("idi_within_studies" in self.gains)
        flattered = " These patients trained it, so this is optimistic." * (both.score.basis == "apparent")
        return (
            f"{self.score} {'adds' if self.adds else 'does not clearly add'} to {both.comparator.name}: "
            f"with it, the gap in mean risk between patients with and without the event changes by "
            f"{self._deciding.text('+.1%')}{within}, and the AUROC goes from {both.of_comparator.auc:.3f} to "
            f"{both.of_score.auc:.3f}, on {both.score.n:,} patients.{flattered}"
        )

    def table(self) -> pd.DataFrame:
        both = self.comparison
        names = {
            "nri": "Continuous NRI",
            "nri_events": "NRI, with the event",
            "nri_nonevents": "NRI, without it",
            "idi": "IDI",
            "idi_within_studies": "IDI within studies",
        }
        rows = [("AUROC", Estimate(both.difference, *both.ci), both.p)]
        rows += [(names[key], gain.estimate, gain.p) for key, gain in self.gains.items()]
        return pd.DataFrame(
            {"Measure": name, "Gain (95% interval)": gain.text("+.3f"), "p": p_text(p)}
            for name, gain, p in rows
        )

    def to_dict(self) -> dict[str, Any]:
        both = self.comparison
        gains = {
            key: {"estimate": gain.value, "ci": gain.estimate[1:], "p": gain.p}
            for key, gain in self.gains.items()
        }
        return {
            "name": both.comparator.name,
            "n": both.score.n,
            "adds": self.adds,
            "auc_alone": both.of_comparator.auc,
            "auc_together": both.of_score.auc,
            "difference": both.difference,
            "ci": both.ci,
            "p": both.p,
            **gains,
        }


def added_value(
    score: Scores, comparator: Scores | str, *, seed: int = 0, progress: Progress = silent
) -> AddedValue:
    """The comparator alone against the comparator plus the score, both held out in the same folds."""
    shared = compare(score, comparator)
    alone = cross_fit([shared.comparator], by_study=True, seed=seed, progress=portion(progress, 0, 0.5))
    both = cross_fit(
        [shared.comparator, shared.score], by_study=True, seed=seed, progress=portion(progress, 0.5, 1)
    )
    return AddedValue(score.name, compare(both, alone), reclassification(alone, both))
