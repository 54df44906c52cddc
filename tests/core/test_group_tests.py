import itertools

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from markerscope.core.explore import group_tests as tests
from support.reference import cases


@cases("group_tests")
def test_matches_r(case):
    data, args, expected = case.data, case.args, case.expected
    if args["test"] == "benjamini_hochberg":
        q = tests.benjamini_hochberg(data[args["value"]])
        np.testing.assert_allclose(q, np.array(expected["q"], dtype=float), rtol=1e-9)
        return
    if "row" in args:
        counts = pd.crosstab(data[args["row"]], data[args["col"]])
        result = tests.chi_square(counts, yates=args["yates"]) if "yates" in args else tests.fisher(counts)
    else:
        groups = [values for _, values in data.groupby(args["group"])[args["value"]]]
        pairwise = args["test"] == "mann_whitney"
        result = (
            tests.mann_whitney(*groups[::-1], exact=args["exact"])
            if pairwise
            else tests.kruskal_wallis(groups)
        )
    for field in expected.keys() & {"statistic", "df", "p"}:
        assert getattr(result, field) == pytest.approx(expected[field], rel=1e-9)
    if "conditional_odds_ratio" in expected:
        ratio, interval = tests.odds_ratio(counts)
        wanted = [expected[field] for field in ("conditional_odds_ratio", "ci_low", "ci_high")]
        assert [ratio, *interval] == pytest.approx(wanted, rel=1e-3)


def test_fisher_3x3_equals_the_sum_over_every_table():
    counts = np.array([[3, 0, 1], [1, 2, 0], [0, 1, 4]])
    rows, columns = counts.sum(axis=1), counts.sum(axis=0)
    chance, total = stats.random_table(rows, columns).pmf, 0
    for corner in itertools.product(range(5), repeat=4):
        top = np.reshape(corner, (2, 2))
        top = np.c_[top, rows[:2] - top.sum(axis=1)]
        table = np.r_[top, [columns - top.sum(axis=0)]]
        if table.min() >= 0 and chance(table) <= chance(counts) * (1 + 1e-7):
            total += chance(table)
    assert tests.fisher(counts).p == pytest.approx(total, rel=1e-9)


def test_fisher_on_a_table_too_large_to_list_is_estimated_and_says_so():
    counts = np.random.default_rng(1).poisson(25, (12, 3))
    result = tests.fisher(counts)
    assert result.name == "Fisher (simulated)"
    assert result.p == pytest.approx(tests.chi_square(counts).p, abs=0.03)


def test_small_expected_counts_choose_fisher():
    assert tests.compare_counts([[20, 2], [18, 4]]).name == "Fisher"
    assert tests.compare_counts([[20, 12], [18, 14], [0, 0]]).name == "Chi-square"


def test_nothing_to_compare_gives_no_p():
    results = [
        tests.mann_whitney([1, 1], [1, 1]),
        tests.mann_whitney([np.nan], [1, 2]),
        tests.kruskal_wallis([[2, 2], [2], [2]]),
        tests.compare_counts([[3, 0], [4, 0]]),
        tests.compare_counts(np.zeros((0, 2))),
    ]
    assert all(np.isnan(result.p) for result in results)
