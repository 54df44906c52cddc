"""Turns markers into the space in which patients' distances are measured."""

from dataclasses import dataclass

import numpy as np

from markerscope.core.arrays import Floats, Mask
from markerscope.core.preprocess.skew import log_offsets, logged

_CLIP = 5.0
"""Standard deviations. One wild value can't move a patient further than this."""
_DIMENSIONS = 50
_EXACT_PCA = 1500


def moments(values: Floats) -> tuple[Floats, Floats, Floats]:
    """Each column's count, mean and sum of squared deviations. An empty column gives zeros."""
    present = ~np.isnan(values)
    count = present.sum(axis=0).astype(np.float64)
    mean = np.sum(values, axis=0, where=present) / np.maximum(count, 1)
    return count, mean, np.sum((values - mean) ** 2, axis=0, where=present)


def varying(values: Floats) -> Mask:
    """The columns with at least two different values."""
    return np.fmax.reduce(values, axis=0, initial=-np.inf) > np.fmin.reduce(values, axis=0, initial=np.inf)


@dataclass(frozen=True, eq=False)
class FeatureSpace:
    """Log the skewed markers, standardise, put missing values at the mean, keep the leading components."""

    offsets: Floats
    centre: Floats
    scale: Floats
    origin: Floats
    components: Floats
    """Principal axes by markers."""
    explained: Floats
    """Each axis's share of the variance."""

    @classmethod
    def fit(cls, values: Floats) -> tuple["FeatureSpace", Floats]:
        """The space of these rows, and the rows in it. Every column must vary."""
        offsets = log_offsets(values)
        values = logged(values, offsets)
        count, centre, squares = moments(values)
        scale = np.sqrt(squares / (count - 1))
        standard = _standardise(values, centre, scale)
        origin = standard.mean(axis=0)
        standard -= origin
        components = _principal_axes(standard)
        features = standard @ components.T
        explained = (features**2).sum(axis=0) / np.vdot(standard, standard)
        return cls(offsets, centre, scale, origin, components, explained), features

    def standardised(self, values: Floats) -> Floats:
        """Standard deviations from each marker's mean; zero where missing."""
        return _standardise(logged(values, self.offsets), self.centre, self.scale)

    def transform(self, values: Floats) -> Floats:
        """New rows in this space, one at a time so that not even rounding depends on the other rows."""
        standard = self.standardised(values) - self.origin
        return np.array([self.components @ row.copy() for row in standard]).reshape(-1, len(self.components))


def _standardise(values: Floats, centre: Floats, scale: Floats) -> Floats:
    values = values - centre
    values /= scale
    return np.nan_to_num(np.clip(values, -_CLIP, _CLIP, out=values), copy=False)


def _principal_axes(centred: Floats) -> Floats:
    rows, columns = centred.shape
    if min(rows, columns) > _EXACT_PCA:
        from sklearn.utils.extmath import randomized_svd

        axes = randomized_svd(centred, _DIMENSIONS, random_state=0)[2]
    else:
        wide = columns > rows
        variances, vectors = np.linalg.eigh(centred @ centred.T if wide else centred.T @ centred)
        axes = vectors[:, variances > 1e-10 * variances[-1]].T[::-1][:_DIMENSIONS]
        if wide:
            axes = axes @ centred
            axes /= np.linalg.norm(axes, axis=1, keepdims=True)
    # An axis has no sign of its own; fix one, so that a map doesn't flip between machines.
    heaviest = np.abs(axes).round(9).argmax(axis=1)
    return axes * np.sign(axes[np.arange(len(axes)), heaviest])[:, None]
