"""The verdict, precision and recall, severity and subgroups."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import spearmanr
from sklearn.metrics import average_precision_score, roc_auc_score

from markerscope.core.discovery.discover import discover
from markerscope.core.evaluation.precision import average_precision
from markerscope.core.evaluation.roc import auroc
from markerscope.core.evaluation.severity import by_severity
from markerscope.core.evaluation.subgroups import subgroups
from markerscope.core.evaluation.verdict import judge
from markerscope.core.scores import Scores
from markerscope.data_samples.cohorts import open_cohort
from support.cohorts import cohort_of, simulated
from support.shared import shared


def with_columns(cohort, comparators=None, **columns):
    roles = cohort.roles.but(comparators=cohort.roles.comparators if comparators is None else comparators)
    return cohort.but(table=cohort.table.assign(**columns), roles=roles)


def test_the_verdict_is_against_the_strongest_comparator_with_enough_patients():
    cohort = simulated(200)
    few = np.where(np.arange(200) < 8, cohort.y, np.nan)
    comparators = dict.fromkeys(["few", "m5", "strong"], "higher")
    cohort = with_columns(cohort, comparators, few=few, strong=cohort.y + cohort.table.m6 / 3)
    result = judge(Scores.from_column(cohort, "m0"))
    assert [one.comparator.name for one in result.comparisons] == ["strong", "m5", "few"]
    assert (result.tone, result.sentence[:23]) == ("caution", "m0 is worse than strong")
    assert [len(panel) for panel in result.panels()] == [3, 2]
    assert list(result.cautions) == ["few"]


def test_noise_is_called_no_better_than_chance_even_when_it_beats_a_reversed_comparator():
    result = judge(Scores.from_column(with_columns(simulated(200), {"SOFA": "lower"}), "m7"))
    assert result.comparisons[0].result == "better"
    assert "no better than chance" in result.sentence
    assert "check its direction" in result.cautions["SOFA"]


def test_no_comparator_and_an_apparent_score():
    scores = Scores.from_column(with_columns(simulated(200), {}), "m0")
    assert judge(scores).sentence.startswith("m0 is better than chance")
    assert judge(scores.but(basis="apparent")).tone == "caution"


def test_shared_patients_are_called_unlike_only_when_they_are():
    cohort, rng = simulated(200), np.random.default_rng(0)

    def cautions(known):
        return judge(
            Scores.from_column(with_columns(cohort, SOFA=cohort.table.SOFA.where(known)), "m0")
        ).cautions

    assert "median age" in cautions(cohort.table.age > 55)["SOFA"]
    assert sum(bool(cautions(rng.random(200) < 0.5)) for _ in range(20)) <= 1


def test_albany_patients_with_sofa_are_unlike_the_rest(monkeypatch):
    monkeypatch.setenv("MARKERSCOPE_DATA", str(shared("data/public")))
    result = judge(Scores.from_column(open_cohort("albany"), "DEFA4"))
    sofa = next(one for one in result.comparisons if "sofa" in one.comparator.name.lower())
    assert (sofa.score.n, round(sofa.of_comparator.auc, 2)) == (56, 0.91)
    assert "unlike the other 44" in result.cautions[sofa.comparator.name]


def test_average_precision_matches_scikit_learn_with_ties_and_either_direction():
    scores = Scores.from_column(simulated(), "SOFA")
    expected = pytest.approx(average_precision_score(scores.cohort.y, scores.values))
    assert average_precision(scores) == expected
    assert average_precision(scores.but(values=-scores.values, direction="lower")) == expected


def test_severity_follows_the_order_of_the_grades():
    cohort = simulated(150)
    grade = pd.cut(cohort.table.m0 + cohort.table.m1, 3, labels=["mild", "severe", "fatal"])
    scores = Scores.from_column(with_columns(cohort, grade=grade), "m0")
    result, expected = by_severity(scores, "grade"), spearmanr(scores.values, grade.cat.codes)
    assert (result.correlation.value, result.p) == pytest.approx(tuple(expected), rel=1e-6, abs=0)
    rows = grade != "mild"
    area = roc_auc_score(grade[rows] == "fatal", scores.values[rows])
    assert auroc(result.pairs["severe", "fatal"]).auc == pytest.approx(area)
    mirrored = by_severity(scores.but(values=-scores.values, direction="lower"), "grade")
    assert mirrored.correlation == result.correlation


def test_subgroups_differ_only_when_they_do():
    cohort, rng = simulated(300), np.random.default_rng(0)
    old = cohort.table.age > 55
    patchy = Scores.from_column(with_columns(cohort, x=cohort.y * 2 * old + cohort.table.m5), "x")
    assert subgroups(patchy, "age").differ
    assert sum(group.n for group in subgroups(patchy, "age").groups.values()) == 300
    sites = (with_columns(cohort, site=rng.choice(list("abcdefghijklmnop"), 300)) for _ in range(40))
    assert sum(subgroups(Scores.from_column(one, "m0"), "site").differ for one in sites) <= 4


def test_a_score_that_only_tells_studies_apart_is_exposed():
    rng, study = np.random.default_rng(0), np.arange(400) % 2
    y = (rng.random(400) < 0.15 + 0.7 * study).astype(int)
    table = pd.DataFrame({"y": y, "x": rng.normal(size=400) + 4 * study, "site": np.array(["A", "B"])[study]})
    result = judge(Scores.from_column(cohort_of(table, study="site"), "x"))
    assert result.overall.auc > 0.8 and result.studies.within == pytest.approx(0.5, abs=0.08)
    assert "Within studies" in result.notes[0]


def test_a_column_that_restates_the_outcome_is_not_named_again():
    cohort = simulated(200)
    sofa = cohort.table["SOFA"].where((cohort.y == 1) | (np.arange(200) < 20))
    table = cohort.table.assign(SOFA=sofa, label=np.where(cohort.y == 1, "bad", "good"))
    cohort = cohort.but(table=table, roles=cohort.roles.but(other_outcomes=("label",)))
    caution = judge(Scores.from_column(cohort, "m0")).cautions["SOFA"]
    assert "unlike the other" in caution and "label" not in caution


@pytest.mark.parametrize(
    ("name", "n", "il6", "result"), [("wuhan", 218, 0.87, "better"), ("race", None, 0.466, None)]
)
def test_real_cohorts_against_il6(name, n, il6, result, monkeypatch):
    monkeypatch.setenv("MARKERSCOPE_DATA", str(shared("data/public")))
    judgement = judge(discover(open_cohort(name)).held_out)
    (found,) = (one for one in judgement.comparisons if one.comparator.name in ("Interleukin 6", "IL-6"))
    assert found.of_comparator.auc == pytest.approx(il6, abs=0.002)
    assert n in (None, found.score.n) and result in (None, found.result)
