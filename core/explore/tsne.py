"""t-SNE (van der Maaten and Hinton 2008) by openTSNE (Poličar et al. 2024)."""

import itertools

import numpy as np

from markerscope.core.arrays import Floats
from markerscope.core.explore.neighbours import nearest
from markerscope.core.progress import Progress, portion

_PHASES = ((50, 12.0), (150, 1.0))
"""Iterations and exaggeration. From a PCA start, a small map gains nothing from more."""
_LARGE = 2000
"""From this many samples each phase runs twice as long, and forces are interpolated on a grid."""
_GRID = {"negative_gradient_method": "fft", "min_num_intervals": 20, "ints_in_interval": 1.5}
"""Coarser than openTSNE's own: as many neighbours are kept, in half the time."""
_TREE = {"theta": 0.8}
"""The same for Barnes and Hut's approximation, which smaller maps use."""
_REPORT_EVERY = 10


def tsne_layout(features: Floats, *, perplexity: float, seed: int, progress: Progress) -> Floats:
    """Two coordinates for each row of `features`, whose columns are principal components."""
    progress(0, "loading t-SNE")
    from openTSNE import TSNEEmbedding
    from openTSNE.affinity import PerplexityBasedNN
    from openTSNE.nearest_neighbors import PrecomputedNeighbors

    # Left to find neighbours itself, openTSNE imports pynndescent, which takes longer than the map.
    count = min(len(features) - 1, int(3 * perplexity))
    index = PrecomputedNeighbors(*nearest(features, count, progress=portion(progress, 0, 0.1)))
    start = np.random.default_rng(seed).normal(scale=1e-6, size=(len(features), 2))
    start[:, : features.shape[1]] += 1e-4 * features[:, :2] / features[:, 0].std()
    length, forces = (2, _GRID) if len(features) >= _LARGE else (1, _TREE)
    layout = TSNEEmbedding(start, PerplexityBasedNN(perplexity=perplexity, knn_index=index), **forces)
    done, total = itertools.count(1), length * sum(iterations for iterations, _ in _PHASES) // _REPORT_EVERY

    def report(*_: object) -> None:
        progress(0.1 + 0.9 * next(done) / total, "arranging patients")

    for iterations, exaggeration in _PHASES:
        layout.optimize(
            length * iterations,
            exaggeration=exaggeration,
            momentum=0.8,
            inplace=True,
            callbacks=report,
            callbacks_every_iters=_REPORT_EVERY,
        )
    return np.array(layout)
