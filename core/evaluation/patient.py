"""One patient's risk, and why."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from markerscope.core.arrays import Floats, Mask
from markerscope.core.cohort.cohort import Cohort
from markerscope.core.cohort.limits import UNSTATED
from markerscope.core.cohort.readers.numbers import NUMBER_CHANGES
from markerscope.core.cohort.roles import Roles
from markerscope.core.errors import UserError, listed
from markerscope.core.evaluation.cutoffs import band_names
from markerscope.core.scoring import Scoring, ScoringOptions, apply_signature
from markerscope.core.scoring.scale import WILD
from markerscope.core.signature import Signature, Term

_READ_AS = {*NUMBER_CHANGES, "missing_codes"} - {UNSTATED}


@dataclass(frozen=True, eq=False)
class Assessment:
    """Risks, bands and flags for each row of a scoring.

    `prevalence` restates the risks for a place where the event is commoner or rarer. Bands don't move with
    it, as they keep the sensitivity and specificity that the cut-offs were chosen for.
    """

    scoring: Scoring
    prevalence: float | None = None

    def __post_init__(self) -> None:
        if self.prevalence is not None and self.signature.prevalence is None:
            raise UserError(
                f"{self.signature.name} gives a bare score, so a prevalence has no meaning for it."
            )
        if self.prevalence is not None and not 0 < self.prevalence < 1:
            raise UserError(
                f"A prevalence of {self.prevalence:g} is impossible. Give a share between 0 and 1."
            )

    @property
    def signature(self) -> Signature:
        return self.scoring.signature

    @property
    def ids(self) -> np.ndarray:
        return self.scoring.cohort.ids

    @property
    def assumed(self) -> float | None:
        """The prevalence that the risks assume; None for a bare score."""
        return self.prevalence or self.signature.prevalence

    @property
    def unproven(self) -> bool:
        """Whether the signature's interval in training reached down to chance."""
        ci = self.signature.origin.ci
        return ci is not None and ci[0] <= 0.5

    @cached_property
    def _wild(self) -> Mask:
        return (np.abs(self.scoring.beyond) > WILD) & self.scoring.checked[:, None]

    @cached_property
    def scores(self) -> Floats:
        """The weighted sums, withheld where a value is too far from the training range to be believed."""
        return np.where(self._wild.any(axis=1), np.nan, self.scoring.total)

    @cached_property
    def risks(self) -> Floats | None:
        if self.signature.prevalence is None:
            return None
        return expit(self.scores + (logit(self.assumed) - logit(self.signature.prevalence)))

    @cached_property
    def bands(self) -> np.ndarray:
        if self.signature.cutoffs is None:
            return np.full(len(self.scores), None)
        values = self.scores if self.risks is None else expit(self.scores)
        return band_names(values, self.signature.cutoffs)

    @cached_property
    def flags(self) -> list[list[str]]:
        """For each row, what its reader should know, in sentences."""
        scoring, names = self.scoring, np.array(self.signature.markers)
        flags: list[list[str]] = [[] for _ in self.scores]
        for row in np.flatnonzero(scoring.missing.any(axis=1)):
            missing = listed(names[scoring.missing[row]])
            lost = np.isnan(scoring.total[row])
            flags[row].append(f"No value for {missing}: {'no score' if lost else 'a typical one was used'}.")
        for row, column in np.argwhere(scoring.beyond):
            side = "above" if scoring.beyond[row, column] > 0 else "below"
            flags[row].append(
                f"{names[column]} is far {side} the {scoring.range_name}: check its units."
                if self._wild[row, column]
                else f"{names[column]} is {side} the {scoring.range_name}."
            )
        for row, column in np.argwhere(scoring.readings.limits * ~scoring.missing):
            side, end = (
                ("below", "lowest") if scoring.readings.limits[row, column] < 0 else ("above", "highest")
            )
            flags[row].append(f"{names[column]} is {side} its limit: the {end} known value was used.")
        for row in np.flatnonzero(scoring.training):
            flags[row].append("This patient seems to have been in the training data.")
        return flags

    @property
    def notes(self) -> tuple[str, ...]:
        """What opening the file did to the signature's markers, and what scoring then did."""
        used = set(self.scoring.readings.columns.values())
        opening = (
            line.message
            for line in self.scoring.cohort.log
            if line.code.startswith("per_patient_")
            or (line.code in _READ_AS and used.intersection(line.columns))
        )
        return (*opening, *self.scoring.notes)

    def value_text(self, row: int) -> str:
        if np.isnan(self.scores[row]):
            return "–"
        return f"{self.scores[row]:.2f}" if self.risks is None else risk_text(self.risks[row])

    def sentence(self, row: int) -> str:
        if np.isnan(self.scores[row]):
            return f"This patient gets no score{self._why_unscored(row)}."
        band = f", in the {self.bands[row]} band" if self.bands[row] else ""
        if self.assumed is None:
            return f"This patient's score is {self.value_text(row)}{band}. Higher is worse; it is not a risk."
        event = f"“{self.signature.origin.outcome}”" if self.signature.origin.outcome else "the event"
        return (
            f"This patient's risk of {event} is {self.value_text(row)}{band}, assuming that "
            f"{risk_text(self.assumed)} of such patients have it." + self._doubt
        )

    @property
    def _doubt(self) -> str:
        picked = self.signature.origin.hand_picked
        if self.unproven:
            where = "even by its optimistic training figure" if picked else "on held-out patients"
            return f" Don't rely on it: the signature was no better than chance {where}."
        return " Its markers were picked by hand, so its training AUROC is optimistic." * picked

    def _why_unscored(self, row: int) -> str:
        names, missing = np.array(self.signature.markers), self.scoring.missing[row]
        if self._wild[row].any():
            return f": the value of {listed(names[self._wild[row]])} is too unlikely to believe"
        return f" without more of the values: {listed(names[missing])}"

    def explanation(self, row: int) -> pd.DataFrame:
        """A row a marker, the most influential first. Contributions and the intercept sum to the score."""
        scoring = self.scoring
        values = scoring.readings.values[row]
        table = pd.DataFrame(
            {
                "Marker": self.signature.markers,
                "Value": np.exp2(values) - 1 if scoring.readings.logged else values,
                "Training range": [
                    training_range(term, logged=scoring.readings.logged) if scoring.own_scale else None
                    for term in self.signature.terms
                ],
                "Contribution": scoring.contributions[row],
                "Flag": np.select(
                    [scoring.missing[row], scoring.beyond[row] > 0, scoring.beyond[row] < 0],
                    ["Missing", "Above range", "Below range"],
                    "",
                ),
            }
        )
        table = table.drop(columns="Training range") if table["Training range"].isna().all() else table
        return table.sort_values(
            "Contribution", key=np.abs, ascending=False, kind="stable", ignore_index=True
        )

    def table(self) -> pd.DataFrame:
        """A row for each sample. `risk` is empty for a bare score."""
        risks = np.nan if self.risks is None else self.risks
        flags = [" ".join(row) for row in self.flags]
        columns = {"id": self.ids, "risk": risks, "band": self.bands, "score": self.scores}
        return pd.DataFrame(columns | {"prevalence": self.assumed, "flags": flags})

    def to_dict(self) -> dict[str, Any]:
        markers, contributions = self.signature.markers, self.scoring.contributions.tolist()
        risks = [None] * len(self.scores) if self.risks is None else self.risks.tolist()
        rows = zip(self.ids, risks, self.bands, self.scores.tolist(), self.flags, contributions, strict=True)
        return {
            "signature": self.signature.name,
            "prevalence": self.assumed,
            "patients": [
                {"id": name, "risk": risk, "band": band, "score": score, "flags": flags}
                | {"contributions": dict(zip(markers, parts, strict=True))}
                for name, risk, band, score, flags, parts in rows
            ],
            "notes": self.notes,
        }


