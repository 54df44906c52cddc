"""Notices training patients in another cohort without holding their values.

The fingerprint is a Bloom filter (Bloom 1970) of each patient's markers, rounded to three digits. It is
blunt on purpose: a patient sets only as many bits as leave some thirty impostors, among all plausible rows,
for each real one. Listing the rows that match therefore doesn't give the patients back. Overlap shows as
more matches than chance allows.

Anyone who already holds a patient's values can test whether that patient was in the training data.
"""

import base64
import hashlib
from collections.abc import Mapping, Sequence
from typing import Self

import numpy as np
from pydantic import Field, ValidationError, model_validator
from scipy.special import bdtrc

from markerscope.core.arrays import Floats, Ints, Mask
from markerscope.core.cohort.cohort import Cohort
from markerscope.core.errors import UserError
from markerscope.core.stored import Frozen

_ENOUGH_PROBES, _MOST_PROBES = 14, 20
_MOST_BYTES = 48_000
_IMPOSTOR_BITS = 5
_WITNESSES, _WITNESS_CANDIDATES = 4, 200
_FALSE_ALARM = 1e-3
_MISSING = np.iinfo(np.int64).min


class _Filter(Frozen):
    columns: tuple[str, ...] = Field(min_length=1)
    information: tuple[float, ...]
    """For each column, minus log2 of the chance that two patients share a value."""
    rows: int = Field(ge=1)
    spare: int = Field(ge=0)
    """Bits of each row's information that go unused, and so leave room for impostors."""
    probes: int = Field(ge=1, le=_MOST_PROBES)
    twins: float = Field(ge=0, le=1)
    """The share of training patients whose rounded row is also another's."""
    bits: str

    @model_validator(mode="after")
    def _whole(self) -> Self:
        if len(self.columns) != len(self.information) or not len(self.table):
            raise ValueError("incomplete filter")
        return self

    @property
    def table(self) -> Mask:
        return np.unpackbits(np.frombuffer(base64.b64decode(self.bits, validate=True), np.uint8)) > 0


class _Fingerprint(Frozen):
    filters: tuple[_Filter, ...]


def fingerprint(cohort: Cohort, markers: Sequence[str]) -> str:
    """What `training_rows` needs to recognise this cohort's patients, whatever their ids and order.

    Markers too coarse to tell patients apart get a second filter, which adds the most varied other columns.
    """
    rows = ~np.isnan(cohort.y)
    if not rows.any():
        return _Fingerprint(filters=()).model_dump_json()
    patients = cohort.patients[rows]
    filters = [_build(tuple(markers), _rounded(cohort.matrix(markers)[rows]), patients, _IMPOSTOR_BITS)]
    spent = max(int(sum(filters[0].information) - np.log2(filters[0].rows)) - _IMPOSTOR_BITS, 0)
    if spent < _ENOUGH_PROBES:
        roles = cohort.roles
        nearby = dict.fromkeys([*roles.covariates, *roles.comparators, *roles.markers[:_WITNESS_CANDIDATES]])
        others = [name for name in cohort.table[list(nearby)].select_dtypes("number") if name not in markers]
        if others:
            codes = _rounded(cohort.matrix(others)[rows])
            worth = _information(codes) * (codes != _MISSING).mean(axis=0)
            columns = (*markers, *(others[j] for j in np.argsort(-worth, kind="stable")[:_WITNESSES]))
            # A row must pass both filters, so they share one allowance of bits.
            codes = _rounded(cohort.matrix(columns)[rows])
            filters.append(_build(columns, codes, patients, _IMPOSTOR_BITS + spent))
    return _Fingerprint(filters=tuple(filters)).model_dump_json()


def training_rows(stored: str, cohort: Cohort, *, columns: Mapping[str, str] | None = None) -> Mask:
    """The rows of patients that the fingerprint recognises. `columns` gives markers their names here.

    It can't recognise values that were transformed since, or other samples from the same people.
    """
    try:
        filters = _Fingerprint.model_validate_json(stored).filters
    except ValidationError:
        raise UserError("The signature's fingerprint is damaged. Use the file as it was saved.") from None
    usable = []
    for bloom in filters:
        names = [(columns or {}).get(name, name) for name in bloom.columns]
        if all(name in cohort.table and cohort.table[name].dtype.kind == "f" for name in names):
            usable.append((bloom, _rounded(cohort.matrix(names))))
    found = _recognised(usable) if usable else np.zeros(len(cohort.table), dtype=bool)
    if len(usable) > 1:
        # The other columns may have been edited since, so that only the markers match.
        bloom, codes = usable[0]
        found[~found] = _recognised([(bloom, codes[~found])])
    return np.isin(cohort.patients, cohort.patients[found])


