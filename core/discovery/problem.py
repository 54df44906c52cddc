"""A cohort and a recipe, checked against each other and reduced to the arrays that discovery needs."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from markerscope.core.arrays import Floats, Ints, Mask
from markerscope.core.cohort.cohort import Cohort
from markerscope.core.discovery.folds import Labels
from markerscope.core.discovery.logistic import by_marker
from markerscope.core.errors import UserError, listed
from markerscope.core.preprocess.frozen import FrozenNormalisation
from markerscope.core.preprocess.harmonise import resolved_method
from markerscope.core.preprocess.normalise import normalise
from markerscope.core.preprocess.preparation import Preparation
from markerscope.core.recipe import Harmonisation, Recipe

FEWEST_OF_EACH = 5
"""Patients of each outcome, below which nested cross-validation has nothing to learn from."""
_FEW_MODELS, _FEW_VALUES = 100, 100_000


@dataclass(frozen=True)
class Problem:
    """Its rows are the samples with a known outcome, then the healthy controls."""

    recipe: Recipe
    names: tuple[str, ...]
    values: Floats
    """Normalised candidates by rows."""
    labels: Labels
    """For the rows with an outcome."""
    rows: Ints
    """Where those are in the cohort."""
    counted: Mask
    """Which of those count in an evaluation: one a patient."""
    study_names: np.ndarray | None
    """For all rows."""
    normalisation: tuple[FrozenNormalisation, ...]
    harmonise: Harmonisation

    @classmethod
    def of(cls, cohort: Cohort, recipe: Recipe, *, unmeasured: bool = False) -> "Problem":
        """Samples with no value of any candidate are left out, unless `unmeasured` asks to impute them."""
        if not cohort.roles.outcome:
            raise UserError(f"{cohort.name} has no outcome to predict. Choose the outcome column.")
        names = candidates(cohort, recipe)
        cohort, normalisation = normalise(cohort, recipe.normalise)
        harmonise = resolved_method(cohort, recipe)
        values = by_marker(cohort.matrix(names))
        # Later samples would teach the model what changes with time, and it is judged at the first.
        known = cohort.counted if cohort.roles.time else ~np.isnan(cohort.y)
        rows = np.flatnonzero(known & (unmeasured | ~np.isnan(values).all(axis=0)))
        every = np.append(rows, np.flatnonzero(cohort.controls))
        studies = (
            np.zeros(len(rows), dtype=np.int64)
            if cohort.studies is None
            else pd.factorize(cohort.studies[rows])[0]
        )
        labels = Labels(cohort.y[rows] == 1, cohort.patients[rows], studies)
        events, others = (len(np.unique(labels.patients[side])) for side in (labels.event, ~labels.event))
        if min(events, others) < FEWEST_OF_EACH:
            without, with_event = cohort.outcome_names
            raise UserError(
                f"Too few patients with markers to learn from: {events} with {with_event} and {others} with "
                f"{without}. It takes at least {FEWEST_OF_EACH} of each. Add patients, pool cohorts or "
                "choose a commoner outcome. An existing score can still be judged."
            )
        values = values.take(every, axis=1)
        study_names = None if cohort.studies is None else cohort.studies[every]
        return cls(
            recipe, names, values, labels, rows, cohort.counted[rows], study_names, normalisation, harmonise
        )

    @property
    def prevalence(self) -> float:
        return float(self.labels.event[self.counted].mean())

    def threads(self, jobs: int | None) -> int | None:
        """Small, plain fits spend their time in Python, where a second thread only queues for its lock."""
        recipe = self.recipe
        plain = recipe.selector not in ("stability", "forward") and recipe.configurations <= _FEW_MODELS
        return 1 if plain and self.values.size < _FEW_VALUES else jobs

    def with_events(self, event: Mask) -> "Problem":
        return replace(self, labels=replace(self.labels, event=event))

    def prepare(self, train: Ints, test: Ints | None = None) -> tuple[Preparation, Floats, Floats]:
        """Preparation fitted on the `train` rows, then those and the `test` rows (markers by patients).

        Healthy controls go with the training rows, unless their study is wholly held out.
        """
        test = train[:0] if test is None else test
        controls = np.arange(len(self.rows), self.values.shape[1])
        if self.study_names is None or self.harmonise == "none":
            ours, theirs = controls[:0], controls[:0]
        else:
            held_out = set(self.study_names[test]) - set(self.study_names[train])
            away = np.array([name in held_out for name in self.study_names[controls]], dtype=bool)
            ours, theirs = controls[~away], controls[away]
        preparation = Preparation.of(self.recipe, self.harmonise)
        parts = []
        for step, patients, healthy in (
            (preparation.fit_transform, train, ours),
            (preparation.transform, test, theirs),
        ):
            rows = np.append(patients, healthy)
            X = self.values.take(rows, axis=1).T
            if len(patients):
                studies = None if self.study_names is None else self.study_names[rows]
                X = step(X, studies=studies, controls=rows >= len(self.rows))
            parts.append(by_marker(X[: len(patients)]))
        if not preparation.usable_.any():
            raise UserError(
                f"No marker can be used: {listed(self.names)} are constant, or over "
                f"{self.recipe.max_missing:.0%} missing, among the training patients."
            )
        return preparation, parts[0], parts[1]


def candidates(cohort: Cohort, recipe: Recipe) -> tuple[str, ...]:
    """The columns that may enter the signature."""
    if recipe.selector == "fixed":
        if cohort.roles.outcome in recipe.panel:
            raise UserError(f"{cohort.roles.outcome} is the outcome, so it can't be in the panel.")
        return recipe.panel
    names = cohort.markers
    if recipe.with_scores:
        numeric = cohort.table[list(cohort.roles.covariates)].select_dtypes("number")
        names = tuple(dict.fromkeys([*cohort.roles.comparators, *numeric.columns, *names]))
    if not names:
        raise UserError(f"{cohort.name} has no markers to choose from. Mark some numeric columns as markers.")
    return names
