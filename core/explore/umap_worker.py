"""UMAP (McInnes et al. 2018) by umap-learn, in a process of its own.

Importing umap compiles for up to a minute, and two of its calls at once can abort a process. One worker that
takes maps in turn keeps both away from the dashboard.
"""

import os
import threading
import time
import warnings
from concurrent.futures import wait
from functools import cache
from typing import Any

import numpy as np

from markerscope.core.arrays import Floats, Ints
from markerscope.core.errors import UserError
from markerscope.core.explore.neighbours import nearest
from markerscope.core.progress import Progress, portion

_IDLE_SECONDS = 1800
_starting = threading.Lock()


def umap_layout(
    features: Floats, *, neighbours: int, min_dist: float, seed: int, progress: Progress
) -> Floats:
    """Two coordinates for each row of `features`."""
    from joblib.externals.loky import BrokenProcessPool

    found, distances = nearest(features, neighbours - 1, progress=portion(progress, 0, 0.1))
    with _starting:
        worker = _worker()
    try:
        future = worker.submit(_layout, features, found, distances, min_dist, seed)
        try:
            # UMAP reports nothing as it goes, so the bar only shows that time is passing.
            began = time.monotonic()
            while not wait([future], timeout=0.1).done:
                waited = time.monotonic() - began
                progress(0.1 + 0.9 * waited / (waited + 20), "running UMAP (the first can take a minute)")
        finally:
            future.cancel()
        return future.result()
    except BrokenProcessPool:
        _worker.cache_clear()
        raise UserError("UMAP stopped, perhaps for lack of memory. Try again, or use t-SNE.") from None


def warm_up() -> None:
    """Start the worker on a small map, so that it has compiled before anyone asks. It returns at once."""
    features = np.random.default_rng(0).normal(size=(40, 4))
    with _starting:
        _worker().submit(_layout, features, *nearest(features, 14), 0.1, 0)


def stop() -> None:
    """End the worker now. Otherwise Python waits for its map before it exits."""
    with _starting:
        if _worker.cache_info().currsize:
            _worker().shutdown(wait=False, kill_workers=True)
            _worker.cache_clear()


@cache
def _worker() -> Any:
    from joblib.externals.loky import ProcessPoolExecutor

    return ProcessPoolExecutor(1, timeout=_IDLE_SECONDS, initializer=_end_with, initargs=(os.getpid(),))


def _end_with(parent: int) -> None:
    """Give way to the process that started the worker, and stop if that is killed."""
    if hasattr(os, "nice"):
        os.nice(5)

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(0)

    if os.getppid() == parent:  # on Windows a launcher may stand between the two
        threading.Thread(target=watch, daemon=True).start()


def _layout(features: Floats, found: Ints, distances: Floats, min_dist: float, seed: int) -> Floats:
    from umap import UMAP

    # UMAP counts each point as its own first neighbour.
    found = np.column_stack([np.arange(len(found)), found]).astype(np.int32)
    distances = np.pad(distances, ((0, 0), (1, 0))).astype(np.float32)
    model = UMAP(found.shape[1], min_dist=min_dist, random_state=seed, precomputed_knn=(found, distances))
    # It warns of features that aren't used here, and of defaults that a later release will change.
    with warnings.catch_warnings(action="ignore"):
        return model.fit_transform(features).astype(np.float64)
