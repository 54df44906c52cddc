"""Turns a fitted model into a signature."""

import numpy as np
from scipy.special import logit

from markerscope.core.cohort.cohort import Cohort
from markerscope.core.discovery.model import SignatureModel
from markerscope.core.discovery.problem import Problem
from markerscope.core.errors import UserError
from markerscope.core.evaluation.cutoffs import default_cutoffs
from markerscope.core.evaluation.roc import auroc
from markerscope.core.preprocess.harmoniser import Harmoniser
from markerscope.core.preprocess.preparation import Preparation
from markerscope.core.preprocess.skew import logged
from markerscope.core.scores import Scores
from markerscope.core.scoring.training import with_training
from markerscope.core.signature import Origin, Signature, Term

HAND_PICKED = (
    "The markers were picked by hand after looking at this cohort, so its results here are optimistic."
)


def lock(
    cohort: Cohort, problem: Problem, preparation: Preparation, fitted: SignatureModel, held_out: Scores
) -> Signature:
    """The final model, with cut-offs set on the held-out risks."""
    recipe, prevalence, picked = problem.recipe, problem.prevalence, held_out.basis == "apparent"
    coefficients = fitted.model_.dense(len(problem.names))[0]
    columns = fitted.selected_[coefficients[fitted.selected_] != 0]
    if not len(columns):
        raise UserError(
            "No marker is stable: none passed the selection on the whole cohort, so there is no signature. "
            "To see how the best few would do, lower the threshold or keep the top markers."
        )
    offsets = preparation.log_offsets_[columns]
    terms = tuple(
        Term(
            name=problem.names[column],
            coefficient=coefficients[column],
            log_offset=None if np.isnan(offset) else offset,
            fill=fill,
            center=preparation.center_[column],
            scale=preparation.scale_[column],
        )
        for column, offset, fill in zip(columns, offsets, preparation.fills(columns), strict=True)
    )
    if problem.harmonise == "none":
        # The training level and spread still travel, so that the signature can move to another platform.
        values = logged(problem.values[columns].T, offsets)
        harmoniser = Harmoniser("none").fit(values, controls=np.arange(len(values)) >= len(problem.rows))
        harmonisation = harmoniser.freeze(np.arange(len(columns)))
    else:
        harmonisation = preparation.harmoniser_.freeze(columns)
    estimate = auroc(held_out)
    origin = Origin(
        kind="discovered",
        note=HAND_PICKED if picked else "",
        hand_picked=picked,
        cohort=cohort.name,
        simulated=cohort.simulated,
        outcome=cohort.outcome_names[1],
        n=held_out.n,
        events=held_out.events,
        auc=estimate.auc,
        ci=estimate.ci,
        recipe=recipe.but(cohort=None),
    )
    signature = Signature(
        name=f"{len(terms)}-marker signature from {cohort.name}",
        terms=terms,
        intercept=float(fitted.model_.intercepts[0] + logit(prevalence)),
        prevalence=prevalence,
        normalisation=problem.normalisation,
        harmonisation=harmonisation,
        cutoffs=default_cutoffs(held_out),
        origin=origin,
    )
    return with_training(signature, cohort)
