"""Splitting patients for cross-validation. One patient's samples never straddle a split."""

from typing import Literal

import numpy as np

from markerscope.core.arrays import Ints, Mask

Scheme = Literal["random", "grouped", "loso"]

SCHEME_WORDS: dict[Scheme, str] = {
    "random": "random folds",
    "grouped": "folds of whole studies",
    "loso": "one study left out at a time",
}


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


def split(
    scheme: Scheme, event: Mask, patients: Ints, studies: Ints, count: int, rng: np.random.Generator
) -> Ints:
    """A fold for each row, numbered from zero."""
    if scheme == "random":
        return assign_folds(event, patients, count, rng)
    # A patient who appears in two studies goes with the first.
    _, first, patient = np.unique(patients, return_index=True, return_inverse=True)
    home = studies[first][patient]
    return assign_folds(event, home, count, rng) if scheme == "grouped" else _units(event, home)[0]


def trainable(folds: Ints, event: Mask, least: int) -> bool:
    """Whether leaving out any fold leaves `least` rows of each outcome."""
    return all(side.sum() - np.bincount(folds, weights=side).max() >= least for side in (event, ~event))
