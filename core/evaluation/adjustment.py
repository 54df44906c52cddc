"""Is a score independent of age, sex and other covariates? Adjusted odds ratios."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from markerscope.core.arrays import Floats, Mask
from markerscope.core.errors import UserError, listed
from markerscope.core.evaluation.covariates import Covariate, Strata, completed, encode
from markerscope.core.evaluation.proportions import Estimate, p_text
from markerscope.core.evaluation.regression import fit, pool, profile
from markerscope.core.evaluation.risks import linearised
from markerscope.core.progress import Progress, portion, silent
from markerscope.core.scores import Scores

_EVENTS_A_TERM = 5
_SMALL_STUDIES = 20
"""Under this mean size, an intercept for each study inflates ordinary odds ratios."""


@dataclass(frozen=True)
class OddsRatio:
    label: str
    estimate: Estimate
    p: float


@dataclass(frozen=True)
class Adjustment:
    scores: Scores
    covariates: tuple[str, ...]
    unadjusted: OddsRatio
    ratios: tuple[OddsRatio, ...]
    """From one model. The score's is first."""
    imputations: int
    separated: bool
    notes: tuple[str, ...]

    @property
    def independent(self) -> bool:
        return self.ratios[0].estimate.low > 1

    @property
    def sentence(self) -> str:
        verb = "predicts" if self.independent else "does not clearly predict"
        allowing = f" after allowing for {listed(self.covariates, 4)}" if self.covariates else ""
        return (
            f"{self.scores.name} {verb} the outcome{allowing}: odds ratio "
            f"{self.ratios[0].estimate.text(',.2f')} for each standard deviation worse."
            + " This is optimistic, as the score was built on these patients."
            * (self.scores.basis == "apparent")
        )

    def table(self) -> pd.DataFrame:
        return pd.DataFrame(
            {"Term": one.label, "Odds ratio (95% interval)": one.estimate.text(",.2f"), "p": p_text(one.p)}
            for one in (self.unadjusted, *self.ratios)
        )

    def to_dict(self) -> dict[str, Any]:
        terms = [
            {"name": one.label, "odds_ratio": one.estimate.value, "ci": one.estimate[1:], "p": one.p}
            for one in self.ratios
        ]
        return {
            "terms": terms,
            "imputations": self.imputations,
            "separated": self.separated,
            "notes": self.notes,
        }


