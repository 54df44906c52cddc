"""Puts several studies on one scale, and carries that scale to new studies."""

from collections.abc import Sequence
from copy import copy
from typing import Any, Literal, Self, get_args

import numpy as np
from numpy.typing import ArrayLike

from markerscope.core.arrays import Floats, Ints, Mask
from markerscope.core.errors import UserError, listed
from markerscope.core.preprocess.combat import constant, match
from markerscope.core.preprocess.frozen import Adjustment, FrozenHarmonisation, Levels
from markerscope.core.preprocess.moments import FEWEST, Moments, study_moments, study_rows
from markerscope.core.recipe import Harmonisation

REFERENCE_PATIENTS = 10
"""A new site needs this many patients, or `FEWEST` healthy controls, before any of them is scored."""

Anchor = Literal["training", "controls", "patients"]
"""What places a study on the common scale: its frozen adjustment, or the rows at hand."""

_BLOCK = 64
"""Markers transformed at a time, so that a transcriptome needs no full-size temporary."""


class NeedsReference(UserError):
    """A new site came with too few samples to tell its own level from its patients'."""

    def __init__(self, studies: Sequence[str], *, controls_help: bool) -> None:
        names = listed(filter(None, studies))
        super().__init__(
            f"There are too few samples from {names or 'this site'} to put it on the training scale: a high "
            "value could be the patient or the laboratory. Add reference samples measured in the same way: "
            f"at least {REFERENCE_PATIENTS} patients in all"
            + (f", or {FEWEST} healthy controls." if controls_help else ".")
        )
        self.studies = tuple(studies)


