"""Splitting patients for cross-validation. One patient's samples never straddle a split."""

from dataclasses import dataclass

import numpy as np

from markerscope.core.arrays import Ints, Mask
from markerscope.core.recipe import Scheme


def _units(event: Mask, groups: Ints) -> tuple[Ints, Mask]:
    """Each row's group, numbered from zero, and whether each group has an event."""
    unit = np.unique(groups, return_inverse=True)[1]
    return unit, np.bincount(unit, weights=event) > 0


def assign_folds(event: Mask, groups: Ints, count: int, rng: np.random.Generator) -> Ints:
    """A fold for each row: groups are shuffled, then dealt out, those with events first."""
    unit, has_event = _units(event, groups)
    order = rng.permutation(len(has_event))
    order = order[np.argsort(~has_event[order], kind="stable")]
    fold = np.empty(len(order), dtype=np.int64)
    fold[order] = np.arange(len(order)) % count
    return fold[unit]


def subsample(event: Mask, groups: Ints, share: float, rng: np.random.Generator) -> Ints:
    """The rows of `share` of the groups with an event and of those without, rounded up."""
    unit, has_event = _units(event, groups)
    chosen = np.zeros(len(has_event), dtype=bool)
    for members in np.flatnonzero(has_event), np.flatnonzero(~has_event):
        chosen[rng.permutation(members)[: int(np.ceil(share * len(members)))]] = True
    return np.flatnonzero(chosen[unit])


@dataclass(frozen=True)
class Labels:
    """The outcome of each row, with the codes of its patient and study."""

    event: Mask
    patients: Ints
    studies: Ints

    def __getitem__(self, rows: Ints | Mask) -> "Labels":
        return Labels(self.event[rows], self.patients[rows], self.studies[rows])

    def split(self, scheme: Scheme, count: int, rng: np.random.Generator) -> Ints:
        """A fold for each row, numbered from zero."""
        if scheme == "random":
            return assign_folds(self.event, self.patients, count, rng)
        # A patient who appears in two studies goes with the first.
        _, first, patient = np.unique(self.patients, return_index=True, return_inverse=True)
        home = self.studies[first][patient]
        return (
            assign_folds(self.event, home, count, rng) if scheme == "grouped" else _units(self.event, home)[0]
        )

    def trainable(self, folds: Ints, least: int) -> bool:
        """Whether leaving out any fold leaves `least` patients of each outcome."""
        for side in self.event, ~self.event:
            one_each = np.unique(self.patients[side], return_index=True)[1]
            if len(one_each) - np.bincount(folds[side][one_each], minlength=1).max() < least:
                return False
        return True
