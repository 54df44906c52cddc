"""Quantile normalisation (Bolstad et al. 2003, Bioinformatics 19:185), with a target that can be kept."""

import numpy as np

from markerscope.core.arrays import Floats
from markerscope.core.preprocess.frozen import FrozenNormalisation
from markerscope.core.preprocess.moments import FEWEST

_KNOTS = 400
"""The target is exact for fewer markers than this. Beyond, it is interpolated, most finely in the tails."""


def fit_quantiles(values: Floats, studies: np.ndarray | None) -> dict[str, object]:
    """The fields of `FrozenNormalisation` that hold the mean distribution, overall and in each study."""
    knots = _knots(min(values.shape[1], _KNOTS))
    measured = np.flatnonzero(~np.isnan(values).all(axis=1))
    curves = np.array([_read(np.sort(values[row][~np.isnan(values[row])]), knots) for row in measured])
    by_study = {}
    if studies is not None:
        names, counts = np.unique(studies[measured], return_counts=True)
        by_study = {
            name: curves[studies[measured] == name].mean(axis=0).tolist() for name in names[counts >= FEWEST]
        }
    return {"quantiles": curves.mean(axis=0).tolist(), "study_quantiles": by_study}


def apply_quantiles(values: Floats, studies: np.ndarray | None, frozen: FrozenNormalisation) -> Floats:
    """Each sample's values replaced by the target's at the same rank. Ties share their mean rank."""
    result = np.full(values.shape, np.nan)
    for row, sample in enumerate(values):
        target = frozen.study_quantiles.get(studies[row] if studies is not None else "", frozen.quantiles)
        present = ~np.isnan(sample)
        _, which, ties = np.unique(sample[present], return_inverse=True, return_counts=True)
        ranks = (np.cumsum(ties) - (ties + 1) / 2) / max(present.sum() - 1, 1)
        result[row, present] = np.interp(ranks, _knots(len(target)), target)[which]
    return result


def _knots(count: int) -> Floats:
    """The ranks, from 0 to 1, at which a target of this length is kept."""
    even = np.linspace(0, 1, count)
    return even if count < _KNOTS else (1 - np.cos(np.pi * even)) / 2


def _read(ordered: Floats, ranks: Floats) -> Floats:
    return np.interp(ranks * (len(ordered) - 1), np.arange(len(ordered)), ordered)
