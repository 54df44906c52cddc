import json

import pytest
from click.testing import CliRunner
from pytest import approx

import markerscope.core as ms
from markerscope.dashboard.cli.main import main
from markerscope.data_samples.cohorts import open_cohort
from markerscope.data_samples.published import PUBLISHED
from support.shared import shared


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def result_of(*arguments):
    result = run(*arguments, "--json")
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def test_discover_gives_pythons_numbers_and_saves_the_signature(tmp_path):
    result = result_of("discover", "simulated-trauma", "--seed", 4, "--size", 3, "--out", tmp_path / "s.json")
    same = ms.discover(open_cohort("simulated-trauma"), ms.Recipe(seed=4, size=3))
    assert (result["auc"], result["ci"]) == (same.auroc.auc, list(same.auroc.ci))
    assert result["apparent_auc"] > result["auc"]
    assert result["signature"] == list(same.signature.markers)
    assert {one["name"] for one in result["comparisons"]} == {"ISS", "NISS", "PS14"}
    assert ms.Signature.load(tmp_path / "s.json") == same.signature


@pytest.mark.parametrize("scheme", ["random", "grouped", "loso"])
def test_the_viral_recipe_shows_the_papers_figure_beside_the_nested_one(scheme):
    light = "--set", "configurations=6", "--set", "repeats=1"
    result = result_of("discover", "simulated-viral", "--recipe", "viral", "--cv", scheme, *light)
    assert (result["cv"], len(result["studies"])) == (scheme, 21)
    assert 0.8 < result["auc"] < 1
    assert 0.8 < result["protocol_auc"] < 1


def test_text_output_says_simulated_and_answers_each_question():
    text = run("discover", "simulated-trauma", "--set", "repeats=1", "--sizes", "--permutations", 19).stdout
    for phrase in "Simulated data.", "in patients it has not seen", "Apparent AUROC", "of 19 runs reached":
        assert phrase in text


def test_stability_counts_every_candidate_for_both_methods():
    result = result_of("stability", "simulated-trauma", "--repeats", 10)
    assert list(result["counts"]) == ["lasso", "elastic_net"]
    for counts in result["counts"].values():
        assert set(counts) == set(open_cohort("simulated-trauma").markers)
        assert 5 < max(counts.values()) <= 10
    assert result["seconds"] > 0


def test_resplit_reproduces_the_trauma_paper():
    panel = [word for name in PUBLISHED["trauma-three"].markers for word in ("--marker", name)]
    table = shared("data/public/FinalDatasetPS14.csv")
    alone, with_niss = (result_of("resplit", table, *panel, *more) for more in ((), ("--marker", "NISS")))
    assert [alone["auc"], with_niss["auc"], alone["null_auc"]] == approx([0.875, 0.921, 0.5], abs=0.012)
    assert alone["p"] < 0.01


def test_nested_resplit_is_labelled_held_out():
    result = result_of("resplit", "simulated-trauma", "--nested", "--repeats", 4, "--set", "subsamples=3")
    assert (result["basis"], result["splits"], result["p"]) == ("held-out", 4, None)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["discover", "--recipe", "nope"], "'nope' is not a file, nor one of the recipes"),
        (["discover", "--set", "folds=1"], "'folds'"),
        (["discover", "--set", "colour=red"], "'colour'"),
        (["discover", "--cv", "loso"], "Name the study column"),
        (["discover", "--permutations", "3"], "from 19 to"),
        (["discover", "--out", "no/such/folder.json"], "Can't write"),
        (["stability", "--repeats", "0"], "greater than or equal to 2"),
        (["resplit"], "Name the panel with --marker"),
        (["resplit", "--marker", "NISS", "--repeats", "100000000"], "from 1 to 100,000"),
    ],
)
def test_a_mistake_is_one_message(arguments, message):
    result = run(*arguments, "simulated-trauma", "--json")
    assert (result.exit_code, result.stdout) == (1, "")
    assert message in result.stderr
