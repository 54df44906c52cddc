"""Stability selection as the trauma paper does it: LASSO and the elastic net on many subsamples."""

from dataclasses import dataclass

import numpy as np

from markerscope.core.arrays import Floats, Ints
from markerscope.core.discovery.folds import Labels, assign_folds, subsample
from markerscope.core.discovery.glmnet import cross_validate_penalty
from markerscope.core.progress import Tick

ALPHAS = (1.0, 0.5)
"""LASSO, then the elastic net."""

Chosen = list[tuple[Ints, Floats]]
"""For each method, the markers that it kept and their coefficients."""


@dataclass(frozen=True)
class Subsampling:
    markers: Floats
    """Prepared, markers by patients."""
    labels: Labels
    share: float
    folds: int

    def draw(self, seed: int) -> tuple[Ints, Ints]:
        """A stratified subsample's rows, and their folds, which are unstratified like cv.glmnet's."""
        rng, labels = np.random.default_rng(seed), self.labels
        rows = subsample(labels.event, labels.patients, self.share, rng)
        return rows, assign_folds(np.zeros(len(rows), dtype=bool), labels.patients[rows], self.folds, rng)


def choose_once(setting: Subsampling, seed: int, tick: Tick) -> Chosen:
    """On one stratified subsample, each method at the penalty with the fewest misclassified in CV."""
    chosen = []
    for curve in cross_validate_penalty(
        setting.markers, setting.labels.event, *setting.draw(seed), alphas=ALPHAS, measure="class", tick=tick
    ):
        coefficients = curve.models.coefficients[curve.best]
        chosen.append((curve.models.columns[coefficients != 0], coefficients[coefficients != 0]))
    return chosen


def tally(subsamples: list[Chosen]) -> tuple[Ints, Floats]:
    """The markers ever chosen, commonest first, and their coefficients (methods by subsamples by markers)."""
    columns = np.unique(np.concatenate([kept for chosen in subsamples for kept, _ in chosen]))
    coefficients = np.zeros((len(ALPHAS), len(subsamples), len(columns)))
    for index, chosen in enumerate(subsamples):
        for method, (kept, values) in enumerate(chosen):
            coefficients[method, index, np.searchsorted(columns, kept)] = values
    order = np.lexsort((-np.abs(coefficients).sum(axis=(0, 1)), -(coefficients != 0).sum(axis=(0, 1))))
    return columns[order], coefficients[:, :, order]
