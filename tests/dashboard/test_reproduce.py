"""Each exported command and script, run as exported, gives the numbers that the dashboard had."""

import json
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

import markerscope.core as ms
from markerscope.core.cohort.load import Upload
from markerscope.core.cohort.shaping import apply_step, replay
from markerscope.core.cohort.steps import Filter, KeepRows, OutcomeFromThreshold, SetRoles
from markerscope.dashboard.cli.main import main
from markerscope.dashboard.reproduce import of_call, of_comparison, of_cutoffs, of_result
from support.cohorts import simulated

FILE = "-ward $(touch ran) 'a' \"b\".csv"
COLUMN = "-m5 $HOME='x\" ; `y` \\"
RECIPE = ms.Recipe(seed=5, size=2, repeats=2, subsamples=4, impute="minimum", configurations=10)


def content(seed):
    table = simulated(n=100, markers=6, seed=seed).table.rename(columns={"m5": COLUMN})
    table = table.assign(
        id=[f"P{row}" for row in range(100)], grade=table.pop("y").eq("yes") * 3 + table.index % 3
    )
    return (
        table.assign(m1=table["m1"].mask(table.index % 9 == 0))
        .to_csv(index=False, sep=";", decimal=",")
        .encode()
    )


def uploaded(name, seed):
    """Read with an answer, given other roles and an outcome, filtered, and lassoed."""
    cohort = ms.load(Upload(name, content(seed)), exclude=["m4"], ask_outcome=False)
    steps = [
        OutcomeFromThreshold(column="grade", threshold=3),
        SetRoles(changes={"comparators": {"SOFA": "higher", "m3": "lower"}}),
        Filter(column="age", test=">=", values=(25 + seed,)),
        KeepRows(ids=tuple(f"P{row}" for row in range(4, 100))),
    ]
    return replay(cohort, steps)


@pytest.fixture(scope="module")
def run():
    return ms.discover(uploaded(FILE, 0), RECIPE)


@pytest.fixture
def again(tmp_path, monkeypatch):
    """From a reproduction to its command's JSON, if it has a command, and its script's variables."""
    monkeypatch.chdir(tmp_path)
    for seed, name in enumerate([FILE, "b.csv", "c.csv"]):
        Path(name).write_bytes(content(seed))

    def replayed(script):
        for name, text in script.files.items():
            Path(name).write_text(text, encoding="utf-8")
        printed, variables = None, {}
        if script.command:
            result = CliRunner().invoke(
                main, [*shlex.split(script.command)[1:], "--json"], catch_exceptions=False
            )
            assert result.exit_code == 0, result.output
            printed = json.loads(result.stdout)
        exec(script.python, variables)
        return printed, variables

    return replayed


def test_a_discovery(run, again):
    printed, python = again(of_result(run))
    assert (printed["auc"], printed["cohort_hash"]) == (run.auroc.auc, run.cohort.hash)
    assert printed["frequencies"] == run.frequencies
    np.testing.assert_array_equal(python["result"].held_out.repeats, run.held_out.repeats)
    assert python["result"].signature.terms == run.signature.terms


def test_stability_permutation_and_sizes(run, again):
    stability = ms.stability(run.cohort, RECIPE.but(with_scores=True))
    printed, python = again(of_result(stability))
    assert printed["counts"] == python["result"].counts == stability.counts

    chance = ms.permutation_test(run, shuffles=19)
    printed, python = again(of_result(chance))
    assert printed["permutation"]["null_auc"] == python["result"].null.mean() == chance.null.mean()

    curve = ms.size_curve(run.cohort, RECIPE)
    printed, python = again(of_result(curve))
    assert [size["auc"] for size in printed["sizes"]] == [area.auc for area in curve.held_out]
    assert python["result"].held_out == curve.held_out


@pytest.mark.parametrize("nested", [False, True])
def test_resplits(run, again, nested):
    if nested:
        splits = ms.nested_resplit(run.cohort, RECIPE, repeats=7)
    else:
        splits = ms.resplit(run.cohort, [COLUMN, "m1"], repeats=30, recipe=RECIPE)
    printed, python = again(of_result(splits))
    expected = [(model.name, model.auc) for model in splits.models]
    assert [(model["name"], model["auc"]) for model in printed["models"]] == expected
    assert [(model.name, model.auc) for model in python["result"].models] == expected


