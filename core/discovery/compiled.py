"""Compiles the kernels ahead of need. numba keeps them beside the package, or in the user's cache."""

import numpy as np

from markerscope.core.discovery.model import SignatureModel
from markerscope.core.discovery.splitting import split_aucs
from markerscope.core.presets import PRESETS

_EVENT = np.arange(20) % 2 == 0
_VALUES = np.random.default_rng(0).normal(size=(20, 3))


def warm_solver() -> None:
    """All that the default recipe needs."""
    SignatureModel(describe=True).fit(_VALUES, _EVENT)


def warm_splits() -> None:
    """What resplits, forward selection and stability selection need besides."""
    warm_solver()
    split_aucs(_VALUES.T, _EVENT, 2, 0)


def warm_up() -> None:
    """Everything, the most urgent first."""
    warm_splits()
    SignatureModel(PRESETS["viral"].but(configurations=1)).fit(_VALUES, _EVENT)
