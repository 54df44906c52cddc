"""Tells a training study from another that only has its name, as when two hospitals number their sites."""

import re

import numpy as np
import pandas as pd

from markerscope.core.arrays import Floats, Mask
from markerscope.core.cohort import vocabulary as v
from markerscope.core.cohort.cohort import Cohort
from markerscope.core.cohort.draft import text_columns
from markerscope.core.errors import listed
from markerscope.core.preprocess.moments import FEWEST
from markerscope.core.preprocess.skew import logged
from markerscope.core.scoring.options import SameName, ScoringOptions
from markerscope.core.signature import Signature

_COMMON_WORDS = (
    "site|cent(?:er|re)|hospital|hosp|clinic|ward|unit|icu|ed|lab(?:oratory)?|study|trial|cohort|group|arm|"
    "batch|plate|run|wave|phase|set|data|file|sheet|table|samples?|patients?|train(?:ing)?|test|discovery|"
    "validation|derivation|internal|external|main|local|other|unknown|no|new|old|first|second|third|"
    "north|south|east|west|one|two|three|[ivx]+|csv|tsv|xlsx?"
)
_GENERIC = re.compile(rf"(?:{_COMMON_WORDS}){{0,3}}[a-z]{{0,2}}")
_CASE_MIX = 0.5
"""Standard deviations by which a study's later patients may differ from its first, beyond chance."""
_BETWEEN_STUDIES = 1.5
"""The same where studies were matched on their controls, and so their patients' own level isn't stored."""


def is_generic(name: str) -> bool:
    """Whether anyone might call a study this: 2, B, S1, Site 03 or 2021, but not Leeds or GSE13015."""
    words = re.findall(r"[^\W\d_]+", name.casefold())
    numbered = bool(words) and re.search(r"\d{5}", name)
    return not numbered and all(_GENERIC.fullmatch(word) for word in words)


def _with_lone_study(cohort: Cohort, stored: set[str]) -> Cohort:
    """A study column with one value gets no role on opening, yet it may name a training study."""
    if cohort.roles.study or not any(stored):
        return cohort
    for column in v.Names(text_columns(cohort.table)[:200]).like(v.STUDY, v.SITE):
        if len(names := set(cohort.labels(column))) == 1 and names <= stored:
            return cohort.but(roles=cohort.roles.but(study=column))
    return cohort


def told_apart(
    signature: Signature, cohort: Cohort, values: Floats, training: Mask, options: ScoringOptions
) -> Cohort:
    """The cohort, with a new name for each study that has a training study's name and isn't that study.

    Raises `SameName` where that is in doubt and `options` don't say.
    """
    stored = {name for step in signature.normalisation for name in step.study_quantiles}
    stored |= set(signature.harmonisation.studies if signature.harmonisation else ())
    cohort = _with_lone_study(cohort, stored)
    column, studies = cohort.roles.study, cohort.studies
    if column is None or studies is None or options.same_sites == "yes" or options.site is not None:
        return cohort
    names = [
        name for name in dict.fromkeys(studies) if name in stored and not training[studies == name].any()
    ]
    if options.same_sites == "no" or options.scale == "match":
        renamed = pd.Series(studies, index=cohort.table.index).replace({n: f"{n} (new)" for n in names})
        return cohort.but(table=cohort.table.assign(**{column: renamed.astype("str")})) if names else cohort
    moved = [name for name in names if _disagrees(signature, name, values, studies == name, cohort.controls)]
    if doubtful := [name for name in names if name in moved or is_generic(name)]:
        why = (
            f"the values in {listed(moved)} are not at the level that they had in training"
            if moved
            else "anyone might use such a name"
        )
        raise SameName(
            f"Both {cohort.name} and the training data have a study named {listed(doubtful)}, but none of "
            f"these patients was in training, and {why}. Say whether these are the same sites: another "
            "site's adjustment would give wrong risks."
        )
    return cohort


def _disagrees(signature: Signature, name: str, values: Floats, rows: Mask, controls: Mask) -> bool:
    """Whether the study's stored adjustment fails to bring these rows to the common level."""
    frozen = signature.harmonisation
    if frozen is None or name not in frozen.studies:
        return False
    on_controls = frozen.method == "coconut" and frozen.controls is not None
    if on_controls and (rows & controls).sum() >= FEWEST:
        level, rows, allowed = frozen.controls, rows & controls, _CASE_MIX
    else:
        level, rows = frozen.patients, rows & ~controls
        allowed = _BETWEEN_STUDIES if on_controls else _CASE_MIX
    if level is None:
        return False
    (gain, shift), (mean, sd) = frozen.studies[name].array(), level.array()
    offsets = np.array([term.log_offset for term in signature.terms], dtype=np.float64)
    moved = pd.DataFrame(logged(values[rows], offsets) * gain + shift)
    count = moved.count()
    return bool((((moved.mean() - mean).abs() > sd * (allowed + 3 / count**0.5)) & (count >= FEWEST)).any())
