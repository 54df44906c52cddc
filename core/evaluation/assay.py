"""Moves a signature to another assay, from samples measured on both."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy.special import expit

from markerscope.core.arrays import Floats
from markerscope.core.cohort.cohort import Cohort
from markerscope.core.errors import UserError, listed
from markerscope.core.evaluation.agreement import Agreement, BandAgreement, correlation
from markerscope.core.evaluation.cutoffs import band_names
from markerscope.core.evaluation.pairing import Pairs, pair_samples
from markerscope.core.preprocess.skew import logged
from markerscope.core.scoring import Scoring, ScoringOptions, apply_signature
from markerscope.core.scoring.apply import weighted_total
from markerscope.core.scoring.training import with_range
from markerscope.core.signature import Cutoffs, Signature, Term

FEWEST_PAIRS = 10
_WEAK, _STRONG = 0.5, 0.9
_LOG_GAIN = 0.9
"""A marker's readings are logged when that leaves under this share of the scatter about its line."""
_OFFSETS = np.array([0.1, 0.01, 1e-6])
"""Tried before the log, as shares of the typical reading. The first is what training uses."""


@dataclass(frozen=True, eq=False)
class Transfer:
    signature: Signature
    """Takes the new assay's readings, and keeps the original's scale and cut-offs."""
    cohort: Cohort
    ids: np.ndarray
    first: Floats
    second: Floats
    """Each sample's weighted sum on the two assays. The second uses a mapping fitted without that sample."""
    markers: pd.DataFrame
    """A row a marker: the line from its reading to the signature's scale, and how well it fits."""
    lower_is_more: bool
    notes: tuple[str, ...]

    @cached_property
    def agreement(self) -> Agreement:
        return Agreement.of(self.first, self.second)

    @cached_property
    def bands(self) -> BandAgreement:
        """At the signature's cut-offs, or else by thirds of the first assay's scores."""
        cutoffs, sums = self.signature.cutoffs, np.array([self.first, self.second])
        if cutoffs is None:
            rule_out, rule_in = np.quantile(self.first, [1 / 3, 2 / 3])
            cutoffs = Cutoffs(rule_out=rule_out, rule_in=rule_in)
        elif self.signature.prevalence:
            sums = expit(sums)
        return BandAgreement.of(*(band_names(row, cutoffs) for row in sums))

    @property
    def unit(self) -> str:
        return "log odds" if self.signature.prevalence else "score"

    @property
    def sentence(self) -> str:
        band = "band" if self.signature.cutoffs else "third of the scores"
        return (
            f"On {self.agreement.n:,} samples, the two assays' scores correlate at r = "
            f"{self.agreement.r.text('.2f')}; {self.bands.same.value:.0%} fall in the same {band}, and "
            f"{self.bands.opposite or 'none'} in opposite ones."
        )

    @property
    def tone(self) -> Literal["good", "caution"]:
        return "good" if self.agreement.r.value >= _STRONG and not self.bands.opposite else "caution"

    def to_dict(self) -> dict[str, Any]:
        agreement, bands = self.agreement, self.bands
        return {
            "verdict": self.sentence,
            "n": agreement.n,
            "r": agreement.r.value,
            "ci": agreement.r[1:],
            "concordance": agreement.concordance,
            "bias": agreement.bias,
            "limits": agreement.limits,
            "bands": {"same": bands.same.value, "kappa": bands.kappa, "counts": bands.counts.to_numpy()},
            "lower_is_more": self.lower_is_more,
            "markers": self.markers.rename(columns=lambda name: name.lower().replace(" ", "_")).to_dict(
                "records"
            ),
            "notes": self.notes,
        }


def transfer(
    signature: Signature,
    cohort: Cohort,
    other: Cohort | None = None,
    *,
    assay: str | None = None,
    lower_is_more: bool | None = None,
    options: ScoringOptions | None = None,
) -> Transfer:
    """Map a new assay on to the one in `cohort`, which the signature can already score. See `map_assay`."""
    scoring = apply_signature(signature, cohort, options)
    return map_assay(scoring, other, assay=assay, lower_is_more=lower_is_more)


