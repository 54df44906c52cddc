"""Logistic models fitted on many training sets, and applied to the patients that each leaves out."""

from collections.abc import Sequence

import numpy as np

from markerscope.core.arrays import Floats, Ints, Mask
from markerscope.core.discovery.kernels.batches import held_out_paths
from markerscope.core.discovery.logistic import TOLERANCE, most_active
from markerscope.core.progress import Tick

_CELLS = 200_000
"""Values of the training sets that one compiled call may take on, so that a cancel is soon seen."""


def refit_scores(markers: Floats, events: Mask, training: Mask, *, ridge: float = 0.0) -> Floats:
    """The log odds (fits by patients) of the patients outside each training set, and zero for the others.

    `markers` is markers by patients; `events` and `training` are fits by patients.
    """
    out = np.zeros((len(training), 1, 1, training.shape[1]))
    path = np.full((1, 1), float(ridge)), np.ones(1, np.int64), np.zeros(1)
    rows = np.arange(training.shape[1])
    held_out_paths(markers, rows, events, training, *path, TOLERANCE, len(markers) + 1, out)
    return out[:, 0, 0]


def cross_validated_paths(
    markers: Floats, event: Mask, rows: Ints, folds: Ints, paths: Sequence[tuple[float, Floats]], tick: Tick
) -> list[Floats]:
    """For each alpha and its penalties, the held-out log odds (penalties by `rows`)."""
    training = folds != np.arange(folds.max() + 1)[:, None]
    events = np.tile(event[rows], (len(training), 1))
    alphas = np.array([alpha for alpha, _ in paths], dtype=float)
    lengths = np.array([len(path) for _, path in paths])
    penalties = np.zeros((len(paths), lengths.max()))
    for row, (_, path) in zip(penalties, paths, strict=True):
        row[: len(path)] = path
    most = most_active(len(rows), len(markers)) if alphas.all() else len(markers) + 1
    out = np.empty((1, *penalties.shape, len(rows)))
    batch = max(_CELLS // (len(rows) * len(markers)), 1)
    for start in range(0, len(training), batch):
        tick()
        part = events[start : start + batch], training[start : start + batch]
        held_out_paths(markers, rows, *part, penalties, lengths, alphas, TOLERANCE, most, out)
    return [scores[:length] for scores, length in zip(out[0], lengths, strict=True)]