def _rounded(values: Floats) -> Ints:
    """A code for each value's first three digits, the same whatever noise a file format added."""
    known = np.isfinite(values)
    size = np.where(known & (np.abs(values) > 1e-290), np.abs(values), 0) * (1 + 1e-6)
    power = np.floor(np.log10(np.where(size > 0, size, 1)))
    digits = np.floor(size / 10.0 ** (power - 2) + 0.5)
    codes = np.sign(np.where(size > 0, values, 0)) * ((power + 400) * 900 + digits)
    return np.where(known, codes.astype(np.int64), _MISSING)


def _information(codes: Ints) -> Floats:
    bits = []
    for column in codes.T:
        counts = np.unique(column[column != _MISSING], return_counts=True)[1]
        bits.append(np.log2((counts.sum() * (counts.sum() - 1) + 2) / (counts @ (counts - 1) + 2)))
    return np.round(bits, 2)


def _probe_counts(codes: Ints, information: Sequence[float], rows: int, spare: int, most: int) -> Ints:
    """How many bits stand for each row: fewer when its values are coarse or missing."""
    known = np.where(codes != _MISSING, np.round(np.multiply(information, 100)), 0).sum(axis=1) / 100
    return np.clip(np.floor(known - np.log2(rows) - spare), 0, most).astype(np.int64)


def _positions(codes: Ints, probes: int, size: int) -> Ints:
    digests = b"".join(hashlib.shake_128(row.tobytes()).digest(4 * probes) for row in codes.astype("<i8"))
    return np.frombuffer(digests, "<u4").reshape(-1, probes).astype(np.int64) % size


def _build(columns: tuple[str, ...], codes: Ints, patients: Ints, spare: int) -> _Filter:
    codes = np.unique(np.column_stack([patients, codes]), axis=0)[:, 1:]
    information = tuple(_information(codes).tolist())
    codes, copies = np.unique(codes, axis=0, return_counts=True)
    # A filter that is half full, at 1.44 bits a probe, gives one bit of evidence for each probe.
    most = int(np.clip(8 * _MOST_BYTES / 1.44 // len(codes), 1, _MOST_PROBES))
    probes = _probe_counts(codes, information, len(codes), spare, most)
    table = np.zeros(8 * int(np.ceil(max(1.44 * probes.sum(), 1) / 8)), dtype=bool)
    table[_positions(codes, most, len(table))[np.arange(most) < probes[:, None]]] = True
    return _Filter(
        columns=columns,
        information=information,
        rows=len(codes),
        spare=spare,
        probes=most,
        twins=round(float(copies[(copies > 1) & (probes > 0)].sum() / copies.sum()), 6),
        bits=base64.b64encode(np.packbits(table).tobytes()).decode(),
    )


def _matches(bloom: _Filter, codes: Ints) -> tuple[Mask, Ints]:
    """Whether all of each row's bits are set, and how many those are."""
    table = bloom.table
    probes = _probe_counts(codes, bloom.information, bloom.rows, bloom.spare, bloom.probes)
    probed = np.arange(bloom.probes) < probes[:, None]
    return np.all(table[_positions(codes, bloom.probes, len(table))] | ~probed, axis=1), probes


def _recognised(filters: Sequence[tuple[_Filter, Ints]]) -> Mask:
    """The rows that pass every filter, if there are more of them than chance allows."""
    joined = np.hstack([codes for _, codes in filters])
    _, first, rows = np.unique(joined, axis=0, return_index=True, return_inverse=True)
    match, probes, chance = (
        np.ones(len(first), dtype=bool),
        np.zeros(len(first), np.int64),
        np.ones(len(first)),
    )
    for bloom, codes in filters:
        passed, count = _matches(bloom, codes[first])
        match, probes, chance = match & passed, probes + count, chance * bloom.table.mean() ** count
    chance = np.minimum(chance + filters[-1][0].twins, 1)
    # Rows with fewer values match by chance more often, so each level of evidence is tested apart.
    levels = [probes == level for level in np.unique(probes[probes > 0])]
    p = [bdtrc(match[level].sum() - 1, level.sum(), chance[level].max()) for level in levels]
    if not levels or min(p) * len(levels) >= _FALSE_ALARM:
        return np.zeros(len(joined), dtype=bool)
    # Rows with too few values to test count as training patients only when nearly all the others are.
    return (match if match[probes > 0].mean() > 0.9 else match & (probes > 0))[rows.ravel()]
