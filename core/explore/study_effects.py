"""How much of each marker's variation lies between studies."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from markerscope.core.cohort.cohort import Cohort
from markerscope.core.errors import UserError
from markerscope.core.preprocess.moments import moments, ratio


@dataclass(frozen=True, eq=False)
class StudyEffects:
    shares: pd.Series
    """For each marker, the share of its variance that is due to study; NaN where it can't be told."""
    offsets: pd.Series
    """For each study, how far its markers typically lie from the rest, in within-study deviations."""

    @property
    def share(self) -> float:
        """The mean of `shares`."""
        return float(self.shares.mean())


def study_effects(cohort: Cohort) -> StudyEffects:
    """One-way analysis of variance among the patients, less what chance alone would give (epsilon squared).

    Healthy controls are left out, as their number varies by study. A large share doesn't prove a technical
    fault: studies whose patients differ give one too.
    """
    if cohort.studies is None:
        raise UserError(f"{cohort.name} has no study column. Name one to compare studies.")
    codes, names = pd.factorize(cohort.studies)
    groups = moments(cohort.matrix(), np.where(cohort.controls, -1, codes), len(names))
    mean, sd = groups.pooled()
    total, compared = groups.count.sum(axis=0), np.count_nonzero(groups.count, axis=0)
    between = groups.count * (groups.mean - mean) ** 2
    shares = ratio(between.sum(axis=0) - (compared - 1) * sd**2, (between + groups.squares).sum(axis=0))
    shares[compared < 2] = np.nan
    # A study's squared distance from all the others, less its expected value under chance.
    rest = np.where(groups.count > 0, total - groups.count, 0.0)
    excess = ratio(ratio(between * total, rest * sd**2) - 1, ratio(groups.count * rest, total))
    offsets = np.sqrt(pd.DataFrame(excess, index=names).mean(axis=1).clip(lower=0))
    return StudyEffects(pd.Series(shares.clip(0), index=list(cohort.markers)), offsets)
