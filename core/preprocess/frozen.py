"""Fitted preprocessing as it travels in a signature."""

from markerscope.core.recipe import Harmonisation, Normalisation
from markerscope.core.stored import Frozen


class FrozenNormalisation(Frozen):
    """One within-study step."""

    method: Normalisation


class FrozenHarmonisation(Frozen):
    """The across-study step, for the signature's markers."""

    method: Harmonisation
