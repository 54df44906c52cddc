import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import ndtr

from markerscope.core.errors import UserError
from markerscope.core.evaluation.bands import bands
from markerscope.core.evaluation.cutoffs import (
    YOUDEN,
    Cost,
    Ladder,
    Targets,
    band_names,
    choose_cutoffs,
    default_cutoffs,
)
from markerscope.core.evaluation.distribution import Distribution
from markerscope.core.evaluation.optimism import corrected_rates
from markerscope.core.evaluation.proportions import likelihood_ratio
from markerscope.core.figures.bands import bands_figure
from markerscope.core.scores import Scores
from markerscope.core.signature import Cutoffs
from support.cohorts import cohort_of, simulated
from support.reference import cases


def scored(values, y, direction="higher"):
    return Scores.from_column(
        cohort_of(pd.DataFrame({"x": values, "y": 1 * np.array(y)})), "x", direction=direction
    )


patients = st.lists(
    st.tuples(st.integers(-5, 5) | st.floats(-1e6, 1e6, width=32), st.integers(0, 1)), max_size=30
).map(lambda rows: tuple(map(np.array, zip(*rows, (0.0, 0), (1.0, 1), strict=True))))


@cases("thresholds")
def test_matches_proc(case):
    scores = Scores.from_column(cohort_of(case.data), case.args["score"])
    cutoffs = case.args.get("thresholds")
    if case.args["rule"] == "youden":
        ladder = Ladder.of(*scores.observed())
        assert ladder.midpoints[YOUDEN.optima(ladder)] == pytest.approx(case.expected["threshold"], abs=1e-9)
        cutoffs = [ladder.cutoff(rung) for rung in YOUDEN.optima(ladder)]
        assert choose_cutoffs(scores, YOUDEN).rule_in == cutoffs[0]
    for place, cutoff in enumerate(cutoffs):
        split = bands(scores, Cutoffs(rule_out=cutoff, rule_in=cutoff)).rule_in
        counts = split.flagged.events, split.flagged.others, split.cleared.others, split.cleared.events
        assert counts == tuple(case.expected[name][place] for name in ("tp", "fp", "tn", "fn"))
        for name, estimate in split.measures().items():
            assert estimate.value == pytest.approx(case.expected[name][place], abs=1e-9)
        for key in (key for key in case.expected if key.endswith("_exact_ci")):
            estimate = split.measures()[key.removesuffix("_exact_ci")]
            assert estimate[1:] == pytest.approx(case.expected[key][place], abs=1e-9)


@given(patients, st.floats(0, 1), st.floats(0, 1))
def test_targets_are_met_and_mirror_for_lower_is_worse(rows, sensitivity, specificity):
    values, y = rows
    rule = Targets(sensitivity=sensitivity, specificity=specificity)
    cutoffs = choose_cutoffs(scored(values, y), rule)
    assert (values[y == 1] >= cutoffs.rule_out).mean() >= sensitivity - 1e-9
    assert (values[y == 0] < cutoffs.rule_in).mean() >= specificity - 1e-9
    mirrored = choose_cutoffs(scored(-values, y, "lower"), rule)
    assert (mirrored.rule_out, mirrored.rule_in) == (-cutoffs.rule_out, -cutoffs.rule_in)
    assert band_names(-values, mirrored, "lower").tolist() == band_names(values, cutoffs).tolist()


@given(patients, st.floats(0.1, 50))
def test_cost_finds_the_least_harm(rows, miss):
    values, y = rows

    def harm(cutoff):
        return miss * (values[y == 1] < cutoff).sum() + (values[y == 0] >= cutoff).sum()

    chosen = choose_cutoffs(scored(values, y), Cost(miss=miss)).rule_in
    assert harm(chosen) == pytest.approx(min(map(harm, [*values, np.inf])))


@given(patients, st.sampled_from(["higher", "lower"]))
def test_handles_can_reach_every_split_of_a_small_cohort(rows, direction):
    scores = scored(*rows, direction)
    axis, ladder = Distribution.of(scores), Ladder.of(*scores.observed())
    stops = axis.stops()
    assert set(ladder.rung(scores.sign * stops)) == set(range(len(ladder.values) + 1))
    assert (np.diff(axis.place_cutoffs(stops)) >= 0).all()
    assert [counts.sum() for counts in axis.counts()] == [scores.events, scores.n - scores.events]
    assert (np.diff(axis.ticks()) > 0).all()


