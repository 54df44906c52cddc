"""What both sides of a workload start from. Peers get prepared values and our random draws, untimed."""

from pathlib import Path

import numpy as np

from benchmarks.race.exchange import save
from benchmarks.scenarios import Population, Scenario
from markerscope.core.cohort.cohort import Cohort
from markerscope.core.discovery.problem import Problem
from markerscope.core.discovery.selectors import stability_selector
from markerscope.core.discovery.splitting import SPLITS, draw_splits
from markerscope.core.discovery.subsampling import Subsampling
from markerscope.core.presets import PRESETS
from markerscope.core.recipe import Recipe
from markerscope.data_samples.cohorts import open_named

PAPER_PANEL = ("MONO %_T1", "CD63 (MedFI)_T3", "Decrease_CD62L + FMLF (MedFI)_T3")
NESTED_SPLITS, NESTED_SUBSAMPLES = 25, 20
PENALTIES = np.geomspace(10, 1e-4, 1000)
VIRAL = PRESETS["viral"].but(configurations=120)
_SUBSAMPLES = {"trauma": 100, "albany": 6, "tall": 10}


def cohort_and_recipe(name: str) -> tuple[Cohort, Recipe]:
    recipe = PRESETS["trauma"].but(subsamples=_SUBSAMPLES[name], with_scores=name == "trauma")
    if name != "tall":
        return open_named(name), recipe
    return Population(Scenario(5000, 50, 0.3, 8, 0.4), np.random.default_rng(0)).training(), recipe


def prepared(cohort: Cohort, recipe: Recipe) -> tuple[Problem, np.ndarray]:
    problem = Problem.of(cohort, recipe)
    return problem, problem.prepare(np.arange(len(problem.rows)))[1]


def stability(folder: Path, name: str) -> None:
    cohort, recipe = cohort_and_recipe(name)
    problem, markers = prepared(cohort, recipe)
    setting = Subsampling(markers, problem.labels, recipe.subsample_share, recipe.penalty_folds)
    rows, folds = zip(*map(setting.draw, stability_selector(recipe, recipe.seed).seeds()), strict=True)
    save(folder, x=markers.T, y=problem.labels.event, rows=np.array(rows), folds=np.array(folds))


def nested(folder: Path) -> None:
    problem = Problem.of(open_named("trauma"), PRESETS["trauma"])
    training = draw_splits(problem.labels.event, NESTED_SPLITS, np.random.default_rng(0))[0]
    save(
        folder, x=problem.values.T, y=problem.labels.event, training=training, subsamples=[NESTED_SUBSAMPLES]
    )


def resplits(folder: Path) -> None:
    problem, markers = prepared(
        open_named("trauma"), PRESETS["trauma"].but(selector="fixed", panel=PAPER_PANEL)
    )
    training, permuted = draw_splits(problem.labels.event, SPLITS, np.random.default_rng(0))
    save(folder, x=markers.T, y=problem.labels.event, training=training, permuted=permuted)


def viral(folder: Path) -> None:
    """The simulated study, harmonised, with the five random folds that a model with seed 0 draws."""
    problem, markers = prepared(open_named("simulated-viral"), VIRAL)
    folds = problem.labels.split("random", 5, np.random.default_rng(0))
    save(
        folder,
        x=markers.T,
        y=problem.labels.event,
        folds=folds,
        penalties=PENALTIES,
        each=[VIRAL.configurations],
    )


def delong(folder: Path) -> None:
    rng = np.random.default_rng(0)
    y = rng.random(1_000_000) < 0.2
    save(folder, x=rng.normal(size=(len(y), 2)) + rng.normal(size=(len(y), 1)) + np.outer(y, [1, 1.005]), y=y)
