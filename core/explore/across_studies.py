"""One marker's effect in each study, and over all of them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtri

from markerscope.core.cohort.cohort import Cohort
from markerscope.core.errors import UserError
from markerscope.core.evaluation.pooling import Pooled, pool
from markerscope.core.explore.contrast import hedges_g
from markerscope.core.preprocess.skew import log_offsets, logged


@dataclass(frozen=True, eq=False)
class AcrossStudies:
    cohort: Cohort
    marker: str
    studies: pd.DataFrame
    """By study: `n`, `events`, `effect`, `variance`, `low` and `high`; NaN where it lacks either outcome."""
    pooled: Pooled


def across_studies(cohort: Cohort, marker: str) -> AcrossStudies:
    """Hedges' g in each study, pooled by random effects (REML). A skewed marker is logged first.

    The interval of a study with one or two events is rough, as is the heterogeneity of under five studies.
    """
    if cohort.studies is None:
        raise UserError(f"{cohort.name} has no study column. Name one to compare studies.")
    values = cohort.matrix([marker])[cohort.counted]
    values = logged(values, log_offsets(values))
    studies, event, found = cohort.studies[cohort.counted], cohort.y[cohort.counted] == 1, {}
    for study in pd.unique(studies):
        rows = (studies == study) & ~np.isnan(values[:, 0])
        (effect,), (variance,) = hedges_g(values[rows], event[rows])
        found[study] = rows.sum(), event[rows].sum(), effect, variance
    table = pd.DataFrame.from_dict(found, orient="index", columns=["n", "events", "effect", "variance"])
    if table["effect"].isna().all():
        raise UserError(
            f"No study has varying values of {marker} under both outcomes. Choose another marker."
        )
    half = ndtri(0.975) * np.sqrt(table["variance"])
    table = table.assign(low=table["effect"] - half, high=table["effect"] + half).rename_axis("study")
    return AcrossStudies(cohort, marker, table, pool(table["effect"], table["variance"]))
