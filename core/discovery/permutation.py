"""Could chance do this? The whole recipe is rerun on shuffled outcomes, selection included."""

import numpy as np

from markerscope.core.arrays import Mask
from markerscope.core.discovery.folds import Labels
from markerscope.core.discovery.nesting import held_out_auc
from markerscope.core.discovery.problem import Problem
from markerscope.core.discovery.result import Discovery
from markerscope.core.discovery.results.permutation import Permutation
from markerscope.core.errors import UserError
from markerscope.core.parallel import run_tasks
from markerscope.core.progress import Progress, Tick, silent

FEWEST, MOST = 19, 100_000
"""With fewer shuffles, p can't reach 0.05."""
_REPEATS = 2
"""Of cross-validation for each shuffle. Fewer than the real run's widens the null, which is the safe side."""


def permutation_test(
    run: Discovery, *, shuffles: int = 200, progress: Progress = silent, jobs: int | None = None
) -> Permutation:
    """Shuffle outcomes between patients, within each study, and repeat the nested cross-validation."""
    if not FEWEST <= shuffles <= MOST:
        raise UserError(f"The number of shuffles must be from {FEWEST} to {MOST:,}, not {shuffles:,}.")
    problem = Problem.of(run.cohort, run.recipe.but(cv=run.scheme))
    jobs = problem.threads(jobs)
    null = run_tasks(_shuffled_auc, problem, range(shuffles), progress=progress, label="shuffle", jobs=jobs)
    return Permutation(run.cohort, run.recipe, run.auroc.auc, np.array(null), run.hand_picked)


def shuffled(labels: Labels, rng: np.random.Generator) -> Mask:
    """Outcomes permuted within study. A patient's samples that shared an outcome still do."""
    _, first, unit = np.unique(2 * labels.patients + labels.event, return_index=True, return_inverse=True)
    study, event = labels.studies[first], labels.event[first]
    permuted = np.empty_like(event)
    permuted[np.argsort(study, kind="stable")] = event[np.lexsort((rng.random(len(study)), study))]
    return permuted[unit]


def _shuffled_auc(problem: Problem, shuffle: int, tick: Tick) -> float:
    event = shuffled(problem.labels, np.random.default_rng([problem.recipe.seed, 1, shuffle]))
    return held_out_auc(problem.with_events(event), tick, most_repeats=_REPEATS)
