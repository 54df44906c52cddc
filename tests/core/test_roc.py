import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from markerscope.core import Scores, UserError
from markerscope.core.evaluation import delong
from markerscope.core.evaluation.comparison import compare
from markerscope.core.evaluation.roc import auroc, roc_curve
from support.cohorts import cohort_of, simulated
from support.reference import cases


@cases("auc_delong")
def test_auroc_matches_proc(case):
    result = auroc(Scores.from_column(cohort_of(case.data), case.args["score"]), level=case.args["level"])
    want = [case.expected[key] for key in ("n_cases", "auc", "var", "ci_low", "ci_high")]
    assert [result.events, result.auc, result.variance, *result.ci] == approx(want, abs=1e-10)


@cases("delong_test")
def test_delong_matches_proc(case):
    args, want = case.args, case.expected
    cohort = cohort_of(case.data)
    if args["paired"]:
        result = compare(Scores.from_column(cohort, args["score_a"]), args["score_b"])
        got = [result.score.n, result.of_score.auc, result.of_comparator.auc, result.p, *result.ci]
        assert got == approx(
            [want[k] for k in ("n", "auc_a", "auc_b", "p", "diff_ci_low", "diff_ci_high")], abs=1e-9
        )
    else:
        scores, group = Scores.from_column(cohort, args["score"]), cohort.table[args["group"]].to_numpy()
        a, b = (scores.within(group == args[side]).observed() for side in ("group_a", "group_b"))
        assert delong.unpaired_test(*a, *b)[2] == approx(want["p"], abs=1e-9)


@given(st.lists(st.integers(0, 5), min_size=1), st.lists(st.integers(0, 5), min_size=1))
def test_area_is_the_share_of_pairs_in_order(cases, controls):
    table = pd.DataFrame({"y": [1] * len(cases) + [0] * len(controls), "x": cases + controls})
    scores = Scores.from_column(cohort_of(table), "x")
    naive = np.mean([(a > b) + (a == b) / 2 for a in cases for b in controls])
    false, true = roc_curve(scores)
    assert auroc(scores).auc == approx(naive)
    assert np.trapezoid(true, false) == approx(naive)
    assert auroc(scores.but(direction="lower")).auc == approx(1 - naive)


def test_curve_of_repeats_has_their_mean_area():
    cohort = simulated()
    repeats = cohort.matrix().T[:5]
    scores = Scores("s", cohort, repeats[0], "held-out", repeats=repeats)
    false, true = roc_curve(scores)
    assert np.trapezoid(true, false) == approx(np.mean([delong.auc(row, cohort.y == 1) for row in repeats]))


def test_repeat_samples_count_once_and_the_earliest_is_used():
    table = pd.DataFrame(
        {"y": [1, 1, 0, 0], "x": [0, 9, 10, 1], "who": list("aabb"), "when": ["T24", "T4", "T24", "T4"]}
    )
    result = auroc(Scores.from_column(cohort_of(table, patient="who", time="when"), "x"))
    assert (result.n, result.auc) == (2, 1)


def test_comparison_without_shared_events_names_both_scores():
    table = pd.DataFrame({"y": [1, 0, 0], "a": [1, 2, 3], "b": [np.nan, 1, 2]})
    with pytest.raises(UserError, match="a can't be compared with b"):
        compare(Scores.from_column(cohort_of(table), "a"), "b")


def held_out(cohort, columns):
    repeats = cohort.matrix(columns).T
    return Scores("s", cohort, repeats[0], "held-out", repeats=repeats)


def test_cross_validation_widens_delongs_variance():
    cohort = simulated()
    plain = [auroc(Scores.from_column(cohort, name)) for name in ("m0", "m1", "m2")]
    between, within = np.var([one.auc for one in plain], ddof=1), np.mean([one.variance for one in plain])
    assert auroc(held_out(cohort, ["m0", "m1", "m2"])).variance == approx(1.25 * within + between)
    assert auroc(held_out(cohort, ["m0"])).variance == approx(2.25 * plain[0].variance)


def test_studies_that_disagree_widen_it_however_large_they_are():
    cohort = simulated(4000, studies=4, signal=0)
    strength = np.where(cohort.studies < "S2", 2, 0)
    values = np.random.default_rng(0).normal(size=4000) + strength * (cohort.y - 0.5)
    scores = Scores("s", cohort, values, "held-out", repeats=values[None])
    low, high = auroc(scores).ci
    assert high - low > 0.3
    assert compare(scores, "SOFA").ci[1] - compare(scores, "SOFA").ci[0] > 0.3
    one = scores.within(cohort.studies == "S0")
    assert auroc(one).variance == auroc(one.but(repeats=None)).variance


def test_a_comparators_own_variance_is_not_widened():
    cohort = simulated(200, signal=0)
    cohort = cohort.but(table=cohort.table.assign(m0=cohort.table["m0"] + 3 * cohort.y))
    scores = held_out(cohort, ["m0"])
    widened, plain = (
        (np.ptp(compare(one, "SOFA").ci) / 2 / 1.959964) ** 2 for one in (scores, scores.but(repeats=None))
    )
    assert widened - plain == approx(1.25 * auroc(scores.but(repeats=None)).variance, rel=1e-4)