class Harmoniser:
    """Shifts and rescales each marker within each study. It never sees an outcome.

    - `coconut` (Sweeney, Wong and Khatri 2016, Sci Transl Med 8:346ra91): ComBat fitted on each study's
      healthy controls and applied to all of its samples.
    - `combat`: ComBat fitted on each study's patients, without labels.
    - `standardise`: each study's patients get the pooled mean and within-study standard deviation.

    The last two mislead when one study's patients really are sicker: they remove that difference too.
    A study without the samples that the method prefers is matched on the other kind. With fewer than three
    values of either kind, a marker comes out missing for that study.

    After `fit`, `skipped_` marks the markers that are constant in some study, and so are not rescaled there,
    and `too_small_` names the studies that could not be adjusted at all.
    """

    def __init__(self, method: Harmonisation = "standardise") -> None:
        self.method = method

    def __repr__(self) -> str:
        return f"Harmoniser({self.method!r})"

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {"method": self.method}

    def set_params(self, *, method: Harmonisation | None = None) -> Self:
        self.method = method or self.method
        return self

    def fit(
        self, X: ArrayLike, y: None = None, *, studies: ArrayLike | None = None, controls: Mask | None = None
    ) -> Self:
        """Learn the common scale. `y` is ignored, as scikit-learn's transformers do."""
        if self.method not in get_args(Harmonisation):
            raise UserError(f"{self.method!r} is not one of {listed(get_args(Harmonisation))}.")
        X = np.asarray(X, dtype=np.float64)
        codes, names, controls = study_rows(len(X), None if self.method == "none" else studies, controls)
        self.n_features_in_: int | None = X.shape[1]
        patients, healthy = study_moments(X, codes, controls, len(names))
        first, second = (healthy, patients) if self.method == "coconut" else (patients, healthy)
        # A lone study stays as it is. ComBat divides its pooled variance by n.
        shrink = self.method in ("coconut", "combat") and len(names) > 1
        first_level = first.pooled(ddof=0 if shrink else 1)
        self.skipped_ = constant(first).any(axis=0)
        gain, shift = match(first, first_level, shrink=np.logical_and(shrink, ~self.skipped_))
        second_level = second.mapped(gain, shift).pooled()
        second_level = np.where(np.isnan(second_level), second.pooled(), second_level)
        if (gaps := np.isnan(gain) & (second.count > 0)).any():
            gain, shift = np.where(gaps, match(second, second_level, shrink=False), [gain, shift])
            self.skipped_ |= (constant(second) & gaps).any(axis=0)
        levels = first_level, second_level
        self.controls_, self.patients_ = levels if self.method == "coconut" else levels[::-1]
        adjusted = ~np.isnan(gain).all(axis=1)
        kept = np.flatnonzero(adjusted & (self.method != "none"))
        self.adjustments_ = {names[study]: (gain[study], shift[study]) for study in kept}
        self.too_small_ = tuple(names[study] for study in np.flatnonzero(~adjusted))
        return self

    def transform(
        self,
        X: ArrayLike,
        *,
        studies: ArrayLike | None = None,
        controls: Mask | None = None,
        strict: bool = True,
    ) -> Floats:
        """Values on the common scale.

        A training study uses its frozen adjustment, so its patients come out the same alone as in any batch.
        A new study is estimated from the rows given. Too few of those raise `NeedsReference`, unless `strict`
        is off, as in cross-validation: then they are treated as in `fit`.
        """
        X = np.asarray(X, dtype=np.float64)
        if self.method == "none":
            return X
        codes, _, gain, shift = self._adjustments(X, studies, controls, strict)
        result = np.empty_like(X)
        for start in range(0, X.shape[1], _BLOCK):
            block = np.s_[:, start : start + _BLOCK]
            result[block] = X[block] * gain[block][codes] + shift[block][codes]
        return result

    def adopt(self, X: ArrayLike, *, studies: ArrayLike | None = None, controls: Mask | None = None) -> Self:
        """A copy that also knows the studies of these reference samples, and so can take a lone patient."""
        other = copy(self)
        if self.method != "none":
            _, names, gain, shift = self._adjustments(
                np.asarray(X, dtype=np.float64), studies, controls, True
            )
            other.adjustments_ = self.adjustments_ | {
                name: (gain[i], shift[i]) for i, name in enumerate(names)
            }
        return other

    def fit_transform(
        self, X: ArrayLike, y: None = None, *, studies: ArrayLike | None = None, controls: Mask | None = None
    ) -> Floats:
        rows: dict[str, Any] = {"studies": studies, "controls": controls}
        return self.fit(X, **rows).transform(X, **rows, strict=False)

    def _adjustments(
        self, X: Floats, studies: ArrayLike | None, controls: Mask | None, strict: bool
    ) -> tuple[Ints, list[str], Floats, Floats]:
        """Each row's study number, then each study's name, gain and shift."""
        if X.ndim != 2 or self.n_features_in_ not in (None, X.shape[1]):
            raise UserError(f"Expected a table of {self.n_features_in_} markers, not one of shape {X.shape}.")
        codes, names, controls = study_rows(len(X), studies, controls)
        new = np.array([name not in self.adjustments_ for name in names], dtype=bool)
        gain, shift = np.empty((2, len(names), X.shape[1]))
        for study in np.flatnonzero(~new):
            gain[study], shift[study] = self.adjustments_[names[study]]
        if new.any():
            if strict:
                anchors = self.anchors(studies=studies, controls=controls, rows=len(X))
                if short := [name for name in names if not anchors[name] and name not in self.too_small_]:
                    raise NeedsReference(short, controls_help=self.has_controls)
            numbers = np.where(new, np.cumsum(new) - 1, -1)[codes]
            gain[new], shift[new] = self._estimate(*study_moments(X, numbers, controls, new.sum()), strict)
        return codes, names, gain, shift

    def _estimate(self, patients: Moments, healthy: Moments, strict: bool) -> Floats:
        """The gain and shift of new studies."""
        by_controls = match(healthy, self.controls_, shrink=self.method == "coconut")
        by_patients = match(patients, self.patients_, shrink=self.method == "combat")
        few = patients.count.max(axis=1, keepdims=True) < (REFERENCE_PATIENTS if strict else FEWEST)
        prefer_controls = few | (self.method == "coconut") | np.isnan(by_patients[0])
        return np.where(prefer_controls & ~np.isnan(by_controls[0]), by_controls, by_patients)

    @property
    def studies(self) -> tuple[str, ...]:
        """The training studies."""
        return tuple(self.adjustments_)

    @property
    def has_controls(self) -> bool:
        """Whether training had healthy controls, to which a new site's can be matched."""
        return not np.isnan(self.controls_).all()

    def anchors(
        self, *, studies: ArrayLike | None, controls: Mask | None, rows: int
    ) -> dict[str, Anchor | None]:
        """How `transform` would place each study of these rows; None where it needs reference samples."""
        codes, names, controls = study_rows(rows, studies, controls)
        found: dict[str, Anchor | None] = {}
        for study, name in enumerate(names):
            healthy = self.has_controls and controls[codes == study].sum() >= FEWEST
            if self.method == "none" or name in self.adjustments_:
                found[name] = "training"
            elif (~controls[codes == study]).sum() >= REFERENCE_PATIENTS:
                found[name] = "controls" if healthy and self.method == "coconut" else "patients"
            else:
                found[name] = "controls" if healthy else None
        return found

    def for_new_site(self) -> Self:
        """A copy that treats every study as new. It moves even a one-study signature to another platform."""
        other = copy(self)
        other.method = "standardise" if self.method == "none" else self.method
        other.adjustments_, other.too_small_ = {}, ()
        return other

    def freeze(self, columns: Sequence[int] | Ints) -> FrozenHarmonisation:
        """What was learnt about the markers at these positions."""
        return FrozenHarmonisation(
            method=self.method,
            patients=Levels.of(self.patients_, columns),
            controls=Levels.of(self.controls_, columns) if self.has_controls else None,
            studies={name: Adjustment.of(pair, columns) for name, pair in self.adjustments_.items()},
            too_small=self.too_small_,
        )

    @classmethod
    def thaw(cls, frozen: FrozenHarmonisation) -> Self:
        """A fitted harmoniser for the markers that were frozen."""
        self = cls(frozen.method)
        self.patients_ = frozen.patients.array() if frozen.patients else np.array([[0.0], [1.0]])
        self.n_features_in_ = len(frozen.patients.mean) if frozen.patients else None
        self.controls_ = frozen.controls.array() if frozen.controls else np.full_like(self.patients_, np.nan)
        self.adjustments_ = {name: tuple(part.array()) for name, part in frozen.studies.items()}
        self.too_small_ = frozen.too_small
        return self
