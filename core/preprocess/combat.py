"""How to move each study to a common level and spread, with or without ComBat's shrinkage."""

import numpy as np

from markerscope.core.arrays import Floats, Mask
from markerscope.core.preprocess.moments import Moments, ratio

_FEWEST_MARKERS = 3
"""ComBat borrows strength across markers; with fewer than this there is none to borrow."""
_TOLERANCE = 1e-9
_MOST_ROUNDS = 500


def match(groups: Moments, target: Floats, *, shrink: bool | Mask) -> tuple[Floats, Floats]:
    """The gain and shift (groups by markers) that give each group the mean and spread in `target`.

    Both are NaN where a group lacks a marker. A marker that is constant in a group is only shifted there.
    `shrink` applies parametric ComBat (Johnson, Li and Rabinovic 2007, Biostatistics 8:118) to all markers,
    or to those that it marks.
    """
    mean, sd = target
    level = np.where(groups.count > 0, groups.mean, np.nan)
    spread = np.sqrt(groups.variance.clip(0))
    if np.any(shrink):
        usable = shrink & (groups.squares > 0) & (sd > 0)
        usable &= usable.sum(axis=1, keepdims=True) >= _FEWEST_MARKERS
        standard = ratio(level - mean, sd), ratio(groups.variance, sd**2)
        gamma, delta = _posterior(*standard, groups.count, usable)
        level = np.where(usable, mean + gamma * sd, level)
        spread = np.where(usable, np.sqrt(delta) * sd, spread)
    gain = ratio(sd, np.where(sd > 0, spread, 0.0), otherwise=1.0)
    shift = mean - level * gain
    return np.where(np.isnan(shift), np.nan, gain), shift


def constant(groups: Moments) -> Mask:
    return (groups.count > 0) & (groups.squares == 0)


def _posterior(gamma_hat: Floats, delta_hat: Floats, count: Floats, usable: Mask) -> tuple[Floats, Floats]:
    """Each group's shrunken shifts and variances. Cells that are not usable get harmless stand-ins."""
    gamma_hat, delta_hat = np.where(usable, gamma_hat, 0.0), np.where(usable, delta_hat, 1.0)
    count = np.where(usable, count, 2.0)
    gamma_mean, gamma_variance = _prior(gamma_hat, usable)
    delta_mean, delta_variance = _prior(delta_hat, usable)
    # The inverse-gamma posterior mean, multiplied through by the prior's variance, which may be zero.
    divisor = (count / 2 + 1) * delta_variance + delta_mean**2
    base = ratio(((count - 1) * delta_hat / 2 + delta_mean) * delta_variance + delta_mean**3, divisor, 1.0)
    slope = ratio(count / 2 * delta_variance, divisor, 0.0)
    distance, weight = gamma_hat - gamma_mean, gamma_variance * count
    delta = delta_hat
    for _ in range(_MOST_ROUNDS):
        pull = distance * delta / (weight + delta)
        delta, before = base + slope * pull**2, delta
        if (np.abs(delta - before) <= _TOLERANCE * before).all():
            break
    return gamma_hat - pull, delta


def _prior(values: Floats, usable: Mask) -> tuple[Floats, Floats]:
    """Each group's mean and variance across its usable markers."""
    markers = np.maximum(usable.sum(axis=1, keepdims=True), 2)
    mean = (values * usable).sum(axis=1, keepdims=True) / markers
    return mean, ((values - mean) ** 2 * usable).sum(axis=1, keepdims=True) / (markers - 1)
