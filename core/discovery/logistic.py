"""Penalised linear models on the compiled solver, with glmnet's conventions (Friedman et al. 2010)."""

from dataclasses import dataclass

import numpy as np

from markerscope.core.arrays import Floats, Ints, Mask
from markerscope.core.discovery.kernels.linear import design, dots, in_own_units, predict
from markerscope.core.discovery.kernels.solver import solve_path

TOLERANCE = 2e-4
"""A fit ends when no standardised coefficient moves this far; what remains is a fraction of it."""


@dataclass(frozen=True)
class LinearModels:
    """Several linear models on the same markers, in the markers' own units."""

    columns: Ints
    intercepts: Floats
    coefficients: Floats
    """Models by `columns`."""

    def predict(self, markers: Floats, rows: Ints) -> Floats:
        """Scores (models by `rows`) from `markers` (markers by patients)."""
        return predict(markers, rows, self.columns, self.intercepts, self.coefficients)

    def __getitem__(self, models: slice) -> "LinearModels":
        return LinearModels(self.columns, self.intercepts[models], self.coefficients[models])

    def dense(self, marker_count: int) -> Floats:
        coefficients = np.zeros((len(self.intercepts), marker_count))
        coefficients[:, self.columns] = self.coefficients
        return coefficients


class Design:
    """Some patients of `markers` (markers by patients), standardised for fitting."""

    def __init__(self, markers: Floats, event: Mask, rows: Ints | None = None) -> None:
        rows = np.arange(len(event)) if rows is None else rows
        self.z, self.means, self.inverse_sds = design(markers, rows)
        self.n, self.p = len(rows), len(markers)
        self.y = np.zeros(self.z.shape[1])
        self.y[: self.n] = event[rows]

    @property
    def prevalence(self) -> float:
        return float(self.y.sum()) / self.n

    def weights(self, *, balanced: bool = False) -> Floats:
        """They sum to one. Balanced weights give each outcome half."""
        weights = self.z[-1] / self.n
        return weights * 0.5 / np.where(self.y, self.prevalence, 1 - self.prevalence) if balanced else weights

    def covariances(self) -> Floats:
        """Of each standardised marker with the outcome: proportional to Pearson's correlation."""
        out = np.empty(self.p)
        dots(self.z, np.arange(self.p), self.p, self.weights() * (self.y - self.prevalence), len(self.y), out)
        return out

    def penalties(self, alpha: float, count: int = 100) -> Floats:
        """glmnet's default sequence, from the smallest penalty that keeps every marker out."""
        largest = max(np.abs(self.covariances()).max(), 1e-12) / max(alpha, 1e-3)
        return largest * (1e-2 if self.n < self.p else 1e-4) ** (np.arange(count) / (count - 1))

    def fit(
        self,
        penalties: Floats,
        *,
        alpha: float,
        hinge: bool = False,
        balanced: bool = False,
        most: int | None = None,
        tolerance: float = TOLERANCE,
    ) -> LinearModels:
        """A model for each penalty, falling. The path ends early once `most` markers are in."""
        most = most or (self.p + 1 if alpha == 0 else most_active(self.n, self.p))
        weights = self.weights(balanced=balanced)
        used, path = solve_path(self.z, self.y, weights, penalties, float(alpha), hinge, tolerance, most)
        return self.in_own_units(used[1:], path)

    def in_own_units(self, columns: Ints, path: Floats) -> LinearModels:
        """Each row of `path` has an intercept, then a standardised weight for each of `columns`."""
        return LinearModels(columns, *in_own_units(columns, path, self.means, self.inverse_sds))


def most_active(patients: int, markers: int) -> int:
    """Where a path with a lasso penalty is cut short: far past any model that would be chosen."""
    return min(markers + 1, 2 * patients + 64)


def by_marker(x: Floats) -> Floats:
    """Patients by markers, turned to the layout that the kernels read."""
    return np.require(x.T, np.float64, ["C", "W"])


def fit_logistic(x: Floats, event: Mask, *, penalty: float = 0.0) -> tuple[float, Floats]:
    """Intercept and coefficients for `x` (patients by markers), with an optional ridge penalty.

    Under perfect separation they are finite but arbitrarily large: only the scores' order means anything.
    """
    models = Design(by_marker(x), event).fit(np.array([float(penalty)]), alpha=0, tolerance=1e-8)
    return float(models.intercepts[0]), models.dense(x.shape[1])[0]
