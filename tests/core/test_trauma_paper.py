"""Stability selection and resplits, against R and the paper's figures."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import markerscope.core as ms
from markerscope.core import PRESETS, UserError
from markerscope.core.cohort.shaping import apply_step
from markerscope.core.cohort.steps import KeepTimes
from markerscope.core.discovery.logistic import by_marker
from markerscope.core.discovery.splitting import aucs_of_splits, draw_splits
from markerscope.data_samples.published import PUBLISHED
from support.cohorts import simulated
from support.reference import cases
from support.shared import shared

THREE = PUBLISHED["trauma-three"].markers
WITH_SCORES = PRESETS["trauma"].but(with_scores=True)


@pytest.fixture(scope="module")
def trauma():
    return ms.load(shared("data/public/FinalDatasetPS14.csv"))


@cases("resplit_auc", simulated=False)
def test_each_split_matches_glm(case):
    data, training = case.data, pd.read_csv(case.folder / case.args["splits"]).to_numpy().T == 1
    events = np.tile(data["y"].to_numpy() == 1, (len(training), 1))
    aucs = aucs_of_splits(by_marker(data[case.args["predictors"]].to_numpy()), events, training.copy())
    settled = ~np.array(case.expected["separated"])
    assert aucs[settled] == approx(np.array(case.expected["auc"])[settled], abs=1e-9)
    assert np.isfinite(aucs).all()


@cases("trauma_selection", simulated=False)
def test_selection_counts_match_glmnet(case, trauma):
    time = case.args["columns"][-2:]
    cohort = trauma if case.args["columns"] == "all" else apply_step(trauma, KeepTimes(times=(time,)))
    counts = ms.stability(cohort, WITH_SCORES).counts
    for method, ours in counts.items():
        theirs = pd.Series(np.mean(case.expected[f"{method}_counts"], axis=0), case.expected["features"])
        assert (pd.Series(ours)[theirs.index] - theirs).abs().max() <= 25
    if cohort is trauma:
        assert set(pd.DataFrame(counts).sum(axis=1).nlargest(5).index) == {
            "PS14",
            "HLA-DR (MedFI)_T3",
            *THREE,
        }


def test_the_papers_rules_keep_what_they_kept_in_r(trauma):
    result = ms.stability(trauma, WITH_SCORES)
    # LASSO chooses MONO %_T1 in about 78 of 100 subsamples, so at 75 it is in or out by the draw.
    assert set(result.kept(threshold=0.65)) == {"PS14", "HLA-DR (MedFI)_T3", *THREE}
    assert 25 <= len(result.kept("quartile")) <= 38


def test_the_papers_table_of_splits_is_reproduced(trauma):
    models = {model.name: model for model in ms.resplit(trauma, THREE).models}
    aucs = [models[name].auc for name in ("Panel", "Panel + NISS", "Panel + PS14", "NISS")]
    assert aucs == approx([0.875, 0.921, 0.917, 0.722], abs=0.008)
    assert models["Panel"].null_auc == approx(0.5, abs=0.015)
    assert models["Panel"].p < 0.01


def test_nesting_the_selection_takes_most_of_that_away(trauma):
    recipe = PRESETS["trauma"].but(subsamples=10)
    models = {model.name: model.auc for model in ms.nested_resplit(trauma, recipe).models}
    aucs = [models[name] for name in ("Panel", "Panel + NISS", "Panel + PS14")]
    assert aucs == approx([0.667, 0.719, 0.764], abs=0.035)


def test_on_noise_the_protocol_flatters_and_nesting_does_not():
    recipe, protocol, nested = PRESETS["trauma"].but(subsamples=5), [], []
    for seed in range(6):
        cohort = simulated(60, 100, signal=0, seed=seed)
        panel = ms.stability(cohort, recipe.but(subsamples=20)).kept("top")
        protocol.append(ms.resplit(cohort, panel, each=False).panel.auc)
        nested.append(ms.nested_resplit(cohort, recipe, repeats=10).panel.auc)
    assert np.mean(protocol) > 0.68
    assert np.mean(nested) == approx(0.5, abs=0.07)


def test_true_markers_are_stable_and_noise_is_said_not_to_be():
    recipe = PRESETS["trauma"].but(subsamples=20)
    assert set(ms.stability(simulated(200), recipe).candidates[:3]) == {"m0", "m1", "m2"}
    assert ms.stability(simulated(signal=0, seed=2), recipe).sentence().startswith("No marker is stable")


def test_threads_change_neither_counts_nor_splits():
    cohort, recipe = simulated(), PRESETS["trauma"].but(subsamples=12)
    assert ms.stability(cohort, recipe, jobs=1).counts == ms.stability(cohort, recipe, jobs=3).counts
    one, three = (ms.resplit(cohort, ["m0", "m4"], repeats=50, jobs=jobs).table() for jobs in (1, 3))
    assert one.equals(three)


def test_outcomes_are_permuted_within_training_and_within_test():
    event = np.arange(61) < 35
    training, permuted = draw_splits(event, 200, np.random.default_rng(0))
    assert (training.sum(axis=1) == 39).all()
    for side in training, ~training:
        assert ((permuted & side).sum(axis=1) == (event & side).sum(axis=1)).all()
    assert permuted[:, :35].mean() == approx(35 / 61, abs=0.02)


def test_a_comparator_is_modelled_only_on_the_patients_who_have_it():
    cohort = simulated()
    cohort = cohort.but(table=cohort.table.assign(SOFA=cohort.table["SOFA"].mask(np.arange(80) < 30)))
    sizes = {model.name: model.patients for model in ms.resplit(cohort, ["m0"], repeats=20).models}
    assert sizes == {"Panel": 80, "Panel + SOFA": 50, "SOFA": 50}


def test_a_constant_marker_is_refused_by_name():
    cohort = simulated()
    with pytest.raises(UserError, match="m3 can't be used"):
        ms.resplit(cohort.but(table=cohort.table.assign(m3=1.0)), ["m0", "m3"])
