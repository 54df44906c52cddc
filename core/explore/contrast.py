"""Compares two groups on every column at once, within strata, with missing values left out."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import gammaln, ndtr

from markerscope.core.arrays import Floats, Mask
from markerscope.core.explore.features import moments, varying
from markerscope.core.preprocess.moments import ratio


@dataclass(frozen=True)
class Contrast:
    """One entry a column, NaN where the groups can't be compared."""

    n: Floats
    cases: Floats
    """With `n`, counts only the strata that have values from both groups."""
    effect: Floats
    """Hedges' g."""
    auc: Floats
    p: Floats


def contrast(values: Floats, case: Mask, strata: np.ndarray | None = None) -> Contrast:
    """Hedges' g, the AUROC and the Mann-Whitney test; with strata, van Elteren's (1960) form of it.

    A case is only ever compared with others in its own stratum. The p-value is the normal approximation, but
    never less than the exact chance of the very split observed: with few cases and a marker that is nearly
    always zero, the approximation alone is wrong by orders of magnitude.
    """
    codes = np.zeros(len(values), dtype=int) if strata is None else pd.factorize(strata)[0]
    n, cases, shift, variance, pairs, log_chance, effect, weight, correction, used = np.zeros(
        (10, values.shape[1])
    )
    for stratum in np.intersect1d(codes[case], codes[~case]):
        part, is_case = values[codes == stratum], case[codes == stratum]
        ranks = pd.DataFrame(part, copy=False).rank().to_numpy()
        total, middle, squares = moments(ranks)
        ones = (~np.isnan(part[is_case])).sum(axis=0)
        both = ones * (total - ones)
        n += total * (both > 0)
        cases += ones * (both > 0)
        shift += (np.nansum(ranks[is_case], axis=0) - ones * middle) / (total + 1)
        variance += ratio(both * squares, total * (total - 1) * (total + 1) ** 2, 0)
        pairs += both / (total + 1)
        correction += (both > 0) * 0.5 / (total + 1)
        used += both > 0
        log_chance += _log_ties(part) - _log_ties(part[is_case]) - _log_ties(part[~is_case])
        log_chance -= gammaln(total + 1) - gammaln(ones + 1) - gammaln(total - ones + 1)
        g = hedges_g(part, is_case)[0]
        share = np.where(np.isnan(g), 0, ratio(both, total, 0))
        effect += np.nan_to_num(g) * share
        weight += share
    z = ratio(np.maximum(np.abs(shift) - correction * (used == 1), 0), np.sqrt(variance))
    p = np.minimum(np.maximum(2 * ndtr(-z), np.exp(log_chance)), 1)
    return Contrast(n, cases, ratio(effect, weight), 0.5 + ratio(shift, pairs), p)


def hedges_g(values: Floats, case: Mask) -> tuple[Floats, Floats]:
    """Each column's standardised mean difference, unbiased as by Hedges (1981), and its variance."""
    (ones, mean_one, squares_one), (zeros, mean_zero, squares_zero) = (
        moments(values[case]),
        moments(values[~case]),
    )
    freedom = ones + zeros - 2
    known = (ones > 0) & (zeros > 0) & (freedom > 1) & (varying(values[case]) | varying(values[~case]))
    freedom = np.where(known, freedom, np.nan)
    shrink = np.exp(gammaln(freedom / 2) - gammaln((freedom - 1) / 2)) / np.sqrt(freedom / 2)
    g = shrink * ratio(mean_one - mean_zero, np.sqrt((squares_one + squares_zero) / freedom))
    return g, ratio(ones + zeros, ones * zeros) + ratio(g**2, 2 * (ones + zeros))


def _log_ties(values: Floats) -> Floats:
    """For each column, the log of the number of ways to reorder its tied values among themselves."""
    ordered = np.sort(values, axis=0)
    tied = ordered[1:] == ordered[:-1]
    result, columns = np.zeros(values.shape[1]), tied.any(axis=0)
    place = np.arange(1, len(values))[:, None]
    start = np.maximum.accumulate(np.where(tied[:, columns], 0, place), axis=0)
    result[columns] = np.log(place - start + 1).sum(axis=0)
    return result
