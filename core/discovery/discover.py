"""Runs a recipe on a cohort."""

from collections import Counter

import numpy as np
from scipy.special import expit, logit

from markerscope.core.arrays import Floats
from markerscope.core.cohort.cohort import Cohort
from markerscope.core.discovery.locking import lock
from markerscope.core.discovery.model import SignatureModel
from markerscope.core.discovery.nesting import cross_validate, plan_splits
from markerscope.core.discovery.picking import hand_picked
from markerscope.core.discovery.problem import Problem
from markerscope.core.discovery.ranking import row_aucs
from markerscope.core.discovery.result import Discovery, Protocol
from markerscope.core.discovery.splitting import SPLITS, split_aucs
from markerscope.core.presets import as_recipe
from markerscope.core.progress import Progress, portion, silent
from markerscope.core.recipe import Recipe
from markerscope.core.scores import Basis, Scores


def discover(
    cohort: Cohort,
    recipe: Recipe | str = "default",
    *,
    progress: Progress = silent,
    jobs: int | None = None,
) -> Discovery:
    """Find a signature, and estimate by nested cross-validation how it will do on new patients.

    The estimate is of the recipe: imputing, scaling, selecting and tuning are repeated in each training
    fold. It becomes optimistic if you run many recipes and report the best. `recipe` may be a preset's name
    or a file. The result depends on the recipe's seed, and not on `jobs`.
    """
    recipe = as_recipe(recipe)
    progress(0, "preparing")
    problem = Problem.of(cohort, recipe)
    splits = plan_splits(problem)
    outer = cross_validate(problem, splits, progress=portion(progress, 0, 0.93), jobs=problem.threads(jobs))

    preparation, markers, _ = problem.prepare(np.arange(len(problem.rows)))
    final = SignatureModel(recipe, splits.scheme, recipe.seed, describe=True)
    final.learn(markers, problem.labels, lambda: progress(0.93, "fitting the final model"))
    assert final.search_ is not None

    prevalence, counted = problem.prevalence, problem.counted

    def risks(evidence: Floats) -> Floats:
        """For every row of the cohort."""
        values = np.full((*evidence.shape[:-1], len(cohort.table)), np.nan)
        values[..., problem.rows] = expit(evidence + logit(prevalence))
        return values

    aucs = row_aucs(outer.evidence[:, counted], problem.labels.event[counted])
    repeats = risks(outer.evidence)
    picked = hand_picked(cohort, recipe)
    name = "Hand-picked panel" if picked else "Signature"
    typical = repeats[np.abs(aucs - aucs.mean()).argmin()]
    basis: Basis = "apparent" if picked else "held-out"
    held_out = Scores(name, cohort, typical, basis, prevalence=prevalence, repeats=repeats)
    signature = lock(cohort, problem, preparation, final, held_out)

    protocol = None
    if recipe.selector == "stability":
        real, _ = split_aucs(
            markers[final.selected_][:, counted], problem.labels.event[counted], SPLITS, recipe.seed
        )
        flaw = "its markers were chosen with the help of the patients that test them"
        protocol = Protocol("The trauma paper's protocol", float(np.nanmean(real)), flaw)
    elif recipe.rank_by == "auroc":
        flaw = (
            f"it is the best of {len(final.search_.aucs):,} configurations, judged on the folds that chose it"
        )
        protocol = Protocol("The viral paper's protocol", float(final.search_.aucs.max()), flaw)

    counts = Counter(column for chosen in outer.chosen for column in chosen.tolist())
    return Discovery(
        recipe=recipe,
        held_out=held_out,
        apparent=Scores(name, cohort, risks(final.evidence(markers)), "apparent", prevalence=prevalence),
        frequencies={
            problem.names[column]: count / len(outer.chosen) for column, count in counts.most_common()
        },
        signature=signature,
        scheme=splits.scheme,
        harmonisation=problem.harmonise,
        model=final.description_,
        search=final.search_,
        protocol=protocol,
    )
