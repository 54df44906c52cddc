"""The trauma paper's evaluation: a plain logistic model on many random splits, real and permuted."""

import numpy as np

from markerscope.core.arrays import Floats, Mask
from markerscope.core.discovery.ranking import row_aucs
from markerscope.core.discovery.refits import refit_scores
from markerscope.core.progress import Tick, idle

SPLITS = 1000
TRAINING_SHARE = 0.65
_CELLS = 500_000
"""Splits times patients in one batch."""


def draw_splits(event: Mask, count: int, rng: np.random.Generator) -> tuple[Mask, Mask]:
    """Unstratified training sets (splits by patients), and outcomes permuted within each side of them."""
    n, size = len(event), int(TRAINING_SHARE * len(event))
    order = rng.random((count, n)).argsort(axis=1)
    training, permuted, each = (
        np.zeros((count, n), dtype=bool),
        np.empty((count, n), dtype=bool),
        np.arange(count)[:, None],
    )
    training[each, order[:, :size]] = True
    # Each side is already in random order, so putting its events first permutes them.
    ranked = event[order]
    sides = [
        np.arange(side.shape[1]) < side.sum(axis=1, keepdims=True)
        for side in (ranked[:, :size], ranked[:, size:])
    ]
    permuted[each, order] = np.hstack(sides)
    return training, permuted


def aucs_of_splits(markers: Floats, events: Mask, training: Mask) -> Floats:
    """The test AUROC of each split, never flipped; NaN where either side has only one outcome."""
    aucs = row_aucs(refit_scores(markers, events, training), events, ~training)
    learnt = (events & training).any(axis=1) & (~events & training).any(axis=1)
    return np.where(learnt, aucs, np.nan)


def split_aucs(
    markers: Floats, event: Mask, count: int, seed: int, tick: Tick = idle
) -> tuple[Floats, Floats]:
    """Test AUROCs with the real outcomes and with permuted ones. `markers` is markers by patients."""
    rng, markers = np.random.default_rng(seed), np.ascontiguousarray(markers)
    batch = max(_CELLS // len(event), 1)
    real, null = [], []
    for start in range(0, count, batch):
        tick()
        training, permuted = draw_splits(event, min(batch, count - start), rng)
        real.append(aucs_of_splits(markers, np.tile(event, (len(training), 1)), training))
        null.append(aucs_of_splits(markers, permuted, training))
    return np.concatenate(real), np.concatenate(null)
