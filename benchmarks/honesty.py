"""Does the default recipe tell the truth, and is its signature any good? Simulated cohorts answer both.

python -m benchmarks.honesty [--cohorts 300] [--part estimates|rivals] [--scenario NAME]
"""

import warnings

import click
import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy.special import ndtri
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegressionCV
from sklearn.model_selection import StratifiedGroupKFold

from benchmarks.scenarios import SCENARIOS, SIGNAL, Population
from markerscope.core.arrays import Floats, Ints
from markerscope.core.discovery.discover import discover
from markerscope.core.discovery.model import SignatureModel
from markerscope.core.discovery.nesting import plan_splits
from markerscope.core.discovery.problem import Problem
from markerscope.core.evaluation.calibration import calibration
from markerscope.core.evaluation.comparison import compare
from markerscope.core.evaluation.delong import auc
from markerscope.core.evaluation.roc import auroc, auroc_within_studies
from markerscope.core.presets import PRESETS
from markerscope.core.recipe import Recipe
from markerscope.core.scores import Scores
from markerscope.core.scoring import score

SIZE = Recipe().size
RIVALS = {
    "default": Recipe(),
    "viral paper": PRESETS["viral"],
    "trauma paper": PRESETS["trauma"].but(size=SIZE, subsamples=20),
}


def _population(name: str, seed: int) -> Population:
    return Population(SCENARIOS[name], np.random.default_rng([list(SCENARIOS).index(name), seed]))


def estimate_once(name: str, seed: int) -> dict[str, float]:
    """What the default recipe claims on one cohort, against its locked signature's AUROC on new patients."""
    population = _population(name, seed)
    cohort = population.training()
    run = discover(cohort, Recipe(seed=seed), jobs=1)
    new = population.new_patients(np.array([cohort.markers.index(name) for name in run.signature.markers]))
    truth = within = 0.5
    slope = np.nan
    if population.effects.any():
        scores = score(run.signature, new, scale="trust")
        truth, within = auroc(scores).auc, (auroc_within_studies(scores) or auroc(scores)).auc
        slope = calibration(scores).slope.value
    # The hardest case for a false claim: a comparator exactly as good, within studies as verdicts are.
    rival = 2**0.5 * ndtri(within) * cohort.y + population.rng.normal(size=len(cohort.y))
    comparison = compare(run.held_out, Scores("comparator", cohort, rival, "column"))
    claimed, (low, high) = run.auroc, (comparison.within_studies or comparison).ci
    return {
        "held-out AUROC": claimed.auc,
        "on new patients": truth,
        "apparent": auroc(run.apparent).auc,
        "calibration slope": slope,
        "interval covers": claimed.ci[0] <= truth <= claimed.ci[1],
        "says beats chance": claimed.beats_chance,
        "says beats equal": comparison.result == "better",
        "difference covers": low <= 0 <= high,
    }


def rivals_once(name: str, seed: int) -> dict[str, float]:
    """Each method's AUROC on the same new patients, from the same training cohort."""
    population = _population(name, seed)
    cohort = population.training()
    weights = {}
    for rival, recipe in RIVALS.items():
        problem = Problem.of(cohort, recipe)
        markers = problem.prepare(np.arange(len(problem.rows)))[1]
        model = SignatureModel(recipe, plan_splits(problem).scheme, seed).learn(markers, problem.labels)
        weights[rival] = model.model_.dense(len(markers))[0]
    weights["scikit-learn LASSO"] = _lasso(markers.T, problem.labels.event, problem.labels.patients, seed)
    columns = np.flatnonzero(np.any(list(weights.values()), axis=0))
    new = population.new_patients(columns)
    values = new.table[list(new.markers)]
    if new.studies is not None:
        by_study = values.groupby(new.studies)
        values = (values - by_study.transform("mean")) / by_study.transform("std")
    return {rival: auc(values.to_numpy() @ row[columns], new.y == 1) for rival, row in weights.items()}


def _lasso(x: Floats, event: Floats, patients: Ints, seed: int) -> Floats:
    """`LogisticRegressionCV` at its best penalty among those that keep one to `SIZE` markers."""
    folds = list(StratifiedGroupKFold(5, shuffle=True, random_state=seed).split(x, event, patients))
    grid = np.geomspace(1.02, 4, 30) / np.abs(x.T @ (event - event.mean())).max()
    everyone = np.arange(len(x))
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        # The last "fold" is the whole cohort, which gives the path of final models.
        fitted = LogisticRegressionCV(
            Cs=grid,
            l1_ratios=(1,),
            solver="liblinear",
            intercept_scaling=30,
            cv=[*folds, (everyone, everyone)],
            scoring="neg_log_loss",
            random_state=seed,
            use_legacy_attributes=False,
        ).fit(x, event)
    path, merit = fitted.coefs_paths_[-1, 0, :, 0, :-1], fitted.scores_[:-1, 0].mean(axis=0)
    sizes = (path != 0).sum(axis=1)
    return path[np.where((sizes >= 1) & (sizes <= SIZE), merit, -np.inf).argmax()]


@click.command()
@click.option("--cohorts", default=300, show_default=True, help="For each scenario.")
@click.option("--part", type=click.Choice(["estimates", "rivals"]), multiple=True)
@click.option("--scenario", type=click.Choice(list(SCENARIOS)), multiple=True)
@click.option("--jobs", default=-1)
def main(cohorts: int, part: tuple[str, ...], scenario: tuple[str, ...], jobs: int) -> None:
    for title, once, names in ("estimates", estimate_once, SCENARIOS), ("rivals", rivals_once, SIGNAL):
        if part and title not in part:
            continue
        means = {}
        for name in (name for name in names if name in (scenario or names)):
            results = pd.DataFrame(Parallel(jobs)(delayed(once)(name, seed) for seed in range(cohorts)))
            means[name] = results.mean()
            if title == "estimates":
                means[name]["calibration slope"] = results["calibration slope"].median()
            if title == "rivals":
                means[name]["largest SE of a gap"] = results.sub(results["default"], axis=0).sem().max()
            click.echo(f"{name}: {means[name].round(3).to_dict()}", err=True)
        table = pd.DataFrame(means).T
        if title == "rivals":
            table.loc["mean"] = table.iloc[:, :-1].mean()
        click.echo(
            f"\n{title}, {cohorts} simulated cohorts a scenario\n{table.round(3).to_string(na_rep='')}"
        )


if __name__ == "__main__":
    main()
