"""From a signature and a cohort to each patient's score."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from markerscope.core.arrays import Floats, Mask
from markerscope.core.cohort.cohort import Cohort
from markerscope.core.cohort.roles import Roles
from markerscope.core.scores import Basis, Scores
from markerscope.core.scoring.namesakes import told_apart
from markerscope.core.scoring.options import ScoringOptions
from markerscope.core.scoring.reading import Readings, read_markers
from markerscope.core.scoring.sites import Reference, place
from markerscope.core.scoring.training import sampled_again, seen_in_training
from markerscope.core.scoring.unmeasured import unmeasured
from markerscope.core.signature import Signature


@dataclass(frozen=True, eq=False, repr=False)
class Scoring:
    """A signature applied to a cohort. The matrices are rows by the signature's terms."""

    signature: Signature
    cohort: Cohort
    readings: Readings
    training: Mask
    """The rows of patients that the signature has seen."""
    checked: Mask
    """The rows whose scale is in question: not training samples, healthy controls or any that are trusted."""
    standard: Floats
    """Centred and scaled values; NaN where a cell is missing."""
    beyond: Floats
    """Standard deviations above (positive) or below the training range; zero inside it."""
    own_scale: bool
    """False once values were harmonised, when three standard deviations stand in for that range."""
    notes: tuple[str, ...]
    """What was done to the values, in sentences."""
    by_itself: bool
    """Whether a study was harmonised on its own rows, so that each of its scores depends on the others."""
    options: ScoringOptions
    reference: Cohort | None
    trained_on: Cohort | None = None
    """The training cohort, if it may have helped to recognise patients."""

    @property
    def range_name(self) -> str:
        return "training range" if self.own_scale else "usual range"

    @cached_property
    def missing(self) -> Mask:
        return np.isnan(self.standard)

    @cached_property
    def contributions(self) -> Floats:
        """Each marker's part of the weighted sum, with missing cells filled."""
        return _contributions(self.signature, self.standard)

    @cached_property
    def total(self) -> Floats:
        return weighted_total(self.signature, self.standard)

    @cached_property
    def scores(self) -> Scores:
        """Every row's score: external, or apparent when any training patient is among them."""
        prevalence = self.signature.prevalence
        values = self.total if prevalence is None else expit(self.total)
        basis: Basis = "apparent" if (self.training & ~self.cohort.controls).any() else "external"
        return Scores(self.signature.name, self.cohort, values, basis, prevalence=prevalence)

    @cached_property
    def unmeasured(self) -> tuple[Mask, tuple[str, ...]]:
        """The new patients whose whole study lacks a marker, and why they can't judge the signature."""
        new = self.cohort.counted & ~self.training
        return unmeasured(self.signature.markers, self.cohort, self.readings.values, new)

    @property
    def external(self) -> Scores:
        """The scores of patients that the signature has never seen, in studies that have its markers."""
        return self.scores.within(~self.training & ~self.unmeasured[0]).but(basis="external")

    @property
    def outcome_notes(self) -> tuple[str, ...]:
        """A reminder when the cohort's event is not named as the one that the risks are of."""
        trained = self.signature.origin.outcome
        if not (trained and self.signature.prevalence and self.cohort.roles.outcome):
            return ()
        judged = self.cohort.outcome_names[1]
        note = (
            f"It was trained for “{trained}” and is judged on “{judged}”: if these differ, don't expect its "
            "risks or cut-offs to hold."
        )
        return (note,) * (trained != judged)

    def for_judging(self) -> tuple[Scores, tuple[str, ...]]:
        """The scores with training patients left out, unless all are, and what a reader should be told."""
        scores, external = self.scores, self.external
        notes = (*self.notes, *self.unmeasured[1], *self.outcome_notes)
        if scores.basis == "external":
            return external, notes
        if not external.n:
            return scores, notes
        seen = scores.within(self.training).n
        return external, (*notes, f"{seen:,} patients were in its training data, and are left out.")


def weighted_total(signature: Signature, standard: Floats) -> Floats:
    """The weighted sum, which is the log odds for a risk. NaN where over half of the weight is missing."""
    total, lost = np.full(len(standard), signature.intercept), np.zeros(len(standard))
    weights, missing = [abs(term.coefficient) for term in signature.terms], np.isnan(standard)
    # Term by term: a matrix product can round identical rows differently, and so break their tie.
    for j, contribution in enumerate(_contributions(signature, standard).T):
        total += contribution
        lost += weights[j] * missing[:, j]
    return np.where((lost > sum(weights) * (0.5 + 1e-9)) | missing.all(axis=1), np.nan, total)


def _contributions(signature: Signature, standard: Floats) -> Floats:
    terms = signature.terms
    fills = [np.nan if term.fill is None else (term.fill - term.center) / term.scale for term in terms]
    return np.where(np.isnan(standard), fills, standard) * [term.coefficient for term in terms]


def _training(signature: Signature, cohort: Cohort, readings: Readings) -> Mask:
    """Training patients are recognised in the file's own units, and again once converted."""
    seen = seen_in_training(signature, cohort, readings.columns)
    if not np.array_equal(readings.as_read, readings.values, equal_nan=True):
        table = pd.DataFrame(readings.values, columns=list(signature.markers))
        converted = seen_in_training(signature, Cohort("", table, Roles(), simulated=True), {})
        seen = seen | np.isin(cohort.patients, cohort.patients[converted])
    return seen


def apply_signature(
    signature: Signature,
    cohort: Cohort,
    options: ScoringOptions | None = None,
    *,
    reference: Cohort | None = None,
    trained_on: Cohort | None = None,
    **option_keywords: Any,
) -> Scoring:
    """Apply a signature unchanged, keeping each step. Outcomes serve only to recognise training patients.

    `reference` holds samples measured in the same way as `cohort`, to harmonise on in place of its own rows.
    `trained_on` is the training cohort, with which other samples of its patients are found one by one.
    Raises `MissingMarkers`, `SameName`, `OtherScale` or `NeedsReference`, which `ScoringOptions` or
    `reference` settle.
    """
    options = (options or ScoringOptions()).but(**option_keywords)
    anchor = None if reference is None else Reference.of(signature, reference, options)
    like = anchor.readings if anchor else None
    readings = read_markers(signature, cohort, options, like=like)
    seen = _training(signature, cohort, readings)
    again, recognised = sampled_again(signature, cohort, readings.columns, seen, trained_on)
    training = seen | again
    named = cohort if anchor else told_apart(signature, cohort, readings.values, training, options)
    if named is not cohort:
        readings = read_markers(signature, named, options, like=like)
    checked = ~seen & ~cohort.controls & (options.scale != "trust")
    placed = place(signature, named, readings.values, options, anchor, checked=checked)
    trusted = ("The check for another scale was turned off.",) * (options.scale == "trust")
    notes = (*recognised, *readings.notes, *placed.notes, *trusted)
    return Scoring(
        signature,
        cohort,
        readings,
        training,
        checked,
        placed.standard,
        placed.beyond,
        placed.own_scale,
        notes,
        placed.by_itself,
        options,
        reference,
        trained_on if again.any() else None,
    )


def score(
    signature: Signature,
    cohort: Cohort,
    options: ScoringOptions | None = None,
    *,
    reference: Cohort | None = None,
    **option_keywords: Any,
) -> Scores:
    """Each row's risk, or bare score if the signature has no prevalence. See `apply_signature`."""
    return apply_signature(signature, cohort, options, reference=reference, **option_keywords).scores
