"""One marker's values by outcome or by grade, with a test."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from markerscope.core.cohort.cohort import Cohort
from markerscope.core.errors import UserError
from markerscope.core.explore.contrast import contrast
from markerscope.core.explore.group_tests import kruskal_wallis
from markerscope.core.explore.groups import (
    CONTROL,
    first_samples,
    groups_of,
    ranks_within_studies,
    several_studies,
)

MOST_GROUPS = 12


@dataclass(frozen=True, eq=False)
class Distribution:
    cohort: Cohort
    marker: str
    by: str
    samples: pd.DataFrame
    """`id`, `group` and `value`: one sample a patient, then the healthy controls, who are not in the test."""
    test: str
    p: float


def distribution(cohort: Cohort, marker: str, *, by: str | None = None) -> Distribution:
    """A marker in each group of a column, the outcome by default.

    Two groups get the marker table's test; more get Kruskal-Wallis. Both use ranks within studies.
    """
    by = by or cohort.roles.outcome
    if by is None:
        raise UserError(f"{cohort.name} has no outcome. Name a column to compare {marker} by.")
    values, groups = cohort.matrix([marker]), groups_of(cohort, by)
    patients = ~cohort.controls & ~pd.isna(groups)
    rows = cohort.counted if by == cohort.roles.outcome else first_samples(cohort, patients)
    compared = groups[rows].remove_unused_categories()
    if len(compared.categories) > MOST_GROUPS:
        raise UserError(
            f"{by} has {len(compared.categories):,} different values, and at most {MOST_GROUPS} groups can "
            "be compared. Choose a column of grades."
        )
    within = several_studies(cohort) and by != cohort.roles.study
    if len(compared.categories) == 2:
        strata = cohort.studies[rows] if within and cohort.studies is not None else None
        test, p = "Mann-Whitney", float(contrast(values[rows], compared.codes == 1, strata).p[0])
    else:
        ranked = ranks_within_studies(cohort, rows, [marker]).to_numpy() if within else values[rows]
        result = kruskal_wallis(
            [ranked[compared.codes == code, 0] for code in range(len(compared.categories))]
        )
        test, p = result.name, result.p

    names = np.where(cohort.controls, CONTROL, groups.astype(object))
    order = list(dict.fromkeys([CONTROL, *compared.categories]))
    shown = (rows | first_samples(cohort, cohort.controls)) & ~np.isnan(values[:, 0])
    group = pd.Categorical(names[shown], categories=order).remove_unused_categories()
    samples = pd.DataFrame({"id": cohort.ids[shown], "group": group, "value": values[shown, 0]})
    return Distribution(cohort, marker, by, samples, test + " within studies" * within, p)
