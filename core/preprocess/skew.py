"""Which markers to put on a log scale before modelling."""

import numpy as np

from markerscope.core.arrays import Floats

_SKEWNESS = 1.5
_SPAN = 5
"""The largest value must be this many times the typical one, or a log would change little."""
_LARGEST_LOG_VALUE = 25


def log_offsets(X: Floats, *, across_platforms: bool = False) -> Floats:
    """For each non-negative marker with a long upper tail, what to add before the log; NaN for the rest.

    The offset is a tenth of the typical positive value, so zeros don't become outliers and units don't
    matter. Across platforms, small values are taken to be logs already: the next platform's may be negative.
    """
    offsets = np.full(X.shape[1], np.nan)
    largest = np.fmax.reduce(X, axis=0)
    floor = _LARGEST_LOG_VALUE if across_platforms else 0
    columns = np.flatnonzero((np.fmin.reduce(X, axis=0) >= 0) & (largest > floor))
    values = X[:, columns]
    gaps = np.isnan(values)
    count = len(X) - gaps.sum(axis=0)
    values[gaps] = 0
    centred = values - values.sum(axis=0) / count
    centred[gaps] = 0
    squares = centred * centred
    skewed = (
        np.einsum("ij,ij->j", squares, centred) / count > _SKEWNESS * (squares.sum(axis=0) / count) ** 1.5
    )
    columns, values = columns[skewed], values[:, skewed]
    positive = values > 0
    typical = np.exp(np.log(np.where(positive, values, 1)).sum(axis=0) / positive.sum(axis=0))
    offsets[columns] = np.where(largest[columns] > _SPAN * typical, typical / 10, np.nan)
    return offsets


def log_offset(values: Floats) -> float | None:
    """The same rule for one column of known values, which needs no offset unless it holds a zero."""
    offset = float(log_offsets(values[:, None])[0])
    return None if np.isnan(offset) else offset if values.min() == 0 else 0.0


def logged(X: Floats, offsets: Floats) -> Floats:
    """ln(max(value, 0) + offset) for the columns that have an offset."""
    columns = np.flatnonzero(~np.isnan(offsets))
    if not len(columns):
        return X
    X = X.copy(order="K")
    X[:, columns] = np.log(np.maximum(X[:, columns], 0) + offsets[columns])
    return X