def assess(
    signature: Signature,
    patients: Cohort | Mapping[str, float | None],
    *,
    prevalence: float | None = None,
    options: ScoringOptions | None = None,
    reference: Cohort | None = None,
) -> Assessment:
    """Assess a cohort's rows, or one patient given as a value for each marker."""
    cohort = patients if isinstance(patients, Cohort) else one_patient(patients)
    return Assessment(apply_signature(signature, cohort, options, reference=reference), prevalence)


def one_patient(values: Mapping[str, float | None]) -> Cohort:
    table = pd.DataFrame([list(values.values())], columns=list(values), dtype=np.float64)
    return Cohort("this patient's row", table, Roles(markers=tuple(values)))


def risk_text(risk: float) -> str:
    """A percentage that never rounds to certainty."""
    if not 0.001 <= risk <= 0.99:
        return "under 0.1%" if risk < 0.5 else "over 99%"
    return f"{risk:.1%}" if risk < 0.0995 else f"{risk:.0%}"


def training_range(term: Term, *, logged: bool) -> str | None:
    """In the units of the file, when `logged` says that the term's range is of their logs."""
    if term.low is None or term.high is None:
        return None
    ends = np.exp2([term.low, term.high]) - 1 if logged else (term.low, term.high)
    return " to ".join(np.format_float_positional(end, 4, fractional=False, trim="-") for end in ends)
