"""Which markers differ between two groups of patients."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from markerscope.core.arrays import Mask
from markerscope.core.cohort.cohort import Cohort
from markerscope.core.errors import UserError, listed
from markerscope.core.explore.contrast import contrast
from markerscope.core.explore.group_tests import benjamini_hochberg
from markerscope.core.explore.groups import several_studies
from markerscope.core.preprocess.skew import log_offsets, logged
from markerscope.core.progress import Progress, silent

FALSE_DISCOVERY_RATE = 0.05
_BLOCK_CELLS = 500_000


def marker_table(
    cohort: Cohort, *, markers: Sequence[str] | None = None, progress: Progress = silent
) -> pd.DataFrame:
    """One row a marker, strongest evidence first: `n`, `events`, `effect`, `auc`, `p`, `q` and `logged`.

    `effect` is Hedges' g, positive when the marker is higher with the event, and taken on a log scale where
    `logged`. `auc` is never flipped. `p` is Mann-Whitney's and `q` Benjamini and Hochberg's. Each patient
    counts once, and is compared only with patients of the same study. The top rows' effects and AUROCs are
    optimistic, because they were picked for being large.
    """
    if not 0 < cohort.events < cohort.n:
        raise UserError(
            f"Markers can't be compared: {cohort.events} of the {cohort.n} patients with a known outcome in "
            f"{cohort.name} had the event. It needs patients with the event and patients without."
        )
    rows, studies = cohort.counted, cohort.studies
    if studies is not None and not set(studies[rows & (cohort.y == 1)]) & set(
        studies[rows & (cohort.y == 0)]
    ):
        raise UserError(
            f"No value of {cohort.roles.study} has patients both with and without the event, so a difference "
            "between outcomes can't be told from one between studies. If that column is not a study, change "
            "its role."
        )
    return compare_rows(cohort, rows, cohort.y == 1, strata=studies, markers=markers, progress=progress)


def compare_rows(
    cohort: Cohort,
    rows: Mask,
    case: Mask,
    *,
    strata: np.ndarray | None = None,
    markers: Sequence[str] | None = None,
    progress: Progress = silent,
) -> pd.DataFrame:
    """`marker_table` for any split: among `rows`, those in `case` against the rest."""
    names = list(cohort.markers if markers is None else markers)
    if not names:
        raise UserError(
            f"{cohort.name} has no markers to compare. Give at least one numeric column that role."
        )
    matrix, parts = cohort.matrix(names), []
    step = max(1, _BLOCK_CELLS // int(rows.sum()))
    for start in range(0, len(names), step):
        progress(start / len(names), f"{start:,} of {len(names):,} markers")
        values = matrix[rows, start : start + step]
        offsets = log_offsets(values)
        found = contrast(logged(values, offsets), case[rows], None if strata is None else strata[rows])
        counts = {"n": found.n.astype(int), "events": found.cases.astype(int)}
        numbers = {"effect": found.effect, "auc": found.auc, "p": found.p, "q": np.nan}
        parts.append(pd.DataFrame({**counts, **numbers, "logged": ~np.isnan(offsets)}))
    table = pd.concat(parts).set_axis(pd.Index(names, name="marker"))
    table["q"] = benjamini_hochberg(table["p"])
    return table.iloc[np.lexsort((-table["effect"].abs(), table["p"]))]


def differing(table: pd.DataFrame) -> pd.DataFrame:
    """The rows of a marker table that pass the false discovery rate."""
    return table[table["q"] < FALSE_DISCOVERY_RATE]


def summarise(table: pd.DataFrame, cohort: Cohort) -> str:
    """A marker table in one sentence."""
    tested, found = int(table["p"].notna().sum()), differing(table)
    if not tested:
        return "No marker can be tested: none varies and has values under both outcomes."
    within = " within studies" if several_studies(cohort) else ""
    between = f"by outcome{within}"
    rate = f"a {FALSE_DISCOVERY_RATE:.0%} false discovery rate"
    if found.empty:
        if tested == 1:
            return f"{table.index[0]} does not differ clearly {between} (p = {table['p'].iloc[0]:.2g})."
        return (
            f"No marker differs clearly {between} once {tested:,} tests are allowed for; the nearest is "
            f"{table.index[0]} (q = {table['q'].iloc[0]:.2f})."
        )
    leaders = listed(
        f"{name} ({'higher' if auc > 0.5 else 'lower'})" for name, auc in found["auc"][:3].items()
    )
    if tested == 1:
        return f"{leaders} differs {between} (p = {table['p'].iloc[0]:.2g})."
    if len(found) == 1:
        return f"1 of {tested:,} markers differs {between} at {rate}: {leaders}."
    return f"{len(found):,} of {tested:,} markers differ {between} at {rate}, led by {leaders}."
