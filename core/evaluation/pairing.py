"""Lines up each sample's values on two assays, merging replicates."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from markerscope.core.arrays import Floats
from markerscope.core.cohort.cohort import Cohort
from markerscope.core.errors import Question, UserError, listed
from markerscope.core.scoring import Scoring
from markerscope.core.scoring.matching import match_markers
from markerscope.core.scoring.replicates import assay_columns


@dataclass(frozen=True, eq=False)
class Pairs:
    """The matrices are samples by the signature's terms."""

    assay: str
    names: tuple[str, ...]
    """What each marker is called on the new assay."""
    ids: np.ndarray
    y: Floats
    standard: Floats
    """The first assay, on the signature's centred and scaled values."""
    readings: Floats
    """The new assay: the median of each sample's replicates."""
    replicate_sd: Floats
    notes: tuple[str, ...]


def second_assays(scoring: Scoring, other: Cohort | None) -> dict[str, dict[str, list[str]]]:
    """The sets of columns that could be the new assay, as `assay_columns` gives them."""
    markers = scoring.signature.markers
    if other is not None:
        found = assay_columns(markers, other)
        return found or {"": {name: [column] for name, column in match_markers(markers, other).items()}}
    own = scoring.readings.columns
    return {
        assay: {name: columns[own[name]] for name in markers}
        for assay, columns in assay_columns(list(own.values()), scoring.cohort).items()
        if assay
    }


def pair_samples(scoring: Scoring, other: Cohort | None, assay: str | None) -> Pairs:
    """Replicates are numbered columns, or rows that share a sample's name."""
    cohort, markers = scoring.cohort, scoring.signature.markers
    source = cohort if other is None else other
    assays = second_assays(scoring, other)
    if not assays:
        raise UserError(
            f"{cohort.name} has no second set of columns for the markers, such as {markers[0]}_LAMP or "
            f"{markers[0]}_LAMP_1. Add them, or give the new assay as its own table with the same sample ids."
        )
    if assay is None and len(assays) == 1:
        (assay,) = assays
    if assay is None or assay not in assays:
        message = f"Which columns of {source.name} are the new assay: {listed(map(repr, assays))}?"
        raise Question(message, option="assay", choices=list(assays))
    for table in (cohort, source) if other is not None else ():
        if not (table.roles.id or table.roles.patient):
            raise UserError(f"{table.name} has no id column, so its samples can't be paired. Add one.")
    first_ids, second_ids = (_sample_names(*sides) for sides in ((cohort, source), (source, cohort)))
    first = pd.DataFrame(np.c_[scoring.standard, cohort.y]).groupby(first_ids, sort=False).median()
    ids = first.index.intersection(pd.unique(second_ids), sort=False)
    readings, spreads, most = [], [], 1
    for name in markers:
        wells = source.matrix(assays[assay][name])
        wells = np.where(np.isfinite(wells), wells, np.nan)
        samples = pd.Series(wells.ravel()).groupby(np.repeat(second_ids, wells.shape[1]))
        readings.append(samples.median()[ids])
        spreads.append(np.sqrt(samples.var().mean()))
        most = max(most, int(samples.count().max()))
    notes = [f"Each sample's reading is the median of up to {most} replicates."] * (most > 1)
    if alone := len({*first_ids, *second_ids}) - len(ids):
        notes.append(f"{alone:,} samples are on one assay only, and were left out.")
    names = tuple(f"{name}_{assay}" if assay else name for name in markers)
    values = first.loc[ids].to_numpy()
    return Pairs(
        assay or source.name,
        names,
        ids.to_numpy(),
        values[:, -1],
        values[:, :-1],
        np.column_stack(readings),
        np.array(spreads),
        tuple(notes),
    )


def _sample_names(cohort: Cohort, other: Cohort) -> np.ndarray:
    """The ids; or the patient column, where the ids name wells and so are not in the other table."""
    if cohort is other and cohort.roles.time and not cohort.roles.id:
        return np.arange(1, len(cohort.table) + 1).astype(str).astype(object)
    if cohort.roles.time and pd.Index(cohort.ids).has_duplicates:
        raise UserError(f"{cohort.name} has several time points a patient. Keep one, or add sample ids.")
    if cohort.roles.patient and not set(cohort.ids) & set(other.ids):
        return cohort.but(roles=cohort.roles.but(id=None)).ids
    return cohort.ids
