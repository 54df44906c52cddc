"""A panel judged on many random splits: as the trauma paper does, or with its selection nested."""

from collections.abc import Sequence

import numpy as np

from markerscope.core.arrays import Floats, Mask
from markerscope.core.cohort.cohort import Cohort
from markerscope.core.discovery.problem import Problem
from markerscope.core.discovery.results.resplit import PANEL, Resplit, SplitModel
from markerscope.core.discovery.selectors import selector_for
from markerscope.core.discovery.splitting import SPLITS, aucs_of_splits, draw_splits, split_aucs
from markerscope.core.errors import UserError, listed
from markerscope.core.parallel import run_tasks
from markerscope.core.presets import as_recipe
from markerscope.core.progress import Progress, Tick, silent
from markerscope.core.recipe import Recipe

MOST_SPLITS = 100_000
_FEWEST_SHARED = 5
"""Patients of each outcome that must have a comparator for it to be modelled."""


def resplit(
    cohort: Cohort,
    markers: Sequence[str],
    *,
    repeats: int = SPLITS,
    recipe: Recipe | str = "trauma",
    each: bool = True,
    progress: Progress = silent,
    jobs: int | None = None,
) -> Resplit:
    """Fit a plain logistic model on 65% of the patients and test it on the rest, `repeats` times.

    It follows the trauma paper: values are imputed once on all patients, the splits ignore outcome and
    study, and the markers are not chosen again. So it flatters markers that were found on this cohort;
    `nested_resplit` does not. With `each`, it also judges each marker and the panel with each comparator.
    """
    _check(repeats)
    recipe = as_recipe(recipe).but(selector="fixed", panel=tuple(dict.fromkeys(markers)))
    problem = Problem.of(cohort, recipe, unmeasured=True)
    preparation, values, _ = problem.prepare(np.arange(len(problem.rows)))
    if unusable := [
        name for name, usable in zip(problem.names, preparation.usable_, strict=True) if not usable
    ]:
        raise UserError(
            f"{listed(unusable)} can't be used: constant, or over {recipe.max_missing:.0%} missing."
        )
    values, event = values[:, problem.counted], problem.labels.event[problem.counted]
    models = {PANEL: values}
    if each:
        comparators = _comparators(cohort, problem)
        models |= {
            f"{PANEL} + {name}": np.vstack([values, row])
            for name, row in comparators.items()
            if name not in markers
        }
        models |= {name: row[None] for name, row in comparators.items()}
        models |= {
            name: row[None] for name, row in zip(problem.names, values, strict=True) if len(values) > 1
        }
    found = run_tasks(
        _judge,
        (event, repeats, recipe.seed),
        list(models.items()),
        progress=progress,
        label="model",
        jobs=jobs,
        local=True,
    )
    return Resplit(cohort, recipe, repeats, problem.names, tuple(found))


def _judge(shared: tuple[Mask, int, int], model: tuple[str, Floats], tick: Tick) -> SplitModel:
    (event, repeats, seed), (name, values) = shared, model
    known = ~np.isnan(values).any(axis=0)
    real, null = split_aucs(values[:, known], event[known], repeats, seed, tick)
    return _model(name, int(known.sum()), real, null)


def nested_resplit(
    cohort: Cohort,
    recipe: Recipe | str = "trauma",
    *,
    repeats: int = 100,
    progress: Progress = silent,
    jobs: int | None = None,
) -> Resplit:
    """The same splits and plain model, with preparation and selection repeated within each training set."""
    _check(repeats)
    problem = Problem.of(cohort, as_recipe(recipe))
    event, comparators = problem.labels.event[problem.counted], _comparators(cohort, problem)
    training = draw_splits(event, repeats, np.random.default_rng(problem.recipe.seed))[0]
    shared = problem, training, list(comparators.values())
    aucs = np.array(
        run_tasks(_nested_split, shared, range(repeats), progress=progress, label="split", jobs=jobs)
    )
    sizes = {PANEL: len(event)} | {
        f"{PANEL} + {name}": int(np.isfinite(row).sum()) for name, row in comparators.items()
    }
    models = (_model(*model, real, real[:0]) for model, real in zip(sizes.items(), aucs.T, strict=True))
    return Resplit(cohort, problem.recipe, repeats, (), tuple(models))


def _nested_split(shared: tuple[Problem, Mask, list[Floats]], split: int, tick: Tick) -> list[float]:
    problem, training, comparators = shared
    rows, inside = np.flatnonzero(problem.counted), training[split]
    event = problem.labels.event[rows]
    if not 1 < event[inside].sum() < inside.sum() - 1:
        return [np.nan] * (1 + len(comparators))
    _, train, test = problem.prepare(rows[inside], rows[~inside])
    selector = selector_for(problem.recipe, problem.recipe.seed + split)
    chosen = selector.choose(train, problem.labels[rows[inside]], np.arange(inside.sum()), tick)
    panel = np.empty((len(chosen), len(rows)))
    panel[:, inside], panel[:, ~inside] = train[chosen], test[chosen]
    aucs = []
    for values in panel, *(np.vstack([panel, row]) for row in comparators):
        known = ~np.isnan(values).any(axis=0)
        aucs.append(
            aucs_of_splits(values.compress(known, axis=1), event[known][None], inside[known][None])[0]
        )
    return aucs


def _comparators(cohort: Cohort, problem: Problem) -> dict[str, Floats]:
    """Values for the counted patients, NaN where missing: a comparator is never imputed."""
    names, event = list(cohort.roles.comparators), problem.labels.event[problem.counted]
    columns = cohort.matrix(names)[problem.rows[problem.counted]].T
    return {
        name: row
        for name, row in zip(names, columns, strict=True)
        if min(np.isfinite(row[event]).sum(), np.isfinite(row[~event]).sum()) >= _FEWEST_SHARED
    }


def _model(name: str, patients: int, real: Floats, null: Floats) -> SplitModel:
    if np.isnan(real).all():
        raise UserError(f"No split had both outcomes in its test set for {name}. Use more splits.")
    return SplitModel(name, patients, real[~np.isnan(real)], null[~np.isnan(null)])


def _check(repeats: int) -> None:
    if not 1 <= repeats <= MOST_SPLITS:
        raise UserError(f"The number of splits must be from 1 to {MOST_SPLITS:,}, not {repeats:,}.")
