"""Loads the compiled solver and the slow imports ahead of need."""

import importlib
import time

_FIRST_PAGE_SECONDS = 2
"""Imports hold Python's lock, so the first page gets a head start."""
_MODULES = (
    "markerscope.core.discovery.discover",
    "markerscope.core.figures.roc",
    "scipy.stats",
    "sklearn.decomposition",
)


def warm_up() -> None:
    time.sleep(_FIRST_PAGE_SECONDS)
    from markerscope.core.discovery import compiled

    compiled.warm_up()
    for module in _MODULES:
        importlib.import_module(module)
    from markerscope.core.explore import embedding

    embedding.warm_up()
