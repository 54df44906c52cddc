"""Which markers rise and fall together."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from markerscope.core.cohort.cohort import Cohort
from markerscope.core.errors import UserError
from markerscope.core.explore.groups import first_samples, ranks_within_studies, several_studies

MOST_MARKERS = 200
_FEWEST_PAIRS = 5


def correlations(cohort: Cohort, markers: Sequence[str]) -> pd.DataFrame:
    """Spearman's correlations, ordered by average-linkage clustering so that like markers are adjacent.

    Each patient counts once, healthy controls not at all, and ranks are taken within studies. A pair of
    markers uses the patients who have both, and is NaN with fewer than five.
    """
    from scipy.cluster.hierarchy import leaves_list, linkage

    names = list(dict.fromkeys(markers))
    if not 2 <= len(names) <= MOST_MARKERS:
        raise UserError(
            f"Correlations take 2 to {MOST_MARKERS} markers, not {len(names):,}. Choose more, or fewer."
        )
    rows = first_samples(cohort, ~cohort.controls)
    if several_studies(cohort):
        matrix = ranks_within_studies(cohort, rows, names).corr(min_periods=_FEWEST_PAIRS)
    else:
        values = pd.DataFrame(cohort.matrix(names)[rows], columns=names)
        matrix = values.corr("spearman", min_periods=_FEWEST_PAIRS)
    distances = 1 - matrix.fillna(0).to_numpy()[np.triu_indices(len(names), 1)]
    order = leaves_list(linkage(distances.clip(0), "average", optimal_ordering=True))
    return matrix.iloc[order, order].rename_axis("marker")
