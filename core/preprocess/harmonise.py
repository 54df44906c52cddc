"""Which way to harmonise a cohort's studies."""

import numpy as np
import pandas as pd

from markerscope.core.cohort.cohort import Cohort
from markerscope.core.errors import listed
from markerscope.core.explore.study_effects import study_effects
from markerscope.core.preprocess.harmoniser import Harmoniser, NeedsReference
from markerscope.core.preprocess.moments import FEWEST
from markerscope.core.recipe import Harmonisation, Recipe

__all__ = ["METHOD_NAMES", "Harmoniser", "NeedsReference", "choose_harmonisation", "resolved_method"]

METHOD_NAMES: dict[Harmonisation, str] = {
    "none": "No harmonising",
    "coconut": "COCONUT",
    "combat": "ComBat",
    "standardise": "Standardising by study",
}

_SMALL_SHARE = 0.1
_SMALL_OFFSET = 1.0
"""Below both, differences between studies are of the size that case mix alone gives."""
_MOST_LOST = 0.1
"""The share of patients who may be in studies too small to adjust."""


def study_sizes(cohort: Cohort) -> pd.DataFrame:
    """Each study's number of patient samples and of healthy controls."""
    kinds = pd.DataFrame({"patients": ~cohort.controls, "controls": cohort.controls})
    return kinds.groupby(cohort.studies if cohort.studies is not None else np.zeros(len(kinds))).sum()


def choose_harmonisation(cohort: Cohort) -> tuple[Harmonisation, str]:
    """A sound method for a (normalised) cohort, and the reason in a sentence. It reads no outcome."""
    sizes = study_sizes(cohort).query("patients > 0")
    if len(sizes) < 2:
        return "none", "All the patients come from one study, so there is nothing to harmonise."
    effects = study_effects(cohort)
    if effects.share < _SMALL_SHARE and not (effects.offsets > _SMALL_OFFSET).any():
        return "none", (
            "The studies differ little, like sites that share an assay, so harmonising would mostly remove "
            "real differences between their patients."
        )
    lacking = sizes.index[sizes["controls"] < FEWEST]
    if lacking.empty:
        return "coconut", (
            "Every study has healthy controls, so COCONUT can line the studies up on those and keep real "
            "differences between their patients."
        )
    lost = sizes["patients"][sizes.max(axis=1) < FEWEST].sum() / sizes["patients"].sum()
    if lost > _MOST_LOST or np.isnan(effects.share):
        return "none", "The studies are too small, or share too few markers, to be compared and adjusted."
    without = (
        "no study has"
        if len(lacking) == len(sizes)
        else f"{listed(lacking, 3)} lack{'s' * (len(lacking) == 1)}"
    )
    return "standardise", (
        f"The studies differ, and {without} the {FEWEST} healthy controls that COCONUT needs, so each "
        "study's patients are given the same level and spread."
    )


def resolved_method(cohort: Cohort, recipe: Recipe) -> Harmonisation:
    """The recipe's method, with "auto" settled for this (normalised) cohort."""
    return choose_harmonisation(cohort)[0] if recipe.harmonise == "auto" else recipe.harmonise
