"""Covariates as the columns of a regression, and their multiple imputation."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from markerscope.core.arrays import Floats, Mask
from markerscope.core.cohort.cohort import Cohort
from markerscope.core.errors import UserError, listed
from markerscope.core.preprocess.skew import log_offset
from markerscope.core.scores import Scores

MOST_CATEGORIES = 30


@dataclass(frozen=True, eq=False)
class Covariate:
    name: str
    labels: tuple[str, ...]
    values: Floats
    """Patients by terms, NaN where missing: a standardised number, or a dummy for each category."""
    categories: tuple[str, ...] = ()
    """The reference first."""

    @property
    def missing(self) -> int:
        return int(np.isnan(self.values).any(axis=1).sum())

    def separating(self, event: Mask) -> list[str]:
        """The categories with one outcome only, or the name of a number whose outcomes don't overlap."""
        known = ~np.isnan(self.values[:, 0])
        values, event = self.values[known], event[known]
        if self.categories:
            members = _with_reference(values).T == 1
            pure = (event[rows].all() or not event[rows].any() for rows in members)
            return [f"{self.name} = {name}" for name, one in zip(self.categories, pure, strict=True) if one]
        apart = (values[a].max(initial=-np.inf) <= values[~a].min(initial=np.inf) for a in (event, ~event))
        return [self.name] * any(apart)


@dataclass(frozen=True, eq=False)
class Strata:
    """An intercept for each study, so that patients are compared only with others of their own."""

    scores: Scores
    """Without the studies that have one outcome only, which hold no such comparison."""
    dummies: Floats
    names: tuple[str, ...] = ()
    """The study column, if it is allowed for."""
    notes: tuple[str, ...] = ()

    @property
    def count(self) -> int:
        return int(self.dummies.shape[1]) + 1

    @classmethod
    def of(cls, scores: Scores, *, wanted: bool) -> "Strata":
        (values, event), studies = scores.observed(), scores.cohort.studies
        if not wanted or studies is None or len(set(studies[scores.used])) == 1:
            return cls(scores, np.empty((scores.n, 0)))
        kinds = pd.DataFrame({"event": event, "score": values}).groupby(studies[scores.used]).nunique()
        if not (kinds > 1).all(axis=1).any():
            raise UserError(
                f"{scores.name} can't be told apart from the study: in none do both it and the outcome vary. "
                "It needs a study that has patients with the event and without."
            )
        lone = kinds.index[kinds["event"] == 1]
        kept = scores.within(~np.isin(studies, lone))
        note = f"Left out, as their study has one outcome only: {scores.n - kept.n:,} in {listed(lone)}."
        dummies = pd.get_dummies(studies[kept.used], drop_first=True).to_numpy(dtype=np.float64)
        return cls(kept, dummies, (str(scores.cohort.roles.study),), (note,) * (kept.n < scores.n))


def encode(cohort: Cohort, name: str, rows: Mask) -> Covariate:
    """A number per standard deviation (per doubling when skewed); categories against the commonest."""
    cohort.require([name])
    if name == cohort.roles.outcome:
        raise UserError(f"{name} is the outcome, so it can't be a covariate too.")
    column = cohort.table[name][rows]
    if pd.api.types.is_numeric_dtype(column) and column.nunique() > 2:
        values = column.to_numpy(dtype=np.float64, na_value=np.nan)
        if (offset := log_offset(values[~np.isnan(values)])) is not None:
            values, unit, label = np.log2(values + offset), 1.0, "doubling"
        else:
            unit = float(np.nanstd(values, ddof=1))
            label = f"SD ({unit:.3g})"
        return Covariate(name, (f"{name}, per {label}",), (values - np.nanmean(values))[:, None] / unit)
    text = cohort.labels(name)[rows]
    categories = tuple(text.value_counts().sort_index().sort_values(ascending=False, kind="stable").index)
    if len(categories) > MOST_CATEGORIES:
        raise UserError(
            f"{name} has {len(categories):,} categories, and a covariate can have {MOST_CATEGORIES}. "
            "Leave it out, or group its values."
        )
    dummies = text.to_numpy(dtype=object)[:, None] == np.array(categories[1:], dtype=object)
    labels = tuple(f"{name}: {other} against {categories[0]}" for other in categories[1:])
    return Covariate(name, labels, np.where(text.isna().to_numpy()[:, None], np.nan, dummies), categories)


def completed(covariates: list[Covariate], known: Floats, rng: np.random.Generator) -> list[Floats]:
    """Each covariate's values with one random draw for every gap, by chained equations.

    `known` must hold the outcome: imputing without it pulls odds ratios towards 1.
    """
    if not any(one.missing for one in covariates):
        return [one.values for one in covariates]
    from sklearn.experimental import enable_iterative_imputer  # noqa: F401
    from sklearn.impute import IterativeImputer

    table = np.column_stack([*(one.values for one in covariates), known])
    imputer = IterativeImputer(
        sample_posterior=True,
        max_iter=5 if np.isnan(table).any(axis=0).sum() > 1 else 1,
        keep_empty_features=True,
        skip_complete=True,
        random_state=rng.integers(2**32),
    )
    # Fitting to a bootstrap sample carries the imputation model's own uncertainty into the draws. It
    # includes one gap of each column, or that column would get no model.
    rows = np.r_[rng.integers(len(table), size=len(table)), np.unique(np.isnan(table).argmax(axis=0))]
    filled = imputer.fit(table[rows]).transform(table)
    parts = np.split(filled, np.cumsum([len(one.labels) for one in covariates]), axis=1)
    return [
        np.eye(len(one.categories))[_with_reference(part).argmax(axis=1), 1:] if one.categories else part
        for one, part in zip(covariates, parts[:-1], strict=True)
    ]


def _with_reference(dummies: Floats) -> Floats:
    return np.c_[1 - dummies.sum(axis=1), dummies]
