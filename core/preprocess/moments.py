"""Counts, means and spreads of each marker within groups of rows, with missing values left out."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from markerscope.core.arrays import Floats, Ints, Mask
from markerscope.core.errors import UserError

FEWEST = 3
"""Fewer values than this give no estimate. The mean and spread of two would also give both away."""


@dataclass(frozen=True)
class Moments:
    """Groups by markers. All three are zero where a group has too few values."""

    count: Floats
    mean: Floats
    squares: Floats
    """The sum of squared deviations from `mean`: exactly zero for a constant marker."""

    def __getitem__(self, groups: slice) -> "Moments":
        return Moments(self.count[groups], self.mean[groups], self.squares[groups])

    @property
    def variance(self) -> Floats:
        return ratio(self.squares, self.count - 1)

    def mapped(self, gain: Floats, shift: Floats) -> "Moments":
        """The moments of value * gain + shift. A NaN gain leaves that group's marker out."""
        kept = ~np.isnan(gain) & (self.count > 0)
        parts = self.count, self.mean * gain + shift, self.squares * gain**2
        return Moments(*(np.where(kept, part, 0.0) for part in parts))

    def pooled(self, *, ddof: int = 1) -> Floats:
        """Two rows: each marker's overall mean, and its standard deviation within groups."""
        total = self.count.sum(axis=0)
        freedom = total - ddof * np.count_nonzero(self.count, axis=0)
        mean = ratio((self.count * self.mean).sum(axis=0), total)
        return np.array([mean, np.sqrt(ratio(self.squares.sum(axis=0), freedom))])


def ratio(top: Floats, bottom: Floats, otherwise: float = np.nan) -> Floats:
    """`top / bottom` where `bottom` is positive."""
    result = np.full(np.broadcast(top, bottom).shape, otherwise, dtype=np.float64)
    return np.divide(top, bottom, out=result, where=bottom > 0)


def moments(values: Floats, groups: Ints, size: int) -> Moments:
    """`groups` numbers each row from 0 to `size` - 1; a negative number leaves the row out."""
    count, mean, squares = np.zeros((3, size, values.shape[1]))
    order = np.argsort(groups, kind="stable")
    bounds = np.searchsorted(groups[order], np.arange(size + 1))
    for group in np.flatnonzero(np.diff(bounds) >= FEWEST):
        part = values[order[bounds[group] : bounds[group + 1]]]
        total = part.sum(axis=0)
        if np.isnan(total).any():
            missing = np.isnan(part)
            part[missing] = 0
            count[group] = len(part) - missing.sum(axis=0)
            mean[group] = part.sum(axis=0) / np.maximum(count[group], 1)
            part -= mean[group]
            part[missing] = 0
        else:
            count[group], mean[group] = len(part), total / len(part)
            part -= mean[group]
        squares[group] = np.einsum("ij,ij->j", part, part)
    squares[squares < 1e-24 * count * mean**2] = 0  # rounding error in the mean of a constant
    few = count < FEWEST
    count[few] = mean[few] = squares[few] = 0
    return Moments(count, mean, squares)


def study_rows(count: int, studies: ArrayLike | None, controls: Mask | None) -> tuple[Ints, list[str], Mask]:
    """Each row's study number, the studies' names, and which rows are controls. No `studies` is one study."""
    controls = np.zeros(count, dtype=bool) if controls is None else np.asarray(controls, dtype=bool)
    codes, names = np.zeros(count, dtype=np.int64), [""]
    if studies is not None:
        codes, found = pd.factorize(np.asarray(studies), use_na_sentinel=False)
        names = [str(name) for name in found]
    if not len(codes) == len(controls) == count:
        raise UserError(f"`studies` and `controls` need one entry for each of the {count} rows.")
    return codes, names, controls


def study_moments(X: Floats, codes: Ints, controls: Mask, size: int) -> tuple[Moments, Moments]:
    """The moments of each study's patients, and of its controls."""
    both = moments(X, np.where(codes < 0, -1, codes + size * controls), 2 * size)
    return both[:size], both[size:]
