"""Our side of each workload. A function sets up, and returns the work to be timed."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

import markerscope.core as ms
from benchmarks.race import inputs
from benchmarks.race.exchange import read
from markerscope.core.cohort.roles import Roles
from markerscope.core.discovery.compiled import warm_up
from markerscope.core.discovery.families import PenaltySweep, Sweep
from markerscope.core.discovery.folds import Labels
from markerscope.core.discovery.logistic import by_marker
from markerscope.core.discovery.model import SignatureModel
from markerscope.core.discovery.problem import candidates
from markerscope.core.discovery.ranking import row_aucs
from markerscope.core.discovery.search import pooled_predictions
from markerscope.core.discovery.selectors import CorrelationSelector, ForwardSelector
from markerscope.core.progress import idle
from markerscope.data_samples.cohorts import open_named

Work = Callable[[], list[float]]
warm_up()


def stability(folder: Path, name: str) -> Work:
    cohort, recipe = inputs.cohort_and_recipe(name)
    names = candidates(cohort, recipe)

    def work() -> list[float]:
        counts = ms.stability(cohort, recipe, jobs=1).counts
        return [method.get(name, 0) / recipe.subsamples for method in counts.values() for name in names]

    return work


def nested(folder: Path) -> Work:
    cohort, recipe = open_named("trauma"), ms.PRESETS["trauma"].but(subsamples=inputs.NESTED_SUBSAMPLES)
    return lambda: [ms.nested_resplit(cohort, recipe, repeats=inputs.NESTED_SPLITS, jobs=1).panel.auc]


def resplits(folder: Path) -> Work:
    cohort = open_named("trauma")

    def work() -> list[float]:
        panel = ms.resplit(cohort, inputs.PAPER_PANEL, each=False, jobs=1).panel
        return [panel.auc, panel.null_auc]

    return work


def configurations(folder: Path) -> Work:
    x, event, folds = read(folder, "x"), read(folder, "y") == 1, read(folder, "folds").astype(int)
    labels = Labels(event, np.arange(len(x)), np.zeros(len(x), dtype=int))
    grid: list[Sweep] = [PenaltySweep("logistic", inputs.PENALTIES)]

    def work() -> list[float]:
        [scores] = pooled_predictions(by_marker(x), labels, folds, CorrelationSelector(6), grid, idle)
        return row_aucs(scores, event).tolist()

    return work


def forward(folder: Path) -> Work:
    x, y = read(folder, "x"), read(folder, "y")
    return lambda: sorted(ForwardSelector(6).fit(x, y).selected_.tolist())


def viral(folder: Path) -> Work:
    x, y = read(folder, "x"), read(folder, "y")

    def work() -> list[float]:
        search = SignatureModel(inputs.VIRAL, describe=True).fit(x, y).search_
        assert search is not None
        return [search.aucs[np.array(search.families) == family].max() for family in inputs.VIRAL.models]

    return work


def delong(folder: Path) -> Work:
    table = pd.DataFrame(read(folder, "x"), columns=["a", "b"]).assign(
        y=np.where(read(folder, "y"), "yes", "no")
    )
    cohort = ms.Cohort("simulated", table, Roles(outcome="y", event="yes"), simulated=True)

    def work() -> list[float]:
        result = ms.compare(ms.Scores.from_column(cohort, "a"), "b")
        return [result.of_score.auc, result.of_comparator.auc, result.p]

    return work
