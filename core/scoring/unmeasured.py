"""A marker with no value in a whole study is missing, though it has a column."""

import numpy as np

from markerscope.core.arrays import Floats, Mask
from markerscope.core.cohort.cohort import Cohort
from markerscope.core.errors import listed
from markerscope.core.scoring.options import MissingMarkers
from markerscope.core.scoring.sites import by_study


def unmeasured(
    markers: tuple[str, ...], cohort: Cohort, values: Floats, judged: Mask
) -> tuple[Mask, tuple[str, ...]]:
    """The `judged` rows of studies that lack a marker, and a sentence for each. Refuses if that is all."""
    lacking, reasons, absent = np.zeros(len(values), dtype=bool), [], []
    for study, rows in by_study(cohort, cohort.studies, ~cohort.controls):
        names = np.array(markers)[np.isnan(values[rows]).all(axis=0)].tolist()
        if names and (rows & judged).any():
            lacking |= rows & judged
            reasons.append(f"{study} has no value of {listed(names)}")
            absent += names
    if reasons and (lacking == judged).all():
        raise MissingMarkers(
            f"{'; '.join(reasons[:5])}, which the signature needs. A missing marker is never filled in.",
            list(dict.fromkeys(absent)),
        )
    return lacking, tuple(f"{reason}, so its patients are left out." for reason in reasons)