def test_a_points_score_gets_whole_cutoffs_and_a_skewed_one_a_log_axis():
    sofa = Scores.from_column(simulated(200), "SOFA")
    assert all(cutoff.is_integer() for _, cutoff in default_cutoffs(sofa))
    rng = np.random.default_rng(0)
    il6 = Distribution.of(scored(np.exp(rng.normal(3, 2, 100_000)), rng.random(100_000) < 0.01))
    assert il6.offset == 0
    assert len(il6.stops()) < 1500


@pytest.mark.parametrize("value", [0.0, 0.25, 7.0])
def test_a_constant_score_has_one_band(value):
    scores = scored([value] * 6, [0, 1] * 3)
    assert bands(scores, default_cutoffs(scores)).groups["intermediate"].events == 3
    assert sum(bands_figure(scores, default_cutoffs(scores)).data[0].customdata) == 3


def test_a_value_on_a_cutoff_falls_in_the_worse_band():
    names = band_names([1, 2, 4, np.nan], Cutoffs(rule_out=2, rule_in=4))
    assert names.tolist() == ["low", "intermediate", "high", None]
    with pytest.raises(UserError, match="Swap them"):
        band_names([1], Cutoffs(rule_out=2, rule_in=4), "lower")


def test_likelihood_ratios():
    # By hand: 0.8 / 0.1, times or divided by exp(1.96 * sqrt(0.2 / 40 + 0.9 / 10)).
    assert likelihood_ratio(40, 50, 10, 100) == pytest.approx((8, 4.3725, 14.637), rel=1e-4)
    assert likelihood_ratio(0, 50, 50, 100) == pytest.approx((0, 0, 2 * (1 - 0.025 ** (1 / 50))))
    assert likelihood_ratio(25, 50, 0, 100).text(".1f") == "∞ (13.8 to ∞)"


def test_own_prevalence_equals_a_cohort_with_that_prevalence():
    scores = Scores.from_column(simulated(100, events=50), "m0")
    table, cutoffs = scores.cohort.table, default_cutoffs(scores)
    rows = np.repeat(np.arange(100), np.where(table["y"] == "yes", 1, 9))
    diluted = bands(scored(scores.values[rows], scores.cohort.y[rows]), cutoffs)
    restated = bands(scores, cutoffs, prevalence=0.1)
    for name, group in restated.groups.items():
        assert group.risk.value == pytest.approx(diluted.groups[name].risk.value)
        assert group.of_patients.value == pytest.approx(diluted.groups[name].of_patients.value)
    assert restated.per_thousand == diluted.per_thousand
    assert [sum(side) for side in restated.per_thousand] == [100, 900]


def test_missed_patients_are_listed_once_each_and_furthest_first():
    table = pd.DataFrame({"who": list("aabcde"), "x": [8, 9, 9.5, 1, 9, np.nan], "y": [1, 1, 1, 1, 0, 1]})
    scores = Scores.from_column(cohort_of(table, patient="who"), "x", direction="lower")
    assert bands(scores, Cutoffs(rule_out=7, rule_in=2)).missed()["Patient"].tolist() == ["b", "a"]


@pytest.mark.parametrize("rule", [YOUDEN, Targets(), None], ids=["youden", "targets", "by hand"])
def test_the_correction_removes_most_of_the_optimism(rule):
    rng, errors = np.random.default_rng(3), []
    for n in range(45, 105):
        y = np.arange(n) % 3 == 0
        scores = scored(rng.normal(size=n) + y, y)
        cutoffs = choose_cutoffs(scores, rule or Targets())
        truth = ndtr(1 - cutoffs.rule_out) + ndtr(cutoffs.rule_in)
        here, new = bands(scores, cutoffs), corrected_rates(scores, cutoffs, rule)
        tuned = here.rule_out.sensitivity.value + here.rule_in.specificity.value
        errors.append([tuned - truth, new["rule_out"].sensitivity + new["rule_in"].specificity - truth])
    tuned, corrected = np.mean(errors, axis=0)
    assert tuned > 0.025
    assert -0.03 < corrected < tuned / 2  # the mean of 60 trials has a standard error of about 0.01


def test_a_cut_off_that_rules_out_nobody_will_miss_nobody():
    scores = Scores.from_column(simulated(60), "SOFA")
    cutoffs = Cutoffs(rule_out=-1, rule_in=8)
    assert corrected_rates(scores, cutoffs, Targets())["rule_out"].sensitivity == 1
