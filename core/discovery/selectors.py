"""Ways to choose a few markers from a prepared matrix."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from markerscope.core.arrays import Floats, Ints, Mask
from markerscope.core.discovery.folds import Labels, assign_folds
from markerscope.core.discovery.glmnet import log_loss
from markerscope.core.discovery.logistic import Design, by_marker
from markerscope.core.discovery.refits import refit_scores
from markerscope.core.discovery.results.stability import kept_by
from markerscope.core.discovery.subsampling import Subsampling, choose_once, tally
from markerscope.core.estimator import Estimator
from markerscope.core.progress import Tick, idle
from markerscope.core.recipe import Recipe, StabilityRule


@dataclass(eq=False)
class MarkerSelector(Estimator):
    """Subclasses write `choose`. After `fit`, `selected_` holds the chosen columns, best first."""

    size: int = 6

    def choose(self, markers: Floats, labels: Labels, rows: Ints, tick: Tick) -> Ints:
        """Choose on some `rows` of `markers` (markers by patients)."""
        raise NotImplementedError

    def choose_finally(self, markers: Floats, labels: Labels, folds: list[Ints], tick: Tick) -> Ints:
        """Choose for the final model, given the training rows of each fold of its search."""
        return self.choose(markers, labels, np.arange(len(labels.event)), tick)

    def for_search(self) -> "MarkerSelector":
        """The selector that the folds of the model search use."""
        return self

    def fit(self, X: Floats, y: Any, *, groups: Ints | None = None) -> Self:
        rows = np.arange(len(X))
        labels = Labels(np.asarray(y) == 1, rows if groups is None else groups, np.zeros_like(rows))
        self.selected_ = self.choose(by_marker(np.asarray(X)), labels, rows, idle)
        return self

    def transform(self, X: Floats) -> Floats:
        return np.asarray(X)[:, self.selected_]


def _largest(strengths: Floats, count: int) -> Ints:
    """The positions of the `count` largest, leaving out zeros; the earlier wins a tie."""
    bar = np.partition(strengths, -count)[-count] if count < len(strengths) else 0
    leaders = np.flatnonzero((strengths >= bar) & (strengths > 0))
    return leaders[np.argsort(-strengths[leaders], kind="stable")[:count]]


def _correlations(markers: Floats, event: Mask, rows: Ints) -> Floats:
    return np.abs(Design(markers, event, rows).covariances())


@dataclass(eq=False)
class CorrelationSelector(MarkerSelector):
    """The largest absolute Pearson correlations with the outcome. It can pick near-copies of one marker."""

    def choose(self, markers: Floats, labels: Labels, rows: Ints, tick: Tick) -> Ints:
        return _largest(_correlations(markers, labels.event, rows), self.size)

    def choose_finally(self, markers: Floats, labels: Labels, folds: list[Ints], tick: Tick) -> Ints:
        """By mean rank across the folds, as in the viral paper."""
        strengths = np.array([_correlations(markers, labels.event, rows) for rows in folds])
        ranks = 1 + strengths.argsort(axis=1).argsort(axis=1)
        return _largest(ranks.mean(axis=0) * strengths.any(axis=0), self.size)


@dataclass(eq=False)
class ElasticNetSelector(MarkerSelector):
    """The largest coefficients at the point of an elastic-net path where `surplus` times `size` are in."""

    alpha: float = 0.3
    surplus: int = 2

    def choose(self, markers: Floats, labels: Labels, rows: Ints, tick: Tick) -> Ints:
        design = Design(markers, labels.event, rows)
        penalties = design.penalties(self.alpha)[0] * 0.88 ** np.arange(1, 25)
        models = design.fit(penalties, alpha=self.alpha, most=self.surplus * self.size)
        strengths = np.abs(models.coefficients[-1]) / design.inverse_sds[models.columns]
        return models.columns[_largest(strengths, self.size)]


@dataclass(eq=False)
class ForwardSelector(MarkerSelector):
    """Adds, one at a time, the marker that most lowers a ridge logistic model's cross-validated log loss.

    Only the `shortlist` markers most correlated with the outcome are tried.
    """

    folds: int = 5
    shortlist: int = 100
    seed: int = 0

    def choose(self, markers: Floats, labels: Labels, rows: Ints, tick: Tick) -> Ints:
        waiting = _largest(_correlations(markers, labels.event, rows), self.shortlist)
        event = labels.event[rows]
        fold = assign_folds(event, labels.patients[rows], self.folds, np.random.default_rng(self.seed))
        training = fold != np.arange(fold.max() + 1)[:, None]
        outcomes = np.tile(event, (len(training), 1))
        ridge = 1 / training.sum(axis=1).mean()  # scikit-learn's C = 1
        chosen = waiting[:0]
        while len(chosen) < self.size and len(waiting):
            losses = []
            for marker in waiting:
                tick()
                panel = markers[np.append(chosen, marker)].take(rows, axis=1)
                scores = refit_scores(panel, outcomes, training, ridge=ridge).sum(axis=0)
                losses.append(log_loss(scores, event).sum())
            best = int(np.argmin(losses))
            chosen, waiting = np.append(chosen, waiting[best]), np.delete(waiting, best)
        return chosen


@dataclass(eq=False)
class StabilitySelector(MarkerSelector):
    """The markers that LASSO and the elastic net choose most often across subsamples."""

    subsamples: int = 100
    share: float = 0.75
    folds: int = 10
    keep: StabilityRule = "top"
    threshold: float = 0.75
    seed: int = 0

    def seeds(self) -> list[int]:
        """One for each subsample."""
        return np.random.default_rng(self.seed).integers(2**62, size=self.subsamples).tolist()

    def choose(self, markers: Floats, labels: Labels, rows: Ints, tick: Tick) -> Ints:
        setting = Subsampling(markers.take(rows, axis=1), labels[rows], self.share, self.folds)
        columns, coefficients = tally([choose_once(setting, seed, tick) for seed in self.seeds()])
        shares = (coefficients != 0).mean(axis=1)
        return columns[kept_by(self.keep, shares, size=self.size, threshold=self.threshold)]

    def for_search(self) -> "StabilitySelector":
        """The search only calibrates and tunes, so a tenth of the subsamples will do."""
        return replace(self, subsamples=max(self.subsamples // 10, 2))


@dataclass(eq=False)
class KeepAll(MarkerSelector):
    """For a fixed panel, where the candidates are the panel."""

    def choose(self, markers: Floats, labels: Labels, rows: Ints, tick: Tick) -> Ints:
        return np.arange(len(markers))


def selector_for(recipe: Recipe, seed: int) -> MarkerSelector:
    match recipe.selector:
        case "elastic-net":
            return ElasticNetSelector(recipe.size)
        case "correlation":
            return CorrelationSelector(recipe.size)
        case "forward":
            return ForwardSelector(recipe.size, seed=seed)
        case "stability":
            return stability_selector(recipe, seed)
        case "fixed":
            return KeepAll()


def stability_selector(recipe: Recipe, seed: int) -> StabilitySelector:
    return StabilitySelector(
        size=recipe.size,
        subsamples=recipe.subsamples,
        share=recipe.subsample_share,
        folds=recipe.penalty_folds,
        keep=recipe.keep,
        threshold=recipe.threshold,
        seed=seed,
    )
