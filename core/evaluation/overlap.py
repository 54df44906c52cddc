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

import numpy as np
from pydantic import ConfigDict, Field, ValidationError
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


class _Fingerprint(Frozen):
    model_config = ConfigDict(extra="ignore")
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
        tables = [np.unpackbits(np.frombuffer(base64.b64decode(f.bits), np.uint8)) > 0 for f in filters]
    except (ValidationError, ValueError):
        filters, tables = (), [np.zeros(0, dtype=bool)]
    if not all(map(len, tables)) or any(len(f.columns) != len(f.information) for f in filters):
        raise UserError("The signature's fingerprint is damaged. Use the file as it was saved.")
    found = np.zeros(len(cohort.table), dtype=bool)
    for bloom, table in zip(reversed(filters), reversed(tables), strict=True):
        names = [(columns or {}).get(name, name) for name in bloom.columns]
        if all(name in cohort.table and cohort.table[name].dtype == np.float64 for name in names):
            matches = _recognised(bloom, table, _rounded(cohort.matrix(names)))
            # The sharper filter is tried first; the blunter one would only add chance matches to it.
            if matches.sum() > (2 * found.sum() if found.any() else 0):
                found |= matches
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


def _recognised(bloom: _Filter, table: Mask, codes: Ints) -> Mask:
    codes, rows = np.unique(codes, axis=0, return_inverse=True)
    probes = _probe_counts(codes, bloom.information, bloom.rows, bloom.spare, bloom.probes)
    probed = np.arange(bloom.probes) < probes[:, None]
    match = (table[_positions(codes, bloom.probes, len(table))] | ~probed).all(axis=1)
    levels = np.unique(probes[probes > 0])
    tested, matched = (np.bincount(probes[side], minlength=bloom.probes + 1)[levels] for side in (..., match))
    chance = np.minimum(table.mean() ** levels + bloom.twins, 1)
    beyond_chance = bdtrc(matched - 1, tested, chance) < _FALSE_ALARM / max(len(levels), 1)
    if not beyond_chance.any():
        return np.zeros(len(rows), dtype=bool)
    # Rows with too few values to test count as training patients only when nearly all the others are.
    return (match if matched.sum() > 0.9 * tested.sum() else match & (probes > 0))[rows.ravel()]