def adjust(
    scores: Scores,
    covariates: Sequence[str] | None = None,
    *,
    by_study: bool = True,
    imputations: int = 20,
    seed: int = 0,
    progress: Progress = silent,
) -> Adjustment:
    """Odds ratios from one logistic model of the score and the covariates (by default, the cohort's).

    Missing covariates are imputed and pooled by Rubin's rules, which assumes that they are missing at
    random; so are the repeats of a held-out score. Under separation the fit is Firth's.

    Each study has its own intercept, unless `by_study` is off and the covariates don't name the study.
    """
    cohort, study = scores.cohort, scores.cohort.roles.study
    names = list(dict.fromkeys(cohort.roles.covariates if covariates is None else covariates))
    strata = Strata.of(scores, wanted=by_study or study in names)
    scores, names = strata.scores, [name for name in names if name != study]
    event = scores.observed()[1]
    versions = linearised(scores)
    if not versions.std(axis=1).all():
        raise UserError(f"{scores.name} is the same for every patient, so it has no odds ratio.")
    versions = (versions - versions.mean(axis=1, keepdims=True)) / versions.std(axis=1, ddof=1, keepdims=True)
    alone = [np.c_[np.ones(scores.n), version] for version in versions]
    encoded = [encode(cohort, name, scores.used) for name in names]
    kept = _informative(np.c_[alone[0], strata.dummies], encoded)
    labels = [f"{scores.name}, per SD", *(label for one in kept for label in one.labels)]
    if len(labels) > scores.n / 2:
        raise UserError(
            f"{scores.n} patients are too few for {len(labels)} terms. Allow for fewer covariates."
        )

    gaps = [one for one in kept if one.missing]
    count = imputations if gaps else len(alone)
    designs, rng = [], np.random.default_rng(seed)
    for index in range(count):
        progress(0.6 * index / count, "Filling in missing values" if gaps else "")
        known = alone[index % len(alone)]
        filled = completed(kept, np.c_[known[:, 1], event, strata.dummies], rng)
        designs.append(np.column_stack([known, *filled, strata.dummies]))
    small = strata.count > 1 and scores.n < _SMALL_STUDIES * strata.count
    ratios, separated = _odds_ratios(designs, event, labels, portion(progress, 0.6, 0.95), firth=small)
    unadjusted = _odds_ratios(alone, event, [f"{labels[0]}, unadjusted"], portion(progress, 0.95, 1))[0][0]

    notes = [*strata.notes]
    if small:
        notes.append("The studies are small, so the fit is Firth's, which keeps them from inflating ratios.")
    if dropped := [one.name for one in encoded if one not in kept]:
        notes.append(f"Left out as constant, or as repeating other terms: {listed(dropped)}.")
    if gaps:
        missing = listed(f"{one.missing:,} of {one.name}" for one in gaps)
        notes.append(f"Missing values ({missing}) were imputed {count} times and pooled by Rubin's rules.")
    if separated:
        whole = [Covariate(scores.name, (), versions[0][:, None]), *kept]
        culprits = listed(name for one in whole for name in one.separating(event)) or "the terms together"
        notes.append(
            f"Separation: the outcome is perfectly predicted, for some or all patients, by {culprits}. "
            "Ordinary odds ratios would be infinite, so these are Firth's, with profile intervals."
        )
    if (fewer := min(scores.events, scores.n - scores.events)) < _EVENTS_A_TERM * len(labels):
        notes.append(
            f"The rarer outcome has {fewer} patients for {len(labels)} terms, so expect unstable ratios."
        )
    used = (*strata.names, *(one.name for one in kept))
    return Adjustment(scores, used, unadjusted, ratios, count if gaps else 0, separated, tuple(notes))


def _informative(design: Floats, covariates: list[Covariate]) -> list[Covariate]:
    """Those that vary in ways that the score and the earlier ones don't."""
    kept = []
    for one in covariates:
        wider = np.c_[design, one.values]
        complete = wider[~np.isnan(wider).any(axis=1)]
        judged = complete if len(complete) > 5 * wider.shape[1] else np.nan_to_num(wider)
        earlier, own = np.hsplit(judged, [design.shape[1]])
        before, after = (np.linalg.matrix_rank(part, rtol=1e-6) for part in (earlier, judged))
        if one.labels and after - before == (np.ptp(own, axis=0) > 0).sum():
            design = wider
            kept.append(one)
    return kept


def _odds_ratios(
    designs: list[Floats], event: Mask, labels: list[str], progress: Progress, *, firth: bool = False
) -> tuple[tuple[OddsRatio, ...], bool]:
    fits = [fit(X, event) for X in designs]
    separated = not all(one.converged for one in fits)
    if separated or firth:
        fits = [fit(X, event, firth=True) for X in designs]
        if not all(one.converged for one in fits):
            raise UserError(f"No odds ratios can be fitted for {listed(labels)}. Allow for fewer covariates.")
    pooled, ratios = pool(fits, len(event)), []
    for term, label in enumerate(labels, start=1):
        progress(term / len(labels), "")
        wald = pooled.low[term], pooled.high[term], pooled.p[term]
        low, high, p = profile(designs, event, fits, term) if separated else wald
        with np.errstate(over="ignore"):  # a limit beyond 1e308 is as good as infinite
            ratios.append(
                OddsRatio(label, Estimate(*np.exp([pooled.estimate[term], low, high]).tolist()), float(p))
            )
    return tuple(ratios), separated