def map_assay(
    scoring: Scoring,
    other: Cohort | None = None,
    *,
    assay: str | None = None,
    lower_is_more: bool | None = None,
) -> Transfer:
    """Fit a line for each marker, from the new assay's readings to the signature's scale. No outcome is read.

    The readings are in `other`, or in further columns of the scored cohort; `assay` picks among several.
    `lower_is_more` is for times and cycles to threshold, and is inferred unless given. The line is the
    geometric mean regression, which allows for error in both assays and keeps the spread, so that cut-offs
    carry over. It holds only over the range of these samples.
    """
    signature = scoring.signature
    pairs = pair_samples(scoring, other, assay)
    known = np.isfinite(pairs.standard) & np.isfinite(pairs.readings)
    varied = [len(np.unique(x[rows])) > 2 and np.ptp(z[rows]) > 0 for x, z, rows in _by_marker(pairs, known)]
    if (short := (known.sum(axis=0) < FEWEST_PAIRS) | ~np.array(varied)).any():
        raise UserError(
            f"A mapping needs at least {FEWEST_PAIRS} samples with varied readings on both assays. There are "
            f"too few for {listed(np.array(signature.markers)[short])}. Check that the sample ids match."
        )
    raw = pairs.readings
    offsets = np.array([_log_offset(x, z, rows) for x, z, rows in _by_marker(pairs, known)])
    pairs = replace(pairs, readings=logged(raw, offsets))
    r = np.array([correlation(x[rows], z[rows]) for x, z, rows in _by_marker(pairs, known)])
    falls = bool(r.sum() < 0)
    if lower_is_more not in (None, falls):
        raise UserError(
            f"These readings {'fall' if falls else 'rise'} as the first assay's rise (r = {r.mean():.2f}), "
            "which is the opposite of what was declared. Check the direction, and the sample ids."
        )
    # A weak correlation can't be trusted for its sign.
    signs = np.where(np.abs(r) >= _WEAK, np.sign(r), -1 if falls else 1)
    terms, lines, held_out = [], [], np.empty(raw.shape)
    for j, (x, z, rows) in enumerate(_by_marker(pairs, known)):
        slope = signs[j] * z[rows].std() / x[rows].std()
        intercept = z[rows].mean() - slope * x[rows].mean()
        held_out[:, j] = intercept + slope * x
        held_out[rows, j] = _left_out(x[rows], z[rows], signs[j])
        term, offset = signature.terms[j], None if np.isnan(offsets[j]) else float(offsets[j])
        terms.append(with_range(_mapped(term, pairs.names[j], slope, intercept, offset), raw[:, j], pairs.y))
        lines.append((slope * term.scale, intercept * term.scale + term.center))
    first, second = weighted_total(signature, pairs.standard), weighted_total(signature, held_out)
    both = np.isfinite(first) & np.isfinite(second)
    if both.sum() < FEWEST_PAIRS or not np.ptp(first[both]):
        raise UserError(f"Only {both.sum()} samples have a score on both assays; it needs {FEWEST_PAIRS}.")
    table = pd.DataFrame({"Marker": signature.markers, "Samples": known.sum(axis=0), "r": r})
    table[["Slope", "Intercept"]] = lines
    if np.isfinite(pairs.replicate_sd).any():
        table["Replicate SD"] = pairs.replicate_sd
    notes = [*scoring.notes, *pairs.notes, *["A lower reading means more of the marker."] * falls]
    if (logs := ~np.isnan(offsets)).any():
        notes.append(
            f"The lines of {listed(table['Marker'][logs])} are fitted to the readings' natural logs."
        )
    if (against := (signs < 0) != falls).any():
        names = listed(table["Marker"][against])
        notes.append(f"Unlike the others, a {'higher' if falls else 'lower'} reading of {names} means more.")
    if (weak := np.abs(r) < _WEAK).any():
        notes.append(f"The assays agree poorly on {listed(table['Marker'][weak])}, which adds noise.")
    note = f"Transferred to {pairs.assay} on {both.sum():,} paired samples. {signature.origin.note}".strip()
    moved = signature.but(
        name=f"{signature.name} on {pairs.assay}",
        terms=tuple(terms),
        normalisation=(),
        harmonisation=None,
        origin=signature.origin.but(
            assay=pairs.assay,
            note=note,
            fingerprint=None,
            simulated=signature.origin.simulated or scoring.cohort.simulated,
        ),
    )
    return Transfer(
        moved, scoring.cohort, pairs.ids[both], first[both], second[both], table, falls, (*notes,)
    )


def _by_marker(pairs: Pairs, known: np.ndarray) -> list[tuple[Floats, Floats, np.ndarray]]:
    return list(zip(pairs.readings.T, pairs.standard.T, known.T, strict=True))


def _log_offset(x: Floats, z: Floats, rows: np.ndarray) -> float:
    """What to add to a marker's readings before a log, or NaN if they lie straighter without one."""
    if np.nanmin(x) < 0:
        return np.nan
    x, z = x[rows], z[rows]
    offsets = np.exp(np.log(x[x > 0]).mean()) * _OFFSETS
    scatter = [1 - correlation(np.log(x + offset), z) ** 2 for offset in offsets]
    straighter = min(scatter) < _LOG_GAIN * (1 - correlation(x, z) ** 2)
    return float(offsets[np.argmin(scatter)]) if straighter else np.nan


def _left_out(x: Floats, z: Floats, sign: float) -> Floats:
    """Each sample's `z` from the line through all the others."""
    n, dx, dz = len(x), x - x.mean(), z - z.mean()
    x_squares, z_squares = (np.maximum(d @ d - d**2 * n / (n - 1), 0) for d in (dx, dz))
    return z.mean() - dz / (n - 1) + sign * np.sqrt(z_squares / x_squares) * dx * n / (n - 1)


def _mapped(term: Term, name: str, slope: float, intercept: float, log_offset: float | None) -> Term:
    """The term whose centred and scaled reading is `intercept + slope * reading`, up to its sign."""
    fill = None if term.fill is None else ((term.fill - term.center) / term.scale - intercept) / slope
    return Term(
        name=name,
        coefficient=term.coefficient * np.sign(slope),
        log_offset=log_offset,
        fill=fill,
        center=-intercept / slope,
        scale=1 / abs(slope),
    )
