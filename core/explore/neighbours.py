"""Exact nearest neighbours. In at most 50 dimensions this beats loading an approximate index."""

import numpy as np

from markerscope.core.arrays import Floats, Ints
from markerscope.core.progress import Progress, silent

_BLOCK_CELLS = 2_000_000


def nearest(points: Floats, count: int, *, progress: Progress = silent) -> tuple[Ints, Floats]:
    """Each point's `count` nearest other points and their distances, closest first."""
    norms = (points**2).sum(axis=1)
    found, distances = np.empty((len(points), count), dtype=np.int64), np.empty((len(points), count))
    step = max(1, _BLOCK_CELLS // len(points))
    for start in range(0, len(points), step):
        progress(start / len(points), "finding neighbours")
        rows = np.arange(start, min(start + step, len(points)))
        squared = -2 * points[rows] @ points.T
        squared += norms
        squared[np.arange(len(rows)), rows] = np.inf
        found[rows], closest = smallest(squared, count)
        distances[rows] = np.sqrt(np.maximum(closest + norms[rows, None], 0))
    return found, distances


def smallest(values: Floats, count: int) -> tuple[Ints, Floats]:
    """The positions and values of each row's `count` smallest entries, in order."""
    positions = np.argpartition(values, count - 1, axis=1)[:, :count]
    kept = np.take_along_axis(values, positions, axis=1)
    order = np.argsort(kept, axis=1, kind="stable")
    return np.take_along_axis(positions, order, axis=1), np.take_along_axis(kept, order, axis=1)
