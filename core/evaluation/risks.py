"""Turning scores into risks without judging a model on the patients it was fitted to."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import expit, logit, ndtri

from markerscope.core.arrays import Floats, Ints, Mask
from markerscope.core.discovery.folds import assign_folds
from markerscope.core.errors import UserError, listed
from markerscope.core.evaluation.uncertainty import studies_of
from markerscope.core.preprocess.skew import log_offset
from markerscope.core.progress import Progress, silent
from markerscope.core.scores import Basis, Scores

_FOLDS, _REPEATS, _FEWEST, _SMALLEST_STUDY = 5, 10, 3, 10
_RIDGE = 0.1
"""A weak prior on each standardised weight, which keeps risks off 0 and 1 when the classes separate."""


def versions(scores: Scores) -> Floats:
    """The values of the used rows in each repeat of cross-validation: one row for other scores."""
    return (scores.values[None] if scores.repeats is None else scores.repeats)[:, scores.used]


def linearised(scores: Scores) -> Floats:
    """Repeats by used rows, oriented and on the scale for a regression: logit for risks, log when skewed."""
    values = versions(scores)
    if scores.is_risk:
        return scores.sign * logit(np.clip(values, 1e-9, 1 - 1e-9))
    offset = log_offset(values.ravel())
    return scores.sign * (values if offset is None else np.log(values + offset))


def cross_fit(
    parts: Sequence[Scores], *, by_study: bool = False, seed: int = 0, progress: Progress = silent
) -> Scores:
    """Held-out risks from a logistic model of one or more scores, for the patients who have them all.

    Folds keep patients whole, and studies too where that leaves both outcomes to train on. They depend only
    on the patients and the seed, so two models of the same patients share them. With `by_study`, each input
    is ranked within each study, so that none gains from another's units differing between them.
    """
    from markerscope.core.discovery.logistic import fit_logistic  # loads numba

    used = np.logical_and.reduce([part.used for part in parts])
    parts = [part.within(used) for part in parts]
    first, names = parts[0], [part.name for part in parts]
    if min(first.events, first.n - first.events) < _FEWEST:
        raise UserError(
            f"Too few patients to fit a risk to {listed(names)}: {first.events} of {first.n} had the event. "
            f"It needs at least {_FEWEST} with the event and {_FEWEST} without."
        )
    event, inputs = first.observed()[1], [linearised(part) for part in parts]
    if by_study and (studies := studies_of(first)) is not None:
        inputs = [_normal_scores(rows, studies) for rows in inputs]
    groups, rng = _groups(first, event), np.random.default_rng(seed)
    risks = np.full((_REPEATS, len(used)), np.nan)
    for repeat, row in enumerate(risks):
        progress(repeat / _REPEATS, "")
        X = np.column_stack([rows[repeat % len(rows)] for rows in inputs])
        folds = assign_folds(event, groups, min(_FOLDS, groups.max() + 1), rng)
        predicted = np.empty(len(event))
        for held in (folds == fold for fold in np.unique(folds)):
            intercept, weights = fit_logistic(X[~held], event[~held], penalty=_RIDGE / (~held).sum())
            # Not a matrix product, which can break ties between identical rows.
            predicted[held] = expit(intercept + (X[held] * weights).sum(axis=1))
        row[used] = predicted
    loss = ((risks[:, used] - event) ** 2).mean(axis=1)
    typical = risks[np.argsort(loss)[_REPEATS // 2]]
    basis: Basis = "apparent" if any(part.basis == "apparent" for part in parts) else "held-out"
    return Scores(
        " + ".join(names), first.cohort, typical, basis, prevalence=float(event.mean()), repeats=risks
    )


def as_risk(scores: Scores, *, seed: int = 0, progress: Progress = silent) -> Scores:
    """Risks as they are, and a bare score as cross-fitted risks."""
    return scores if scores.is_risk else cross_fit([scores], seed=seed, progress=progress)


def risk_repeats(scores: Scores) -> tuple[Floats, Mask]:
    """Repeats by used rows, and the outcomes. Refuses a bare score."""
    if not scores.is_risk:
        raise UserError(f"{scores.name} is a bare score, where risks are needed. Fit them with as_risk.")
    event = scores.observed()[1]
    return versions(scores), event


def _normal_scores(rows: Floats, studies: Ints) -> Floats:
    """Each value's rank in its study, on a normal scale. Small studies are taken together."""
    by = np.where(np.bincount(studies)[studies] < _SMALLEST_STUDY, -1, studies)
    grouped = pd.DataFrame(rows.T).groupby(by)
    return ndtri((grouped.rank() - 0.5) / grouped.transform("count")).to_numpy().T


def _groups(scores: Scores, event: Mask) -> Ints:
    cohort = scores.cohort
    patients = np.unique(cohort.patients[scores.used], return_inverse=True)[1]
    if cohort.studies is None:
        return patients
    studies = np.unique(cohort.studies[scores.used], return_inverse=True)[1]
    enough = all(len(np.unique(studies[side])) >= _FEWEST for side in (event, ~event))
    nested = len(np.unique(np.c_[patients, studies], axis=0)) == patients.max() + 1
    return studies if enough and nested else patients
