"""Loads the compiled solver and the slow imports ahead of need, in the order that visitors reach them."""

import importlib
import pkgutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from markerscope.dashboard import views

_FIRST_PAGE_SECONDS = 2
"""Imports hold Python's lock, so the first page gets a head start."""
_UMAP_SECONDS = 45
"""UMAP compiles for up to a minute in its own process, which should not slow the first analysis."""


@contextmanager
def warming_up() -> Iterator[None]:
    stopping = threading.Event()
    threading.Thread(target=_warm_up, args=(stopping,), name="markerscope-warm-up", daemon=True).start()
    yield
    stopping.set()
    from markerscope.core.explore import umap_worker

    umap_worker.stop()


def _warm_up(stopping: threading.Event) -> None:
    if stopping.wait(_FIRST_PAGE_SECONDS):
        return
    from markerscope.core.discovery import compiled

    compiled.warm_up()
    for module in pkgutil.walk_packages(views.__path__, f"{views.__name__}."):
        importlib.import_module(module.name)
    for name in "scipy.stats", "markerscope.core.report.drawing":
        importlib.import_module(name)
    from markerscope.core.explore import embedding, umap_worker

    embedding.warm_up()
    if not stopping.wait(_UMAP_SECONDS):
        umap_worker.warm_up()
