"""Who some patients are, and what sets them apart from the rest."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from markerscope.core.arrays import Ints
from markerscope.core.cohort.cohort import Cohort
from markerscope.core.errors import UserError, listed
from markerscope.core.explore.groups import first_samples, several_studies
from markerscope.core.explore.markers import compare_rows
from markerscope.core.progress import Progress, silent

_FEWEST = 2
_MOST_COLUMNS = 20


@dataclass(frozen=True, eq=False)
class Subgroup:
    members: pd.DataFrame
    """The chosen samples, with the columns that describe them."""
    markers: pd.DataFrame
    """`n`, `effect` and `auc` against the other patients, largest difference first; empty with too few."""
    sentence: str


def describe_subgroup(cohort: Cohort, rows: Ints, *, progress: Progress = silent) -> Subgroup:
    """Compare the samples at these positions in the table with the other patients, one sample each.

    There are no p-values: a group picked from a map of the markers differs in them by construction.
    """
    if not len(rows) or np.min(rows) < 0 or np.max(rows) >= len(cohort.table):
        raise UserError(
            f"Choose at least one of the rows of {cohort.name}, numbered 0 to {len(cohort.table) - 1}."
        )
    chosen = np.isin(np.arange(len(cohort.table)), rows)
    inside = first_samples(cohort, chosen)
    outside = first_samples(cohort, ~np.isin(cohort.patients, cohort.patients[chosen]) & ~cohort.controls)
    markers = pd.DataFrame(columns=["n", "effect", "auc"])
    if min(inside.sum(), outside.sum()) >= _FEWEST:
        table = compare_rows(cohort, inside | outside, inside, progress=progress).dropna(subset="p")
        markers = table[["n", "effect", "auc"]]

    roles = cohort.roles
    described = [roles.patient, roles.outcome, roles.study, roles.time, roles.severity, roles.control]
    columns = [name for name in dict.fromkeys([*described, *roles.comparators, *roles.covariates]) if name]
    members = cohort.table.loc[chosen, columns[:_MOST_COLUMNS]].set_axis(
        pd.Index(cohort.ids[chosen], name="Sample")
    )

    count = int(inside.sum())
    parts = [f"{chosen.sum():,} samples from {count:,}" if chosen.sum() > count else f"{count:,}"]
    parts[0] += " patient is selected." if count == 1 else " patients are selected."
    ours, others = (cohort.y[side & ~np.isnan(cohort.y)] for side in (inside, outside))
    if len(ours) and len(others):
        parts.append(
            f"{ours.sum():,.0f} of {len(ours):,} ({ours.mean():.0%}) have “{cohort.outcome_names[1]}”, "
            f"against {others.mean():.0%} of the rest."
        )
    if healthy := int(cohort.controls[inside].sum()):
        parts.append(f"Healthy controls among them: {healthy:,}.")
    if cohort.studies is not None and several_studies(cohort):
        shares = pd.Series(cohort.studies[inside]).value_counts(normalize=True)
        if shares.iloc[0] > 0.5:
            parts.append(f"{shares.iloc[0]:.0%} come from {shares.index[0]}.")
    if len(markers):
        top = (f"{name} ({'higher' if auc > 0.5 else 'lower'})" for name, auc in markers["auc"][:3].items())
        parts.append(f"They differ most in {listed(top)}.")
    return Subgroup(members, markers, " ".join(parts))
