"""Everything that learns from outcomes, as one estimator: selection, tuning and calibration."""

from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from scipy.special import expit, logit

from markerscope.core.arrays import Floats, Ints, Mask
from markerscope.core.discovery.families import sweeps
from markerscope.core.discovery.folds import Labels
from markerscope.core.discovery.glmnet import log_loss
from markerscope.core.discovery.logistic import Design, LinearModels, by_marker, fit_logistic
from markerscope.core.discovery.ranking import row_aucs
from markerscope.core.discovery.results.search import FAMILY_WORDS
from markerscope.core.discovery.search import operating_points, pooled_predictions, summarise
from markerscope.core.discovery.selectors import selector_for
from markerscope.core.estimator import Estimator
from markerscope.core.progress import Tick, idle
from markerscope.core.recipe import Recipe, Scheme

_LEAST_SPREAD = 0.15
"""The SD of log odds below which calibration doesn't shrink, so a score is never flattened or flipped."""


@dataclass(eq=False)
class SignatureModel(Estimator):
    """Selects markers, searches the recipe's models by cross-validation, and refits the best on all rows.

    It takes prepared values. After fitting, `model_` gives the evidence for the event: log odds less those
    of the training prevalence. With `describe`, `search_` keeps every configuration's result.
    """

    recipe: Recipe = field(default_factory=Recipe)
    scheme: Scheme = "random"
    seed: int = 0
    describe: bool = False

    def learn(self, markers: Floats, labels: Labels, tick: Tick = idle) -> Self:
        """Fit on `markers` (markers by patients)."""
        recipe, event, rng = self.recipe, labels.event, np.random.default_rng(self.seed)
        folds = labels.split(self.scheme, recipe.folds, rng)
        if self.scheme != "random" and not labels.trainable(folds, 2):
            folds = labels.split("random", recipe.folds, rng)
        self.prevalence_ = float(event.mean())
        selector, grid = selector_for(recipe, self.seed), sweeps(recipe, self.prevalence_)

        best, tried, points = -np.inf, 0, []
        searched = pooled_predictions(markers, labels, folds, selector.for_search(), grid, tick)
        for sweep, evidence in zip(grid, searched, strict=True):
            if recipe.rank_by == "auroc":
                merits = row_aucs(evidence, event)
            else:
                merits = -log_loss(evidence + logit(self.prevalence_), event).mean(axis=1)
            if merits.max() > best:
                index = int(merits.argmax())
                best, winner, place, held_out = merits[index], sweep, tried + index, evidence[index]
            tried += len(merits)
            points += [operating_points(evidence, labels)] if self.describe else []
        self.search_ = summarise(grid, points, place) if self.describe else None
        self.description_ = f"{FAMILY_WORDS[winner.family]}, {winner.describe(index)}"

        training = [np.flatnonzero(folds != fold) for fold in range(folds.max() + 1)]
        self.selected_ = selector.choose_finally(markers, labels, training, tick)
        model = winner.fit(Design(markers[self.selected_], event))[index : index + 1]
        # A ridge penalty tuned on held-out deviance has already calibrated the model.
        tuned = recipe.rank_by == "deviance" and winner.family == "logistic" and not recipe.vary_penalty
        shift, slope = (0.0, 1.0) if tuned and recipe.configurations >= 10 else _calibration(held_out, event)
        self.model_ = LinearModels(
            self.selected_[model.columns], shift + slope * model.intercepts, slope * model.coefficients
        )
        return self

    def evidence(self, markers: Floats) -> Floats:
        """For `markers` (markers by patients)."""
        return self.model_.predict(markers, np.arange(markers.shape[1]))[0]

    def fit(self, X: Floats, y: Any, *, groups: Ints | None = None, studies: Ints | None = None) -> Self:
        rows, self.classes_ = np.arange(len(X)), np.array([0, 1])
        labels = Labels(
            np.asarray(y) == 1, rows if groups is None else groups, rows * 0 if studies is None else studies
        )
        return self.learn(by_marker(np.asarray(X)), labels)

    def decision_function(self, X: Floats) -> Floats:
        return self.evidence(by_marker(np.asarray(X))) + logit(self.prevalence_)

    def predict_proba(self, X: Floats) -> Floats:
        return expit(np.outer(self.decision_function(X), [-1, 1]))

    def predict(self, X: Floats) -> Ints:
        return (self.decision_function(X) > 0).astype(np.int64)

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags

        tags = super().__sklearn_tags__()
        tags.estimator_type, tags.classifier_tags = "classifier", ClassifierTags(multi_class=False)
        return tags


def _calibration(held_out: Floats, event: Mask) -> tuple[float, float]:
    """The shift and slope that turn a model's output into calibrated evidence (Platt scaling)."""
    spread = float(held_out.std())
    if spread < 1e-9:
        return -float(held_out.mean()), 1.0
    intercept, [slope] = fit_logistic(held_out[:, None], event, penalty=0.25 / len(event))
    if slope * spread < _LEAST_SPREAD:
        slope = _LEAST_SPREAD / spread
        return -slope * float(held_out.mean()), slope
    return intercept - logit(event.mean()), float(slope)
