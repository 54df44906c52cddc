"""Outer cross-validation of a whole recipe."""

from dataclasses import dataclass

import numpy as np

from markerscope.core.arrays import Floats, Ints
from markerscope.core.discovery.model import SignatureModel
from markerscope.core.discovery.problem import Problem
from markerscope.core.discovery.ranking import row_aucs
from markerscope.core.errors import UserError
from markerscope.core.parallel import run_tasks
from markerscope.core.progress import Progress, Tick, silent
from markerscope.core.recipe import Scheme

_MOST_LEFT_OUT_STUDIES = 25
_FEWEST_IN_TRAINING = 4


@dataclass(frozen=True)
class Splits:
    scheme: Scheme
    folds: Ints
    """Repeats by rows."""


@dataclass(frozen=True)
class HeldOut:
    evidence: Floats
    """Repeats by rows."""
    chosen: list[Ints]
    """The markers of each training fold."""

    def auc(self, problem: Problem) -> float:
        counted = problem.counted
        return float(row_aucs(self.evidence[:, counted], problem.labels.event[counted]).mean())


def plan_splits(problem: Problem, *, most_repeats: int | None = None) -> Splits:
    """The outer folds. With studies, the default holds out whole studies, if that leaves enough events."""
    recipe, labels = problem.recipe, problem.labels
    studies, patients = labels.studies.max() + 1, len(np.unique(labels.patients))
    if recipe.cv in ("grouped", "loso") and studies < 2:
        raise UserError(
            "Holding out whole studies needs two or more. Name the study column, or use random folds."
        )
    by_study: Scheme = "loso" if studies <= _MOST_LEFT_OUT_STUDIES else "grouped"
    schemes: list[Scheme] = (
        [recipe.cv] if recipe.cv != "auto" else [by_study, "random"] if studies > 1 else ["random"]
    )
    repeats = recipe.repeats or (10 if patients <= 500 else 5 if patients <= 1500 else 2)
    for scheme in schemes:
        fixed = scheme == "loso" or (scheme == "grouped" and studies <= recipe.folds)
        rngs = np.random.default_rng(recipe.seed).spawn(1 if fixed else min(repeats, most_repeats or repeats))
        folds = np.array([labels.split(scheme, recipe.folds, rng) for rng in rngs])
        if all(labels.trainable(row, _FEWEST_IN_TRAINING) for row in folds):
            return Splits(scheme, folds)
    remedy = (
        "Use more folds."
        if schemes[-1] == "random"
        else "They are nearly all in a few studies: use random folds."
    )
    raise UserError(
        f"Some training folds would have fewer than {_FEWEST_IN_TRAINING} patients with one of the "
        f"outcomes. {remedy}"
    )


def outer_tasks(splits: Splits) -> list[tuple[int, int]]:
    """Each repeat and fold."""
    return [(repeat, fold) for repeat, row in enumerate(splits.folds) for fold in range(row.max() + 1)]


def predict_fold(shared: tuple[Problem, Splits], task: tuple[int, int], tick: Tick) -> tuple[Floats, Ints]:
    """Run the whole recipe without one fold: that fold's evidence, and the markers chosen."""
    (problem, splits), (repeat, fold) = shared, task
    test = splits.folds[repeat] == fold
    train, studies = ~test, problem.labels.studies
    if splits.scheme != "random":
        # A few rows of a held-out study stay behind when their patients are in another study too.
        train &= (np.bincount(studies, test) <= np.bincount(studies) / 2)[studies]
    _, training, held_out = problem.prepare(np.flatnonzero(train), np.flatnonzero(test))
    seed = int(np.random.SeedSequence([problem.recipe.seed, repeat, fold]).generate_state(1)[0])
    model = SignatureModel(problem.recipe, splits.scheme, seed).learn(training, problem.labels[train], tick)
    return model.evidence(held_out), model.selected_


def gather(splits: Splits, results: list[tuple[Floats, Ints]]) -> HeldOut:
    evidence = np.empty(splits.folds.shape)
    for (repeat, fold), (values, _) in zip(outer_tasks(splits), results, strict=True):
        evidence[repeat, splits.folds[repeat] == fold] = values
    return HeldOut(evidence, [chosen for _, chosen in results])


def cross_validate(
    problem: Problem, splits: Splits, *, progress: Progress = silent, jobs: int | None = None
) -> HeldOut:
    """Given the folds, no row's evidence depends on the outcomes in its own fold."""
    tasks = outer_tasks(splits)
    return gather(
        splits, run_tasks(predict_fold, (problem, splits), tasks, progress=progress, label="fold", jobs=jobs)
    )


def held_out_auc(problem: Problem, tick: Tick, *, most_repeats: int | None = None) -> float:
    """The whole cross-validation on this thread, for use within a task."""
    splits = plan_splits(problem, most_repeats=most_repeats)
    return gather(splits, [predict_fold((problem, splits), task, tick) for task in outer_tasks(splits)]).auc(
        problem
    )
