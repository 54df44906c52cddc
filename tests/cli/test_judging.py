import json

import pytest
from click.testing import CliRunner

from markerscope.core.scoring.typed import weighted_sum
from markerscope.core.signature import Cutoffs
from markerscope.dashboard.cli.main import main
from support.shared import DATA, shared

COHORT = [str(DATA / "reference" / "cohort.csv"), "--outcome", "y"]


def run(*arguments):
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


def result_of(*arguments):
    result = run(*arguments, "--json")
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def test_compare_lists_the_named_comparators_in_order_on_shared_patients():
    result = result_of("compare", *COHORT, "--score", "score", "--against", "il6", "--against", "sofa")
    il6, sofa = result["comparisons"]
    assert (il6["name"], sofa["name"], sofa["n"], sofa["events"]) == ("il6", "sofa", 240, 71)
    assert il6["n"] < 240
    assert il6["ci"][0] < il6["difference"] == pytest.approx(il6["auc_score"] - il6["auc_comparator"])


def test_compare_answers_the_further_questions_in_both_formats():
    arguments = [
        "compare",
        *COHORT,
        "--score",
        "score",
        "--against",
        "sofa",
        "--added-value",
        "--calibration",
    ]
    arguments += ["--adjust", "age", "--adjust", "sex", "--severity", "severity", "--by", "site"]
    result = result_of(*arguments)
    assert result["added_value"][0]["adds"]
    assert len(result["adjusted"]["terms"]) == 3
    assert sum(group["n"] for group in result["subgroups"][0]["groups"]) == 240
    text = run(*arguments).stdout
    assert f"{result['calibration']['brier']:.3f}" in text
    assert f"correlation {result['severity']['spearman']:.2f}" in text


def test_trauma_scores_and_their_directions():
    data = str(shared("data/public/FinalDatasetPS14.csv"))
    (ps14,) = result_of("compare", data, "--score", "NISS", "--against", "PS14")["comparisons"]
    assert (ps14["auc_score"], ps14["auc_comparator"]) == pytest.approx((0.7209, 0.8495), abs=1e-4)
    assert result_of("compare", data, "--score", "PS14")["auc"] == pytest.approx(0.1505, abs=1e-4)
    turned = result_of("compare", data, "--score", "PS14", "--direction", "PS14=lower")
    assert turned["auc"] == pytest.approx(0.8495, abs=1e-4)


def test_thresholds_by_youden_matches_proc():
    result = result_of("thresholds", *COHORT, "--score", "score", "--youden")
    assert [(band["events"], band["non_events"]) for band in result["bands"]] == [(10, 117), (0, 0), (61, 52)]
    assert len(result["missed"]) == 10
    assert result["corrected"]["rule_out"]["sensitivity"] < result["rule_out"]["sensitivity"]


def test_thresholds_shows_a_signatures_locked_cutoffs(tmp_path):
    weighted_sum("s", {"score": 1.0}, cutoffs=Cutoffs(rule_out=-1, rule_in=1)).save(tmp_path / "s.json")
    result = result_of("thresholds", *COHORT, "--signature", str(tmp_path / "s.json"), "--prevalence", "0.05")
    assert (result["locked"]["rule_in"]["cutoff"], result["prevalence"]) == (1, 0.05)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--score", "nothing"], "no column named 'nothing'"),
        (["--score", "sex"], "holds text"),
        (["--score", "sofa", "--cutoffs", "6", "2"], "Swap them"),
        (["--score", "sofa", "--cutoffs", "nan", "2"], "finite"),
        (["--score", "sofa", "--youden", "--cost", "3"], "in one way"),
        (["--score", "sofa", "--cost", "0"], "greater than 0"),
    ],
)
def test_thresholds_refuses_with_a_reason(arguments, message):
    result = run("thresholds", *COHORT, *arguments)
    assert (result.exit_code != 0, result.stdout) == (True, "")
    assert message in result.stderr


def test_a_published_signature_is_judged_by_name_and_its_options_need_a_signature():
    result = result_of("compare", "simulated-viral-prospective", "--signature", "viral-six")
    assert (result["basis"], result["n"]) == ("external", 97)
    refused = run("compare", *COHORT, "--score", "score", "--scale", "match")
    assert refused.exit_code and "--scale only applies with --signature" in refused.output
