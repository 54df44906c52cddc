"""Stability selection as the trauma paper does it: LASSO and the elastic net on many subsamples."""

from dataclasses import dataclass

import numpy as np

from markerscope.core.arrays import Floats, Ints
from markerscope.core.discovery.folds import Labels, assign_folds, subsample
from markerscope.core.discovery.glmnet import cross_validate_penalty
from markerscope.core.progress import Tick
from markerscope.core.recipe import StabilityRule

METHODS = {"lasso": 1.0, "elastic_net": 0.5}

Chosen = list[tuple[Ints, Floats]]
"""For each method, the markers that it kept and their coefficients."""


@dataclass(frozen=True)
class Subsampling:
    markers: Floats
    """Prepared, markers by patients."""
    labels: Labels
    share: float
    folds: int


def choose_once(setting: Subsampling, seed: int, tick: Tick) -> Chosen:
    """On one stratified subsample, each method at the penalty with the fewest misclassified in CV."""
    rng, labels = np.random.default_rng(seed), setting.labels
    rows = subsample(labels.event, labels.patients, setting.share, rng)
    # Unstratified, like cv.glmnet's.
    folds = assign_folds(np.zeros(len(rows), dtype=bool), labels.patients[rows], setting.folds, rng)
    alphas = tuple(METHODS.values())
    chosen = []
    for curve in cross_validate_penalty(
        setting.markers, labels.event, rows, folds, alphas=alphas, measure="class", tick=tick
    ):
        coefficients = curve.models.coefficients[curve.best]
        chosen.append((curve.models.columns[coefficients != 0], coefficients[coefficients != 0]))
    return chosen


def tally(subsamples: list[Chosen]) -> tuple[Ints, Floats]:
    """The markers ever chosen, most often first, and their coefficients (methods by subsamples by markers)."""
    columns = np.unique(np.concatenate([kept for chosen in subsamples for kept, _ in chosen]))
    coefficients = np.zeros((len(METHODS), len(subsamples), len(columns)))
    for index, chosen in enumerate(subsamples):
        for method, (kept, values) in enumerate(chosen):
            coefficients[method, index, np.searchsorted(columns, kept)] = values
    order = np.lexsort((-np.abs(coefficients).sum(axis=(0, 1)), -(coefficients != 0).sum(axis=(0, 1))))
    return columns[order], coefficients[:, :, order]


def kept_by(rule: StabilityRule, shares: Floats, *, size: int, threshold: float) -> Ints:
    """Which of the tallied markers a rule keeps, from the `shares` (methods by markers) that chose them."""
    if rule == "top" or not shares.size:
        return np.arange(min(size, shares.shape[1]))
    if rule == "threshold":
        return np.flatnonzero((shares > threshold).all(axis=0))
    bars = [np.quantile(row[row > 0], 0.75) if row.any() else 1 for row in shares]
    return np.flatnonzero((shares.T >= bars).any(axis=1))
