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