def test_a_resplit_of_a_cohort_that_was_read_with_named_markers(again):
    cohort = ms.load(Upload("b.csv", content(1)), markers=["m0", "m1", "m2"], ask_outcome=False)
    splits = ms.resplit(
        apply_step(cohort, OutcomeFromThreshold(column="grade", threshold=3)), ["m1"], repeats=9
    )
    assert again(of_result(splits))[0]["auc"] == splits.panel.auc


@pytest.fixture(params=["discovery", "column", "signature"])
def subject(request, run):
    """What is judged, and its scores."""
    if request.param == "discovery":
        return run, run.held_out
    if request.param == "column":
        return (ms.Scores.from_column(run.cohort, COLUMN, direction="lower"),) * 2
    scoring = ms.apply_signature(run.signature, uploaded("b.csv", 1), factors={run.signature.markers[0]: 1.1})
    return scoring, scoring.scores


def test_a_comparison(subject, again):
    subject, scores = subject
    printed, python = again(of_comparison(subject, RECIPE))
    expected = ms.judge(scores).comparisons
    assert [one["p"] for one in printed["comparisons"]] == [one.p for one in expected]
    assert [one.p for one in python["result"].comparisons] == [one.p for one in expected]
    added = ms.added_value(scores, expected[0].comparator.name, seed=5)
    assert printed["added_value"][0]["difference"] == added.comparison.difference
    assert printed["calibration"]["brier"] == ms.calibration(ms.as_risk(scores, seed=5)).brier


@pytest.mark.parametrize(
    "rule", [None, ms.Targets(sensitivity=0.8), ms.YOUDEN, ms.Cost(miss=4, prevalence=0.2)]
)
def test_cutoffs(subject, rule, again):
    subject, scores = subject
    cutoffs = ms.choose_cutoffs(scores, rule or ms.Targets(sensitivity=0.9, specificity=0.95))
    printed, python = again(of_cutoffs(subject, RECIPE, rule or cutoffs, 0.2))
    corrected = ms.corrected_rates(scores, cutoffs, rule, prevalence=0.2, seed=5)
    assert (printed["rule_out"]["cutoff"], printed["rule_in"]["cutoff"]) == (
        cutoffs.rule_out,
        cutoffs.rule_in,
    )
    assert printed["corrected"]["rule_out"] == corrected["rule_out"].measures()
    assert (python["result"].cutoffs, python["corrected"]) == (cutoffs, corrected)


def test_a_validation_in_cohorts_shaped_differently(run, again):
    cohorts = uploaded("b.csv", 1), uploaded("c.csv", 2)
    validation = ms.validate(run.signature, *cohorts, options=ms.ScoringOptions(scale="match"))
    printed, python = again(of_result(validation))
    assert (printed["pooled"]["auc"], tuple(printed["pooled"]["ci"])) == validation.headline
    assert python["result"].headline == validation.headline


def test_what_no_command_can_do_is_left_to_python(run, again):
    first, second = uploaded("b.csv", 1), uploaded("c.csv", 2)
    anchored = ms.apply_signature(run.signature, first, scale="match", reference=second)
    validation = ms.summarise_validation([anchored, ms.apply_signature(run.signature, second)])
    printed, python = again(of_result(validation))
    assert (printed, python["result"].headline) == (None, validation.headline)
    printed, python = again(of_cutoffs(anchored, RECIPE, ms.Targets(), None))
    cutoffs = ms.choose_cutoffs(anchored.scores, ms.Targets())
    assert printed is None
    assert python["corrected"] == ms.corrected_rates(anchored.scores, cutoffs, ms.Targets(), seed=5)
    assert again(of_call(first, RECIPE, "cohort.n", "print(result)"))[1]["result"] == first.n


def test_the_script_stops_at_other_data(run, again):
    Path(FILE).write_bytes(content(3))
    with pytest.raises(AssertionError, match="not the same data"):
        again(of_result(run))


@pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell")
def test_a_real_shell_takes_the_names_as_text(run, again):
    scores = ms.Scores.from_column(run.cohort, COLUMN, direction="lower")
    script = of_cutoffs(scores, RECIPE, ms.Targets(), None)
    expected = again(script)[0]
    command = f"{shlex.quote(str(Path(sys.executable).parent))}/{script.command} --json"
    assert json.loads(subprocess.check_output(["sh", "-c", command])) == expected
    assert not Path("ran").exists()
