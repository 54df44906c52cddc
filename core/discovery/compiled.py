"""Compiles the kernels ahead of need. numba keeps them beside the package, or in the user's cache."""

import numpy as np

from markerscope.core.discovery.model import SignatureModel
from markerscope.core.discovery.splitting import split_aucs
from markerscope.core.presets import PRESETS


def warm_up() -> None:
    """The default recipe's kernels come first."""
    event = np.arange(20) % 2 == 0
    x = np.random.default_rng(0).normal(size=(20, 3))
    SignatureModel(describe=True).fit(x, event)
    split_aucs(x.T, event, 2, 0)
    SignatureModel(PRESETS["viral"].but(configurations=1)).fit(x, event)
