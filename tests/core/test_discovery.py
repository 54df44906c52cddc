"""Nested discovery: what it finds, and that nothing leaks into its estimate."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import markerscope.core as ms
from markerscope.core import PRESETS, Recipe, UserError
from markerscope.core.discovery.folds import Labels
from markerscope.core.discovery.nesting import cross_validate, plan_splits
from markerscope.core.discovery.permutation import shuffled
from markerscope.core.discovery.problem import Problem
from markerscope.core.progress import Cancelled
from support.cohorts import cohort_of, simulated
from support.shared import shared

QUICK = {
    "default": Recipe(repeats=2),
    "viral": PRESETS["viral"].but(configurations=12, repeats=1),
    "trauma": PRESETS["trauma"].but(subsamples=4, repeats=1),
    "forward": Recipe(selector="forward", size=3, repeats=1),
    "fixed": Recipe(selector="fixed", panel=("m0", "m5", "m6", "m7"), impute="neighbours", repeats=1),
}
each_recipe = pytest.mark.parametrize("recipe", QUICK.values(), ids=QUICK)


def with_gaps(cohort):
    table = cohort.table.copy()
    markers = list(cohort.markers)
    table[markers] = table[markers].mask(np.random.default_rng(0).random((len(table), len(markers))) < 0.1)
    return cohort.but(table=table)


def with_outcomes(cohort, event):
    labels = np.where(event, cohort.roles.event, "other")
    return cohort.but(table=cohort.table.assign(**{cohort.roles.outcome: labels}))


@each_recipe
@pytest.mark.parametrize("studies", [0, 4])
def test_a_held_out_outcome_changes_nothing_in_its_own_fold(recipe, studies):
    cohort = with_gaps(simulated(studies=studies))
    problem = Problem.of(cohort, recipe.but(repeats=1))
    splits = plan_splits(problem)
    own_fold = splits.folds[0] == splits.folds[0, 7]
    changed = Problem.of(with_outcomes(cohort, (cohort.y == 1) ^ (np.arange(80) == 7)), problem.recipe)
    before, after = (cross_validate(each, splits).evidence[0] for each in (problem, changed))
    assert np.array_equal(before[own_fold], after[own_fold])
    assert not np.allclose(before[~own_fold], after[~own_fold])


def test_a_held_out_patients_values_reach_no_other_patient_of_the_fold():
    cohort = with_gaps(simulated())
    problem = Problem.of(cohort, Recipe(repeats=1))
    splits = plan_splits(problem)
    table = cohort.table.copy()
    table.loc[7, list(cohort.markers)] = 1e4
    after = cross_validate(Problem.of(cohort.but(table=table), problem.recipe), splits).evidence[0]
    others = (splits.folds[0] == splits.folds[0, 7]) & (np.arange(80) != 7)
    assert np.array_equal(cross_validate(problem, splits).evidence[0, others], after[others])


@each_recipe
def test_the_seed_decides_the_result_and_the_threads_do_not(recipe, monkeypatch):
    monkeypatch.setattr(Problem, "threads", lambda problem, jobs: jobs)  # small problems would take one
    cohort = with_gaps(simulated())
    one, three = (ms.discover(cohort, recipe, jobs=jobs) for jobs in (1, 3))
    assert np.array_equal(one.held_out.repeats, three.held_out.repeats)
    assert one.signature == three.signature
    assert not np.allclose(one.held_out.values, ms.discover(cohort, recipe.but(seed=1)).held_out.values)


@each_recipe
def test_the_locked_signature_finds_the_signal_and_gives_the_apparent_risks(recipe):
    cohort = simulated(150, studies=3)
    run = ms.discover(cohort, recipe)
    assert {"m0", "m1", "m2"} & set(recipe.panel or cohort.markers) <= set(run.signature.markers)
    assert (run.scheme, run.harmonisation) == ("loso", "standardise")
    assert ms.score(run.signature, cohort).values == approx(run.apparent.values, abs=1e-9)


def test_held_out_risks_are_calibrated_whatever_the_class_weights():
    cohort = simulated(1500, events=150, signal=0.8)
    for recipe in Recipe(repeats=1), QUICK["viral"].but(models=("svm",)):
        risks = ms.discover(cohort, recipe).held_out.values
        assert risks.mean() == approx(0.1, abs=0.01)
        assert risks[risks > 0.2].mean() == approx(cohort.y[risks > 0.2].mean(), abs=0.05)


def test_noise_is_called_no_better_than_chance_beside_its_apparent_figure():
    run = ms.discover(simulated(60, 300, signal=0, seed=1))
    assert run.sentence.startswith("No better than chance")
    assert ms.auroc(run.apparent).auc > 0.85
    assert "higher because the same patients chose the markers" in run.gap


def test_a_hand_picked_panel_is_never_called_held_out():
    picked, planned = (ms.discover(simulated(), QUICK["fixed"].but(prespecified=p)) for p in (False, True))
    assert (picked.held_out.basis, planned.held_out.basis) == ("apparent", "held-out")
    assert picked.signature.origin.hand_picked
    assert "hand-picked" in picked.sentence


def test_comparators_and_covariates_compete_only_when_asked():
    cohort = simulated(200, signal=0)
    cohort = cohort.but(table=cohort.table.assign(SOFA=cohort.table["SOFA"] + 6 * cohort.y))
    assert "SOFA" not in ms.discover(cohort, Recipe(repeats=1)).frequencies
    assert ms.discover(cohort, Recipe(repeats=1, with_scores=True)).signature.markers[0] == "SOFA"


@pytest.mark.parametrize("scheme", ["random", "grouped", "loso"])
def test_studies_with_one_outcome_are_scored(scheme):
    cohort = simulated(140, studies=7)
    event = ((cohort.y == 1) & (cohort.studies != "S0")) | (cohort.studies == "S1")
    run = ms.discover(with_outcomes(cohort, event), QUICK["viral"].but(cv=scheme))
    assert (run.scheme, run.held_out.n) == (scheme, 140)
    assert run.auroc.auc > 0.65


@given(st.integers(0, 999), st.sampled_from(["random", "grouped", "loso"]), st.integers(2, 6))
def test_folds_keep_patients_and_studies_whole(seed, scheme, count):
    rng = np.random.default_rng(seed)
    patients = rng.integers(30, size=70)
    labels = Labels((rng.random(30) < 0.4)[patients], patients, rng.integers(6, size=30)[patients])
    folds = pd.Series(labels.split(scheme, count, rng))
    assert (folds.groupby(patients if scheme == "random" else labels.studies).nunique() == 1).all()
    assert set(folds) == set(range(folds.max() + 1))
    permuted = pd.Series(shuffled(labels, rng))
    assert (permuted.groupby(patients).nunique() == 1).all()
    one_each = np.unique(patients, return_index=True)[1]
    studies = labels.studies[one_each]
    assert (np.bincount(studies, permuted[one_each]) == np.bincount(studies, labels.event[one_each])).all()


def test_copies_of_a_patient_neither_raise_the_estimate_nor_narrow_it():
    table = simulated(50, 100, signal=0).table.copy().assign(who=np.arange(50.0))
    table = pd.concat([table] * 4, ignore_index=True)
    table["y"] = (table["y"] == "yes").astype(int)
    area = ms.discover(cohort_of(table, markers=tuple(table.filter(regex=r"^m\d")), patient="who")).auroc
    assert area.n == 50
    assert area.ci[0] < 0.5 < area.ci[1]


@pytest.mark.parametrize(
    ("cohort", "recipe", "message"),
    [
        (simulated(events=3), Recipe(), "at least 5 of each. Add patients"),
        (simulated(events=5), Recipe(folds=2), "Use more folds"),
        (simulated(), Recipe(cv="loso"), "Name the study column, or use random folds"),
        (simulated(), Recipe(selector="fixed", panel=("y",)), "y is the outcome"),
        (simulated(), Recipe(selector="fixed", panel=("m99",)), "no column named 'm99'"),
        (simulated(signal=0), QUICK["trauma"].but(keep="threshold", threshold=0.99), "No marker is stable"),
    ],
)
def test_an_impossible_analysis_says_what_to_change(cohort, recipe, message):
    with pytest.raises(UserError, match=message):
        ms.discover(cohort, recipe)


def test_events_in_one_study_fall_back_to_random_folds_unless_studies_were_asked_for():
    cohort = simulated(120, studies=3)
    cohort = with_outcomes(cohort, (cohort.y == 1) & (cohort.studies == "S0"))
    assert ms.discover(cohort, Recipe(repeats=1)).scheme == "random"
    with pytest.raises(UserError, match="nearly all in a few studies: use random folds"):
        ms.discover(cohort, Recipe(cv="loso"))


def test_progress_rises_and_can_cancel():
    seen = []

    def progress(fraction, message):
        seen.append(fraction)
        if fraction > 0.3:
            raise Cancelled

    with pytest.raises(Cancelled):
        ms.discover(simulated(), progress=progress, jobs=1)
    assert seen == sorted(seen)
    assert 0.3 < seen[-1] < 0.4


def test_the_size_curve_stops_rising_once_the_true_markers_are_in():
    curve = ms.size_curve(simulated(300), Recipe(repeats=1), sizes=(1, 3, 40))
    assert (curve.sizes, curve.enough) == ((1, 3, 6, 12), 3)


def test_the_permutation_test_repeats_the_selection():
    real, noise = (
        ms.permutation_test(ms.discover(simulated(60, 100, signal=signal), Recipe(repeats=2)), shuffles=39)
        for signal in (1.5, 0)
    )
    assert (real.p, real.null.mean()) == (1 / 40, approx(0.5, abs=0.04))
    assert noise.p > 0.05
    assert noise.sentence.startswith("Chance could do this")


def test_shuffling_within_study_keeps_what_study_alone_predicts():
    cohort = simulated(160, signal=0, studies=4)
    event = np.random.default_rng(0).random(160) < np.where(cohort.studies < "S2", 0.85, 0.15)
    run = ms.discover(with_outcomes(cohort, event), Recipe(cv="random", harmonise="none", repeats=1))
    result = ms.permutation_test(run, shuffles=19)
    assert min(run.auroc.auc, result.null.mean()) > 0.7
    assert result.p > 0.05


def test_the_trauma_table_is_honest_with_real_and_with_shuffled_labels():
    cohort = ms.load(shared("data/public/FinalDatasetPS14.csv"))
    run = ms.discover(cohort)
    assert 0.67 < run.auroc.auc < 0.82 < ms.auroc(run.apparent).auc
    against = {one.comparator.name: one for one in run.comparisons}
    assert [against[name].of_comparator.auc for name in ("NISS", "PS14")] == approx(
        [0.7209, 0.8495], abs=1e-4
    )
    assert against["PS14"].result != "better"
    assert ms.permutation_test(run, shuffles=100).null.mean() == approx(0.5, abs=0.025)


def test_six_real_studies_need_harmonising():
    cohort = ms.load(shared("data/studies/pooled_six_studies.csv"))
    recipe = Recipe(selector="correlation")
    raw, harmonised = (ms.discover(cohort, recipe.but(harmonise=how)).auroc.auc for how in ("none", "auto"))
    assert harmonised == approx(0.75, abs=0.02)
    assert raw < harmonised - 0.04
