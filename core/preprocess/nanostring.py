"""NanoString nCounter normalisation by the control probes that come with every sample."""

import numpy as np

from markerscope.core.arrays import Floats
from markerscope.core.cohort.cohort import Cohort
from markerscope.core.errors import UserError, listed
from markerscope.core.preprocess.frozen import FrozenNormalisation


def probes(cohort: Cohort, kind: str) -> tuple[str, ...]:
    """The "Positive", "Negative" or "Housekeeping" columns. POS_F is too near the background to use."""
    names = cohort.table.columns
    return tuple(names[names.str.startswith(f"{kind}:") & ~names.str.startswith("Positive:POS_F")])


def fit_nanostring(cohort: Cohort) -> FrozenNormalisation:
    """The average levels of the positive controls and of the housekeeping probes that every sample has."""
    positive = _level(cohort, probes(cohort, "Positive"))
    names = tuple(name for name in probes(cohort, "Housekeeping") if cohort.table[name].notna().all())
    frozen = FrozenNormalisation(method="nanostring", positive_level=float(positive.mean()))
    if not names:
        return frozen
    housekeeping = _level(cohort, names) * positive.mean() / positive
    return frozen.but(housekeeping=names, housekeeping_level=float(housekeeping.mean()))


def apply_nanostring(counts: Floats, cohort: Cohort, frozen: FrozenNormalisation) -> Floats:
    """Raise counts below a sample's mean negative control to it, then scale the sample by its controls.

    Scaling by the housekeeping probes takes in the positive controls' factor, which cancels. It misleads
    when the disease changes the housekeeping genes.
    """
    if negative := probes(cohort, "Negative"):
        background = cohort.table[list(negative)].mean(axis=1).fillna(0).to_numpy()
        counts = np.maximum(counts, background[:, None])
    names = frozen.housekeeping or probes(cohort, "Positive")
    level = frozen.housekeeping_level or frozen.positive_level or 1.0
    return counts * (level / _level(cohort, names))[:, None]


def _level(cohort: Cohort, names: tuple[str, ...]) -> Floats:
    """Each sample's geometric mean of some probes."""
    if absent := [name for name in names or ["Positive:POS_A(128)"] if name not in cohort.table.columns]:
        raise UserError(
            f"NanoString normalisation needs control probes such as {listed(absent)}, which {cohort.name} "
            "lacks. Open the RCC files themselves, which hold them."
        )
    level = np.exp(np.log(np.maximum(cohort.matrix(names), 1)).mean(axis=1))
    if np.isnan(level).any():
        raise UserError(
            f"NanoString control probes are missing for {listed(cohort.ids[np.isnan(level)])}. Leave those "
            "samples out, or turn NanoString normalisation off."
        )
    return level
