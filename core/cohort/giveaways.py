"""Finds columns that give away the outcome, and tells them from markers that are merely strong.

A giveaway must be too good for chance, given how many columns were tried, and too good for biology.
"""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd
from scipy.special import gammaln, log_ndtr, logsumexp, ndtr, ndtri

from markerscope.core.arrays import Floats, Ints, Mask
from markerscope.core.cohort.cohort import Cohort
from markerscope.core.cohort.limits import limit_column
from markerscope.core.evaluation.delong import auc

_SCREENED = 32
"""Patients of each class in the first look, which spares most columns a full one."""
_BLOCK = 2048
_FEW_LEVELS = 12
_ENOUGH = 8
"""With fewer patients in a class, only an exact copy counts."""
_STRONGEST = np.sqrt(2) * ndtri(0.95)
"""The standardised difference of a marker with a true AUROC of 0.95."""
_CROWD = 5
"""When more columns than this separate the classes, the cause is biology or a batch, not a stray column."""


@dataclass(frozen=True)
class Giveaway:
    column: str
    kind: Literal["copy", "gaps", "counter", "separates"]
    reason: str
    """Completes a sentence that starts with the column's name."""
    certain: bool = True


@dataclass(frozen=True)
class _Tried:
    """How many columns had the chance to look like a giveaway."""

    columns: int
    few_valued: int
    gappy: int
    strong: int


def find_giveaways(cohort: Cohort, columns: list[str]) -> list[Giveaway]:
    rows = np.flatnonzero(cohort.counted)
    event = cohort.y[rows] == 1
    if not columns or event.all() or not event.any():
        return []
    kinds = cohort.table.dtypes[columns]
    numeric = kinds.isin([kind for kind in kinds.unique() if pd.api.types.is_numeric_dtype(kind)])
    suspects, tried = _screen(cohort, kinds.index[numeric].tolist(), rows, event)
    found = []
    for start in range(0, len(suspects), _BLOCK):
        names = suspects[start : start + _BLOCK]
        for name, values in zip(names, cohort.matrix(names).T, strict=True):
            found.append(_judge_numbers(name, values, rows, event, tried))
    texts = [name for name in kinds.index[~numeric] if not name.endswith(limit_column(""))]
    for name in texts:
        # Without its numbers, "died on day 4" is "died on day".
        words = cohort.labels(name).iloc[rows].str.lower().str.strip()
        words = words.str.replace(r"\d+", "", regex=True) if words.nunique() > _FEW_LEVELS else words
        codes = pd.factorize(words)[0]
        found.append(_copy(name, codes, event, len(texts)) or _gaps(name, codes < 0, event, len(texts)))
    return _thin_crowds([giveaway for giveaway in found if giveaway])


def _screen(cohort: Cohort, names: list[str], rows: Ints, event: Mask) -> tuple[list[str], _Tried]:
    """The columns that could be giveaways, judging by a few patients of each class."""
    rng = np.random.default_rng(0)
    cases, others = (rng.permutation(rows[side])[:_SCREENED] for side in (event, ~event))
    suspects, counts = [], np.zeros(3, dtype=int)
    for start in range(0, len(names), _BLOCK):
        block = names[start : start + _BLOCK]
        values = cohort.matrix(block)[np.r_[cases, others]]
        a, b = values[: len(cases)], values[len(cases) :]
        present_a, present_b = (~np.isnan(a)).sum(axis=0), (~np.isnan(b)).sum(axis=0)
        pairs, present = present_a * present_b, present_a + present_b
        above, below = (a[:, None] > b).sum(axis=(0, 1)), (a[:, None] < b).sum(axis=(0, 1))
        levels = 1 + (np.diff(np.sort(values, axis=0), axis=0) > 0).sum(axis=0)
        strong = np.abs(above - below) > 0.7 * pairs
        recoded = (levels <= _FEW_LEVELS) & (above + below > 0.9 * pairs)
        gaps = np.abs(present_a / len(a) - present_b / len(b)) > 0.5
        counter = (levels == len(values)) & (values == values.round()).all(axis=0)
        counter &= np.ptp(values, axis=0) < 3 * len(cohort.table)
        suspects += [block[j] for j in np.flatnonzero(strong | recoded | gaps | counter)]
        counts += [(levels <= _FEW_LEVELS).sum(), (present < len(values)).sum(), strong.sum()]
    return suspects, _Tried(len(names), *np.maximum(counts, 1).tolist())


def _judge_numbers(name: str, column: Floats, rows: Ints, event: Mask, tried: _Tried) -> Giveaway | None:
    values = column[rows]
    absent = np.isnan(values)
    return (
        _gaps(name, absent, event, tried.gappy)
        or _copy(name, pd.factorize(values)[0], event, tried.few_valued)
        or _counter(name, column, values[~absent], event[~absent])
        or _separates(name, values[~absent], event[~absent], tried)
    )


