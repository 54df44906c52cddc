"""Fitted preprocessing as it travels in a signature. Every number summarises at least three samples."""

from collections.abc import Iterable, Sequence
from typing import Self

import numpy as np
from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt, model_validator

from markerscope.core.arrays import Floats, Ints
from markerscope.core.recipe import Harmonisation, Normalisation
from markerscope.core.stored import Frozen


class FrozenNormalisation(Frozen):
    """One within-study step. Each field names the methods that use it."""

    method: Normalisation
    on_import: bool = False
    """log: the training files held counts or intensities, which were logged as they were read."""
    marker_count: PositiveInt | None = None
    """cpm, normexp, quantile: how many markers a sample was normalised over."""
    panel: tuple[str, ...] = ()
    """The same markers by name, when they are few."""
    quantiles: tuple[float, ...] = ()
    """quantile: the distribution given to a sample of a new study, from its lowest value to its highest."""
    study_quantiles: dict[str, tuple[float, ...]] = {}  # noqa: RUF012 (pydantic copies defaults)
    """quantile: the same for each training study."""
    housekeeping: tuple[str, ...] = ()
    """nanostring: the housekeeping probes."""
    housekeeping_level: PositiveFloat | None = None
    positive_level: PositiveFloat | None = None
    """nanostring: the geometric means to which a sample's control probes are scaled."""

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if self.method == "quantile" and min(map(len, [self.quantiles, *self.study_quantiles.values()])) < 2:
            raise ValueError("Quantile normalisation needs its quantiles.")
        if bool(self.housekeeping) != bool(self.housekeeping_level):
            raise ValueError("Housekeeping probes and their level go together.")
        return self


class _ByMarker(Frozen):
    """Fields that each list one number a marker, with null for NaN."""

    @classmethod
    def of(cls, rows: Iterable[Floats], columns: Sequence[int] | Ints) -> Self:
        lists = (
            [None if np.isnan(value) else value for value in row[list(columns)].tolist()] for row in rows
        )
        return cls.model_validate(dict(zip(cls.model_fields, lists, strict=True)))

    def array(self) -> Floats:
        return np.array([values for _, values in self], dtype=np.float64)


class Levels(_ByMarker):
    """Each marker's mean and standard deviation on the common scale; null where it was not measured."""

    mean: tuple[float | None, ...]
    sd: tuple[NonNegativeFloat | None, ...]


class Adjustment(_ByMarker):
    """Puts one study on the common scale: each marker becomes value * gain + shift."""

    gain: tuple[PositiveFloat | None, ...]
    shift: tuple[float | None, ...]


class FrozenHarmonisation(Frozen):
    """The across-study step. Every list has one entry for each of the signature's markers, in order."""

    method: Harmonisation
    patients: Levels | None = None
    """The training patients. A new study's patients can be matched to them, or else to mean 0 and sd 1."""
    controls: Levels | None = None
    """The training healthy controls. A new study's controls can be matched to them."""
    studies: dict[str, Adjustment] = {}  # noqa: RUF012 (pydantic copies defaults)
    too_small: tuple[str, ...] = ()
    """Training studies with too few samples to adjust."""

    @model_validator(mode="after")
    def _same_markers(self) -> Self:
        parts = filter(None, [self.patients, self.controls, *self.studies.values()])
        if len({len(values) for part in parts for _, values in part}) > 1:
            raise ValueError("The harmonisation's lists must each have one entry for every marker.")
        return self
