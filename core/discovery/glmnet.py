"""Choosing the elastic-net penalty by cross-validation, as R's `cv.glmnet` does."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import entr

from markerscope.core.arrays import Floats, Ints, Mask
from markerscope.core.discovery.logistic import Design, LinearModels
from markerscope.core.discovery.refits import cross_validated_paths
from markerscope.core.progress import Tick, idle

_CLIP = np.log(1e5 - 1)
"""Deviance clips probabilities to [1e-5, 1 - 1e-5]."""


@dataclass(frozen=True)
class PenaltyCurve:
    penalties: Floats
    models: LinearModels
    """Fitted on all the rows, one for each penalty."""
    losses: Floats
    """Penalties by rows, from held-out predictions."""
    folds: Ints

    @property
    def mean(self) -> Floats:
        return self.losses.mean(axis=1)

    @property
    def se(self) -> Floats:
        sizes = np.bincount(self.folds)
        if sizes.mean() < 3:
            return np.sqrt(self.losses.var(axis=1) / (len(self.folds) - 1))
        means = np.array([self.losses[:, self.folds == fold].mean(axis=1) for fold in range(len(sizes))])
        return np.sqrt(np.average((means - self.mean) ** 2, axis=0, weights=sizes) / (len(sizes) - 1))

    @property
    def best(self) -> int:
        """The position of `lambda.min`: the largest penalty with the least loss."""
        return int(self.mean.argmin())

    @property
    def within_one_se(self) -> int:
        return int(np.argmax(self.mean <= (self.mean + self.se)[self.best]))


def log_loss(log_odds: Floats, event: Mask) -> Floats:
    against = np.where(event, -log_odds, log_odds)
    return np.maximum(against, 0) + np.log1p(np.exp(-np.abs(against)))


def cross_validate_penalty(
    markers: Floats,
    event: Mask,
    rows: Ints,
    folds: Ints,
    *,
    alphas: tuple[float, ...],
    measure: Literal["class", "deviance"],
    penalties: Floats | None = None,
    tick: Tick = idle,
) -> list[PenaltyCurve]:
    """A curve for each alpha, on `rows` of `markers` (markers by patients), each of which has a fold."""
    whole = Design(markers, event, rows)
    fits = [_whole_path(whole, markers, event, rows, alpha, penalties) for alpha in alphas]
    paths = [(alpha, path) for alpha, (path, _) in zip(alphas, fits, strict=True)]
    held_out = cross_validated_paths(markers, event, rows, folds, paths, tick)
    truth = event[rows]
    losses = (
        ((out > 0) != truth).astype(float)
        if measure == "class"
        else 2 * log_loss(out.clip(-_CLIP, _CLIP), truth)
        for out in held_out
    )
    return [
        PenaltyCurve(path, models, loss, folds) for (path, models), loss in zip(fits, losses, strict=True)
    ]


def _whole_path(
    whole: Design, markers: Floats, event: Mask, rows: Ints, alpha: float, given: Floats | None
) -> tuple[Floats, LinearModels]:
    """The path on all the rows. A default sequence ends where the explained deviance stops growing."""
    penalties = whole.penalties(alpha) if given is None else given
    models = whole.fit(penalties, alpha=alpha)
    count = len(models.intercepts)
    if given is None:
        null = entr([whole.prevalence, 1 - whole.prevalence]).sum()
        explained = 1 - log_loss(models.predict(markers, rows), event[rows]).mean(axis=1) / null
        ended = (explained > 0.999) | (np.diff(explained, prepend=0) < 1e-5)
        ended[:4] = False
        count = int(ended.argmax()) + 1 if ended.any() else count
    return penalties[:count], models[:count]