def _copy(name: str, codes: Ints, event: Mask, tried: int) -> Giveaway | None:
    """A few values, each of which stands for one class. A missing value has the code -1."""
    levels = codes.max() + 1
    codes, event = codes[codes >= 0], event[codes >= 0]
    if not 2 <= levels <= _FEW_LEVELS:
        return None
    guess = (np.bincount(codes, weights=event) > np.bincount(codes) / 2)[codes]
    agreeing = int((guess == event).sum())
    if agreeing == len(event) and levels <= 3:
        matches = _chance(guess, event) * (2**levels - 2) * tried <= 0.1 + 1e-9
    else:
        matches = _agrees(guess, event, 0.8 if levels <= 3 else 0.95, tried * 2**levels)
    reason = f"matches the outcome in {agreeing:,} of {len(event):,} patients"
    return Giveaway(name, "copy", reason) if matches else None


def _gaps(name: str, absent: Mask, event: Mask, tried: int) -> Giveaway | None:
    for guess, side in ((~absent, "with"), (absent, "without")):
        if _agrees(guess, event, 0.8, tried):
            extent = "only" if not (~absent & (event != (side == "with"))).any() else "almost only"
            return Giveaway(name, "gaps", f"is filled in {extent} for patients {side} the event")
    return None


def _counter(name: str, column: Floats, values: Floats, event: Mask) -> Giveaway | None:
    """Consecutive whole numbers, one a patient."""
    if len(values) < 12 or event.all() or not event.any() or (values != values.round()).any():
        return None
    steps = np.diff(np.unique(column[~np.isnan(column)]))
    if len(np.unique(values)) < len(values) or (steps == 1).mean() < 0.7:
        return None
    tracks = chance_of_auc(auc(values, event), event) < 0.01
    return Giveaway(name, "counter", "is a running number that tracks the outcome") if tracks else None


def _separates(name: str, values: Floats, event: Mask, tried: _Tried) -> Giveaway | None:
    """Many values, with next to no overlap between the classes."""
    a, b = values[event], values[~event]
    if min(len(a), len(b)) < _ENOUGH:
        return None
    area = auc(values, event)
    area = max(area, 1 - area)
    if area < 0.98 or chance_of_auc(area, event) * tried.columns > 0.001:
        return None
    spread = np.sqrt((a.var() * len(a) + b.var() * len(b)) / (len(values) - 2))
    difference = abs(a.mean() - b.mean()) / max(spread, 1e-6 * np.ptp(values))
    error = np.sqrt(1 / len(a) + 1 / len(b) + difference**2 / (2 * len(values)))
    far_apart = area >= 0.99 and difference + ndtri(0.01 / tried.strong) * error > _STRONGEST
    no_overlap = area == 1 and _chance_of_no_overlap(len(a), len(b)) * tried.strong < 0.05
    constant = min(np.ptp(a), np.ptp(b)) == 0 and area >= 0.99
    reason = f"separates the outcomes {'perfectly' if area == 1 else f'almost perfectly (AUROC {area:.3f})'}"
    return Giveaway(name, "separates", reason, bool(far_apart or no_overlap or constant))


def _thin_crowds(found: list[Giveaway]) -> list[Giveaway]:
    """A table of ranks is full of running numbers, and two unlike groups differ in many markers."""
    kinds = [giveaway.kind for giveaway in found]
    crowded = {kind for kind in ("counter", "separates") if kinds.count(kind) > _CROWD}
    return [
        replace(giveaway, certain=False) if giveaway.kind in crowded else giveaway
        for giveaway in found
        if not (giveaway.kind == "counter" and "counter" in crowded)
    ]


def _agrees(guess: Mask, event: Mask, least_kappa: float, tried: int) -> bool:
    """Whether Cohen's kappa is high, and beyond what the best of `tried` guesses reaches by chance."""
    if min(event.sum(), (~event).sum()) < _ENOUGH:
        return False
    expected = guess.mean() * event.mean() + (1 - guess.mean()) * (1 - event.mean())
    kappa = ((guess == event).mean() - expected) / (1 - expected)
    return bool(kappa >= least_kappa and _chance(guess, event) * tried < 0.001)


def _chance(guess: Mask, event: Mask) -> float:
    """The hypergeometric chance that a shuffled guess finds as many events."""
    n, events, guessed = len(event), event.sum(), guess.sum()
    hits = np.arange((guess & event).sum(), min(events, guessed) + 1)
    ways = _log_choose(events, hits) + _log_choose(n - events, guessed - hits)
    return float(np.exp(logsumexp(ways) - _log_choose(n, guessed)))


def _log_choose(n: int, k: Ints) -> Floats:
    return gammaln(n + 1) - gammaln(k + 1) - gammaln(n - k + 1)


def chance_of_auc(area: float, event: Mask) -> float:
    """The two-sided p-value of an AUROC, by the normal approximation, which errs high far from 0.5."""
    return float(2 * ndtr(-abs(area - 0.5) * np.sqrt(12 * event.sum() * (~event).sum() / (len(event) + 1))))


def _chance_of_no_overlap(cases: int, others: int) -> float:
    """How often a normal marker with a true AUROC of 0.95 puts every case above every other patient."""
    edges = np.linspace(-5, 8, 521)
    highest_other = np.diff(np.exp(others * log_ndtr(edges)))
    return float(highest_other @ np.exp(cases * log_ndtr(_STRONGEST - (edges[1:] + edges[:-1]) / 2)))
