"""Would other patients give the same markers?"""

import numpy as np

from markerscope.core.cohort.cohort import Cohort
from markerscope.core.discovery.problem import Problem
from markerscope.core.discovery.results.stability import Stability
from markerscope.core.discovery.selectors import stability_selector
from markerscope.core.discovery.subsampling import Subsampling, choose_once, tally
from markerscope.core.parallel import run_tasks
from markerscope.core.presets import as_recipe
from markerscope.core.progress import Progress, silent
from markerscope.core.recipe import Recipe


def stability(
    cohort: Cohort, recipe: Recipe | str = "trauma", *, progress: Progress = silent, jobs: int | None = None
) -> Stability:
    """Count how often LASSO and the elastic net choose each marker in subsamples, as the trauma paper does.

    The subsamples overlap, so a marker that fits this cohort by luck can still look stable. Use `discover`
    or `permutation_test` to learn whether the chosen markers predict.
    """
    recipe = as_recipe(recipe).but(selector="stability")
    problem = Problem.of(cohort, recipe)
    preparation, markers, _ = problem.prepare(np.arange(len(problem.rows)))
    setting = Subsampling(markers, problem.labels, recipe.subsample_share, recipe.penalty_folds)
    seeds = stability_selector(recipe, recipe.seed).seeds()
    chosen = run_tasks(choose_once, setting, seeds, progress=progress, label="subsample", jobs=jobs)
    columns, coefficients = tally(chosen)
    order = np.append(columns, np.setdiff1d(np.flatnonzero(preparation.usable_), columns))
    return Stability(cohort, recipe, tuple(problem.names[column] for column in order), coefficients)
