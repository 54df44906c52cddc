"""What a signature remembers of its training data: ranges, and who was in it."""

from collections.abc import Iterable
from decimal import ROUND_CEILING, ROUND_FLOOR, Context
from pathlib import PurePath

import numpy as np

from markerscope.core.arrays import Floats, Mask
from markerscope.core.cohort.cohort import Cohort
from markerscope.core.evaluation.overlap import fingerprint, training_rows
from markerscope.core.evaluation.roster import on_roster, rosters, same_people
from markerscope.core.preprocess.moments import FEWEST
from markerscope.core.preprocess.normalise import apply_frozen
from markerscope.core.scoring.scale import PERCENTILES
from markerscope.core.signature import Signature, Term


def with_training(signature: Signature, cohort: Cohort) -> Signature:
    """The signature with the ranges, fingerprint and rosters of its training cohort, as read."""
    normalised = apply_frozen(cohort, signature.normalisation) if signature.normalisation else cohort
    known = ~np.isnan(cohort.y)
    columns = zip(signature.terms, normalised.matrix(signature.markers)[known].T, strict=True)
    terms = tuple(with_range(term, values, cohort.y[known]) for term, values in columns)
    origin = signature.origin.but(
        cohort_hash=cohort.hash,
        fingerprint=fingerprint(cohort, signature.markers),
        rosters=rosters(cohort, signature.markers),
    )
    return signature.but(terms=terms, origin=origin)


def with_range(term: Term, values: Floats, y: Floats) -> Term:
    """The term with the range and typical values of `values`, rounded, the range outwards."""
    values, y = values[np.isfinite(values)], y[np.isfinite(values)]
    if not len(values):
        return term
    classes = [values[y == outcome] for outcome in (0, 1)]
    return term.but(
        low=float(Context(4, ROUND_FLOOR).create_decimal(str(values.min()))),
        high=float(Context(4, ROUND_CEILING).create_decimal(str(values.max()))),
        quantiles=_short(np.percentile(values, PERCENTILES)),
        medians=_short(map(np.median, classes)) if min(map(len, classes)) >= FEWEST else None,
    )


def _short(values: Iterable[float]) -> tuple[float, ...]:
    return tuple(float(f"{value:.4g}") for value in values)


def seen_in_training(signature: Signature, cohort: Cohort, columns: dict[str, str]) -> Mask:
    """The rows of patients that the signature was fitted to, or that its markers were chosen on."""
    origin = signature.origin
    seen = np.zeros(len(cohort.table), dtype=bool)
    if origin.cohort_hash == cohort.hash:
        return ~seen
    if origin.fingerprint:
        seen = training_rows(origin.fingerprint, cohort, columns=columns)
    if origin.datasets and not cohort.simulated:
        names = {PurePath(source).stem.split("_series")[0] for source in cohort.sources}
        if names & set(origin.datasets) or (cohort.n, cohort.events) == (origin.n, origin.events):
            return np.ones_like(seen)
        if cohort.studies is not None:
            seen |= np.isin(cohort.studies, origin.datasets)
    return seen


def sampled_again(
    signature: Signature, cohort: Cohort, columns: dict[str, str], seen: Mask, trained_on: Cohort | None
) -> tuple[Mask, tuple[str, ...]]:
    """The rows, besides those `seen`, that are other samples of training patients, and what to say."""
    again, notes = np.zeros_like(seen), []
    if trained_on is not None and not seen.all():
        again = same_people(trained_on, cohort, columns=columns) & ~seen
    if count := len(np.unique(cohort.patients[again])):
        notes.append(
            f"In {cohort.name}, {count:,} patients are training patients, by their ids, outcomes and values."
        )
    if on_roster(signature.origin.rosters, cohort, ~seen & ~again, columns=columns):
        again = ~seen
        notes.append(
            f"Many patients in {cohort.name} are training patients, by their ids, outcomes and values, so "
            "none counts as new. To tell them from any who are, open or give the training cohort too."
        )
    return again, tuple(notes)
