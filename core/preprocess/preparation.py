"""From normalised values to a complete, standardised matrix."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from markerscope.core.arrays import Floats, Ints, Mask
from markerscope.core.estimator import Estimator
from markerscope.core.preprocess.harmoniser import Harmoniser
from markerscope.core.preprocess.skew import log_offsets, logged
from markerscope.core.recipe import Harmonisation, Imputation, Recipe

_NEIGHBOURS = 5


@dataclass(eq=False)
class Preparation(Estimator):
    """Logs skewed markers, harmonises studies, fills gaps and standardises. It never sees an outcome.

    Healthy controls among the rows only anchor the harmonising. A marker that is constant or too often
    missing comes out as zeros, so that columns keep their places; `usable_` marks the others.
    """

    log_skewed: bool = True
    harmonise: Harmonisation = "none"
    max_missing: float = 0.7
    impute: Imputation = "median"

    @classmethod
    def of(cls, recipe: Recipe, harmonise: Harmonisation) -> Self:
        return cls(recipe.log_skewed, harmonise, recipe.max_missing, recipe.impute)

    def fit(self, X: Floats, y: Any = None, **rows: Any) -> Self:
        self.fit_transform(X, **rows)
        return self

    def fit_transform(
        self, X: Floats, y: Any = None, *, studies: np.ndarray | None = None, controls: Mask | None = None
    ) -> Floats:
        patients = ~controls if controls is not None and controls.any() else slice(None)
        self.log_offsets_ = (
            log_offsets(X[patients], across_platforms=self.harmonise != "none")
            if self.log_skewed
            else np.full(X.shape[1], np.nan)
        )
        X = logged(X, self.log_offsets_)
        self.harmoniser_ = Harmoniser(self.harmonise)
        if self.harmonise != "none":
            X = self.harmoniser_.fit_transform(X, studies=studies, controls=controls)
        training = X[patients]
        missing = np.isnan(training).mean(axis=0)
        kept = missing <= self.max_missing
        self._training = training
        self._fills = np.where(kept, np.nan, 0.0)
        filled = self._filled(training)
        self.center_ = filled.mean(axis=0)
        filled -= self.center_
        spread = np.sqrt(np.einsum("ij,ij->j", filled, filled) / max(len(filled) - 1, 1))
        self.usable_ = kept & (spread > 1e-12 * np.abs(self.center_))
        self.scale_ = np.where(self.usable_, spread, 1.0)
        if self.impute == "neighbours" or len(filled) < len(X):
            return self._standardised(X)
        filled *= self.usable_ / self.scale_
        return filled

    def transform(
        self, X: Floats, *, studies: np.ndarray | None = None, controls: Mask | None = None
    ) -> Floats:
        X = logged(X, self.log_offsets_)
        return self._standardised(
            self.harmoniser_.transform(X, studies=studies, controls=controls, strict=False)
        )

    def fills(self, columns: Ints) -> Floats:
        """What stands in for a missing value: the training minimum or median, found when first needed.

        Nearest-neighbour imputation needs the training patients, so a locked signature uses the median.
        """
        if len(unknown := columns[np.isnan(self._fills[columns])]):
            ranked = np.sort(self._training[:, unknown], axis=0)
            count, each = (~np.isnan(ranked)).sum(axis=0), np.arange(len(unknown))
            middle = (ranked[(count - 1) // 2, each] + ranked[count // 2, each]) / 2
            self._fills[unknown] = ranked[0] if self.impute == "minimum" else middle
        return self._fills[columns]

    def _filled(self, X: Floats) -> Floats:
        gaps = np.isnan(X)
        self.fills(np.flatnonzero(gaps.any(axis=0)))
        filled = X.copy(order="F")
        np.copyto(filled, self._fills, where=gaps)
        return filled

    def _standardised(self, X: Floats) -> Floats:
        result = (self._filled(X) - self.center_) * (self.usable_ / self.scale_)
        if self.impute == "neighbours" and np.isnan(X[:, self.usable_]).any():
            from sklearn.impute import KNNImputer

            known, wanted = (
                ((part - self.center_) / self.scale_)[:, self.usable_] for part in (self._training, X)
            )
            result[:, self.usable_] = KNNImputer(n_neighbors=_NEIGHBOURS).fit(known).transform(wanted)
        return result
