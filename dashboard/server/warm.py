"""Loads the compiled solver and the slow imports ahead of need, in the order that visitors reach them."""

import importlib
import pkgutil
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from markerscope.core.progress import Tick, idle
from markerscope.dashboard import views
from markerscope.dashboard.server import state

_COMPILE = "from markerscope.core.discovery.compiled import warm_solver; warm_solver()"
_FIRST_PAGE_SECONDS = 2
"""Imports hold Python's lock, so the first page gets a head start."""
_UMAP_SECONDS = 45
"""UMAP compiles for up to a minute in its own process, which should not slow the first analysis."""


@contextmanager
def warming_up() -> Iterator[None]:
    stopping = threading.Event()
    # After an install the solver takes seconds to compile, which in this process would hold up the pages.
    state.compiler = subprocess.Popen([sys.executable, "-P", "-c", _COMPILE])
    threading.Thread(target=_warm_up, args=(stopping,), name="markerscope-warm-up", daemon=True).start()
    yield
    stopping.set()
    state.compiler.kill()
    from markerscope.core.explore import umap_worker

    umap_worker.stop()


def await_solver(tick: Tick = idle) -> None:
    """Return once the solver can be loaded, so that it isn't compiled twice."""
    while state.compiler and state.compiler.poll() is None:
        tick()
        time.sleep(0.05)


def _warm_up(stopping: threading.Event) -> None:
    if stopping.wait(_FIRST_PAGE_SECONDS):
        return
    from markerscope.core.discovery import compiled

    for module in pkgutil.walk_packages(views.__path__, f"{views.__name__}."):
        importlib.import_module(module.name)
    await_solver()
    compiled.warm_up()
    for name in "scipy.stats", "markerscope.core.report.drawing":
        importlib.import_module(name)
    from markerscope.core.explore import embedding, umap_worker

    embedding.warm_up()
    if not stopping.wait(_UMAP_SECONDS):
        umap_worker.warm_up()
