"""Notices other samples from the same people, by their ids.

Ids such as 1, 2, 3 recur between hospitals, and so can their outcomes when files are sorted. The evidence is
therefore that patients with the same id and outcome are also high or low in the same columns.

A roster is what a signature keeps for this. Each of its bits says whether two random sums over all the
patients have the same sign (Charikar 2002). One patient's part in either sum says nothing of that, so an id
can't be looked up: only much of the cohort at once agrees with the bits.
"""

import base64
import hashlib
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from pydantic import Field
from scipy.special import bdtrc, stdtr

from markerscope.core.arrays import Mask
from markerscope.core.cohort.cohort import Cohort
from markerscope.core.stored import Frozen

_FEWEST_KEPT, _MOST_KEPT = 20, 300
_MOST_COLUMNS, _MOST_COMPARED = 8, 200
_FEWEST_SHARED = 5
_FALSE_ALARM = 1e-3


class Roster(Frozen):
    columns: tuple[str, ...] = Field(min_length=1, max_length=_MOST_COLUMNS)
    share: float = Field(gt=0, le=1)
    """Of all ids, the share that takes part, drawn by their hash."""
    bits: str = Field(pattern=r"^([A-Za-z0-9+/]{4})+$", max_length=1000)
    """In base 64. There are no more than there were values, which is too few to solve for them."""


def rosters(cohort: Cohort, markers: Sequence[str]) -> tuple[Roster, ...]:
    """One of the markers and one of the covariates. A cohort without ids, or a very small one, has none."""
    if _ids(cohort) is None or cohort.n < _FEWEST_KEPT:
        return ()
    found, share = [], min(1.0, _MOST_KEPT / cohort.n)
    for names in filter(None, (markers, cohort.roles.covariates)):
        columns = tuple(names[:_MOST_COLUMNS])
        ranks = _drawn(_ranks(cohort, cohort.counted, {name: name for name in columns}), share)
        if size := int(np.count_nonzero(ranks)) // 24 * 24:
            bits = base64.b64encode(np.packbits(_signs(ranks, size)).tobytes()).decode()
            found.append(Roster(columns=columns, share=share, bits=bits))
    return tuple(found)


def on_roster(kept: Sequence[Roster], cohort: Cohort, rows: Mask, *, columns: Mapping[str, str]) -> bool:
    """Whether many of these rows are the rosters' patients. It can't say which."""
    if _ids(cohort) is None or not (rows := rows & cohort.counted).any():
        return False
    for roster in kept:
        here = {name: columns.get(name, name) for name in roster.columns}
        stored = np.unpackbits(np.frombuffer(base64.b64decode(roster.bits), np.uint8)) > 0
        same = _signs(_drawn(_ranks(cohort, rows, here), roster.share), len(stored)) == stored
        if bdtrc(same.sum() - 1, len(same), 0.5) * len(kept) < _FALSE_ALARM:
            return True
    return False


def same_people(known: Cohort, cohort: Cohort, *, columns: Mapping[str, str]) -> Mask:
    """The rows of `cohort` with an id of `known`, if the two mean the same people by their ids.

    `columns` leads from the names in `known` to those in `cohort`.
    """
    ids, known_ids = _ids(cohort), _ids(known)
    nobody = np.zeros(len(cohort.table), dtype=bool)
    if ids is None or known_ids is None or (shared := ids.isin(known_ids[known.counted].dropna())).sum() == 0:
        return nobody
    groups = [known.roles.covariates, [*columns, *known.markers[:_MOST_COMPARED]]]
    for names in filter(None, groups):
        before = _ranks(known, known.counted, {name: name for name in names})
        after = _ranks(cohort, cohort.counted, {name: columns.get(name, name) for name in names})
        before, after = before.align(after, join="inner")
        alike = (before * after).sum(axis=1).to_numpy()
        if len(alike) >= _FEWEST_SHARED and alike.mean() > 0:
            t = alike.mean() * np.sqrt(len(alike)) / max(alike.std(ddof=1), 1e-12)
            if stdtr(len(alike) - 1, -t) * len(groups) < _FALSE_ALARM:
                return shared.to_numpy()
    return nobody


def _ids(cohort: Cohort) -> pd.Series | None:
    column = cohort.roles.patient or cohort.roles.id
    return cohort.labels(column).str.strip().str.casefold() if column else None


def _ranks(cohort: Cohort, rows: Mask, columns: Mapping[str, str]) -> pd.DataFrame:
    """By id and outcome, each value's rank among those of its study and outcome: -0.5 to 0.5, or else 0."""
    ids = _ids(cohort)
    present = {name: column for name, column in columns.items() if column in cohort.table}
    if ids is None or not present or not (rows := rows & ids.notna().to_numpy()).any():
        return pd.DataFrame()
    values = cohort.table[list(present.values())][rows].set_axis(list(present), axis="columns")
    for name in values.select_dtypes(exclude="number"):
        codes = pd.factorize(values[name].astype("str"), sort=True)[0]
        values[name] = np.where(codes < 0, np.nan, codes)
    groups = values.groupby([cohort.y[rows], *([] if cohort.studies is None else [cohort.studies[rows]])])
    ranks = ((groups.rank() - 0.5) / groups.transform("count") - 0.5).fillna(0)
    keys = [f"{name}\n{y:.0f}" for name, y in zip(ids[rows], cohort.y[rows], strict=True)]
    return ranks.groupby(np.array(keys)).sum()


def _drawn(ranks: pd.DataFrame, share: float) -> pd.DataFrame:
    draws = np.array([int.from_bytes(_random(key, 4)) for key in ranks.index])
    return ranks.loc[draws < share * 2**32]


def _signs(ranks: pd.DataFrame, size: int) -> Mask:
    sums = np.zeros(2 * size)
    for name, values in ranks.items():
        noise = b"".join(_random(f"{key}\n{name}", size // 4) for key in ranks.index)
        flips = np.unpackbits(np.frombuffer(noise, np.uint8)).reshape(-1, 2 * size)
        sums += values.to_numpy(dtype=np.float64) @ (2.0 * flips - 1)
    positive = sums.round(9) > 0
    return positive[:size] == positive[size:]


def _random(key: str, length: int) -> bytes:
    return hashlib.shake_128(key.encode()).digest(length)
