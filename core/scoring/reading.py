"""Takes a signature's markers from a cohort, converted and normalised as in training."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from markerscope.core.arrays import Floats
from markerscope.core.cohort.cohort import Cohort
from markerscope.core.cohort.limits import beyond_limits
from markerscope.core.cohort.roles import Roles
from markerscope.core.errors import UserError, listed
from markerscope.core.preprocess.harmoniser import REFERENCE_PATIENTS
from markerscope.core.preprocess.normalise import apply_frozen, is_logged, looks_logged, with_values
from markerscope.core.scoring.matching import match_markers
from markerscope.core.scoring.options import ScoringOptions
from markerscope.core.scoring.replicates import with_replicates_merged
from markerscope.core.signature import Signature


@dataclass(frozen=True, eq=False)
class Readings:
    values: Floats
    """Rows by terms, on the scale of each term's `low` and `high`."""
    as_read: Floats
    columns: dict[str, str]
    logged: bool
    """Whether `values` are logs of the numbers in the file."""
    notes: tuple[str, ...]
    limits: Floats
    """-1 or 1 where the file said only that a value was below or above a limit; otherwise 0."""


def needs_whole_sample(signature: Signature) -> bool:
    """Whether normalising a sample takes more than the signature's own markers."""
    return any(step.method != "log" for step in signature.normalisation)


def read_markers(
    signature: Signature, cohort: Cohort, options: ScoringOptions, *, like: Readings | None = None
) -> Readings:
    """`like` comes from reference samples, which settle whether a few rows are to be logged."""
    markers = signature.markers
    if signature.origin.assay:
        cohort = with_replicates_merged(cohort, markers)
    columns = match_markers(markers, cohort, given=options.columns)
    if unknown := [name for name in options.factors if name not in markers]:
        raise UserError(f"The signature has no marker {listed(unknown)}. Its markers are {listed(markers)}.")
    as_read = cohort.matrix(list(columns.values()))
    values = np.where(np.isfinite(as_read), as_read, np.nan)
    limits = np.column_stack([beyond_limits(cohort, column) for column in columns.values()])
    notes = [f"{column} was read as {name}." for name, column in columns.items() if name != column]
    notes += [f"{name} was multiplied by {factor:g}." for name, factor in options.factors.items()]
    factors = np.array([options.factors.get(name, 1.0) for name in markers])
    logged = is_logged(cohort) & np.isin(list(columns.values()), cohort.markers)
    if (undo := logged & (factors != 1)).any():
        values[:, undo] = np.log2(_antilog(values[:, undo]) * factors[undo] + 1)
    values[:, ~logged] *= factors[~logged]
    if options.convert:
        values = _antilog(values) if options.convert == "antilog2" else _log(values, cohort)
        notes.append(
            f"Every marker was converted {'to' if options.convert == 'log2' else 'from'} log2(x + 1)."
        )
        logged[:] = options.convert == "log2"
    if needs_whole_sample(signature):
        whole = apply_frozen(_renamed(cohort, columns, values), signature.normalisation)
        return Readings(whole.matrix(markers), as_read, columns, True, tuple(notes), limits)
    if options.convert:
        wanted = bool(signature.normalisation or logged.any())
    elif like:
        wanted = like.logged
    elif signature.normalisation:
        optional = signature.normalisation[0].on_import and not logged.any()
        wanted = not (optional and _already_logs(signature, values))
    else:
        wanted = bool(logged.any()) and not _trained_unlogged(signature)
    if wanted:
        values[:, ~logged] = _log(values[:, ~logged], cohort)
    elif logged.any():
        values[:, logged] = _antilog(values[:, logged])
        notes.append("The log taken on import was undone, as training used none.")
    elif signature.normalisation and signature.origin.kind != "published":
        notes.append("The values were taken to be logs already.")
    _at_limits(signature, values, limits, moved=like is not None or options.scale == "match")
    return Readings(values, as_read, columns, wanted, tuple(notes), limits)


def _at_limits(signature: Signature, values: Floats, limits: Floats, *, moved: bool) -> None:
    """A value beyond a limit takes training's extreme, since the file's own is another patient's.

    Training's says nothing about values that are yet to be harmonised. There, a whole study keeps its own.
    """
    if not moved and (signature.harmonisation is None or signature.harmonisation.method == "none"):
        for j, term in enumerate(signature.terms):
            values[limits[:, j] < 0, j], values[limits[:, j] > 0, j] = term.low, term.high
    elif len(values) < REFERENCE_PATIENTS:
        values[limits != 0] = np.nan


def _log(values: Floats, cohort: Cohort) -> Floats:
    if (values < 0).any():
        raise UserError(
            f"{cohort.name} has negative values, so they can't be logged. If they are logs already, convert "
            "them from log2 first."
        )
    return np.log2(values + 1)


def _antilog(values: Floats) -> Floats:
    return np.exp2(np.minimum(values, 300)) - 1


def _already_logs(signature: Signature, values: Floats) -> bool:
    """Training files were logged on import. Only a whole study can show that it needs no such step."""
    if len(values) < REFERENCE_PATIENTS or not looks_logged(values):
        return False
    known = [
        j for j, term in enumerate(signature.terms) if term.quantiles and np.isfinite(values[:, j]).any()
    ]
    if not known or (values < 0).any():
        return True
    typical = np.array([signature.terms[j].quantiles for j in known])[:, 1]
    middle = np.nanmedian(values[:, known], axis=0)
    return bool(np.abs(middle - typical).sum() < np.abs(np.log2(middle + 1) - typical).sum())


def _trained_unlogged(signature: Signature) -> bool:
    return not looks_logged(np.array([0.5, *(term.high or 0 for term in signature.terms)]))


def _renamed(cohort: Cohort, columns: dict[str, str], values: Floats) -> Cohort:
    """Every marker and control probe, with the signature's markers under their own names."""
    names = {column: name for name, column in columns.items()}
    table: pd.DataFrame = cohort.table.drop(columns=list({*columns} - {*names}), errors="ignore")
    markers = dict.fromkeys([*(names.get(name, name) for name in cohort.markers), *columns])
    roles = Roles(markers=tuple(markers), study=cohort.roles.study)
    return with_values(cohort.but(table=table.rename(columns=names), roles=roles), values, list(columns))
