"""Applies a locked signature to other cohorts, and counts each new patient once."""

from collections.abc import Sequence

import numpy as np

from markerscope.core.arrays import Mask
from markerscope.core.cohort.cohort import Cohort
from markerscope.core.errors import UserError
from markerscope.core.evaluation.overlap import fingerprint, training_rows
from markerscope.core.evaluation.pooling import pool_aurocs
from markerscope.core.evaluation.roster import same_people
from markerscope.core.evaluation.validation import Validation
from markerscope.core.evaluation.validation_part import Part
from markerscope.core.scores import Scores
from markerscope.core.scoring import Scoring, ScoringOptions, apply_signature
from markerscope.core.signature import Signature


def validate(
    signature: Signature,
    *cohorts: Cohort,
    options: ScoringOptions | None = None,
    reference: Cohort | None = None,
    trained_on: Cohort | None = None,
    by_study: bool = True,
) -> Validation:
    """Apply a signature unchanged to each cohort and judge it. See `summarise_validation`."""
    scorings = [
        apply_signature(signature, cohort, options, reference=reference, trained_on=trained_on)
        for cohort in cohorts
    ]
    return summarise_validation(scorings, by_study=by_study)


def summarise_validation(scorings: Sequence[Scoring], *, by_study: bool = True) -> Validation:
    """Judge one signature's scorings, with each patient counted once.

    Healthy controls, training patients and those recognised from an earlier cohort are left out. The summary
    is only as meaningful as the cohorts' outcomes are alike.
    """
    if not scorings:
        raise UserError("Give at least one cohort to validate on.")
    parts: list[Part] = []
    wholes: list[Scores] = []
    notes: list[str] = []
    for place, scoring in enumerate(scorings):
        cohort = scoring.cohort
        if not cohort.n:
            raise UserError(f"{cohort.name} has no patient with a known outcome, so it can't validate.")
        repeated = _seen_earlier(scoring, scorings[:place]) & ~scoring.training
        wholes.append(scoring.external.within(~repeated))
        studies = dict.fromkeys(cohort.studies[cohort.counted]) if cohort.studies is not None else {}
        groups = {cohort.name: cohort.counted}
        if by_study and len(studies) > 1:
            prefix = f"{cohort.name}: " * any(part.name in studies for part in parts)
            groups = {prefix + study: cohort.counted & (cohort.studies == study) for study in studies}
        for name, rows in groups.items():
            training = rows & scoring.training
            scores = (scoring.scores if training.sum() == rows.sum() else wholes[-1]).within(rows)
            unscored = rows & ~training & ~repeated & (np.isnan(scoring.total) | scoring.unmeasured[0])
            counts = (int(left.sum()) for left in (training, rows & repeated, unscored))
            parts.append(Part(name, scores.but(name=name), *counts))
        notes += [*scoring.notes, *scoring.unmeasured[1], *scoring.outcome_notes]
        if filled := int((wholes[-1].used & scoring.missing.any(axis=1)).sum()):
            notes.append(f"In {cohort.name}, missing cells were filled for {filled:,} of the patients.")
    aurocs = [part.auroc for part in parts if part.external and part.auroc]
    summary = pool_aurocs(aurocs) if len(aurocs) > 1 else None
    return Validation(
        scorings[0].signature,
        tuple(parts),
        tuple(wholes),
        tuple(dict.fromkeys(notes)),
        summary,
        by_study,
        tuple(scoring.options for scoring in scorings),
        tuple(scoring.reference for scoring in scorings),
        next((scoring.trained_on for scoring in scorings if scoring.trained_on), None),
    )


def _seen_earlier(scoring: Scoring, earlier: Sequence[Scoring]) -> Mask:
    cohort, seen = scoring.cohort, np.zeros(len(scoring.total), dtype=bool)
    for other in earlier:
        if other.cohort.table_hash == cohort.table_hash:
            return ~seen
        names = dict(zip(other.readings.columns.values(), scoring.readings.columns.values(), strict=True))
        if all(name in other.cohort.table for name in names):
            seen |= training_rows(fingerprint(other.cohort, list(names)), cohort, columns=names)
            seen |= same_people(other.cohort, cohort, columns=names)
    return seen
