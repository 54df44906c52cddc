"""Every setting of an analysis."""

from typing import Literal

from pydantic import Field

from markerscope.core.cohort.plan import Plan
from markerscope.core.stored import Stored

Normalisation = Literal["log", "cpm", "normexp", "quantile", "nanostring"]
Harmonisation = Literal["none", "coconut", "combat", "standardise"]


class Recipe(Stored):
    format: Literal["markerscope.recipe"] = "markerscope.recipe"
    version: Literal[1] = 1
    name: str = "default"
    seed: int = Field(default=0, ge=0, lt=2**32)
    cohort: Plan | None = None
    """How to read and shape the data. Exported recipes carry it; analyses take the cohort as given."""
    normalise: tuple[Normalisation, ...] = ()
    harmonise: Harmonisation | Literal["auto"] = "auto"
    size: int = Field(default=6, ge=1, le=50)
