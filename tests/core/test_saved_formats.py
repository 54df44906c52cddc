"""Every release must open the files in data/formats, whose data is simulated. `support.formats` adds one."""

import json
from typing import get_args

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as some

from markerscope.core.cohort.findings import GIVEAWAY, Remedy
from markerscope.core.cohort.shaping import apply_step, replay
from markerscope.core.cohort.steps import UndoRemedy
from markerscope.core.discovery.discover import discover
from markerscope.core.errors import UserError
from markerscope.core.presets import PRESETS
from markerscope.core.recipe import Recipe
from markerscope.core.report.build import build_report
from markerscope.core.report.document import Figure, Table
from markerscope.core.signature import Signature
from markerscope.core.workspace.saved import Analysis, SavedWork
from markerscope.data_samples.samples import SAMPLES
from support.cohorts import simulated
from support.damage import damaged_bytes, damaged_json
from support.formats import FORMATS, every_kind_of_work, summary


@pytest.fixture(scope="module")
def work():
    return SavedWork.load(FORMATS / "workspace-1.markerscope")


def test_the_first_workspace_format_opens_whole(work):
    expected = json.loads((FORMATS / "workspace-1.expected.json").read_text())
    cohort, (run,) = work.cohorts[work.active], work.runs
    assert summary(work) == expected
    assert (run.cohort.hash, run.recipe) == (cohort.hash, work.recipes[work.active])
    assert work.cutoffs[run.held_out.key].rule_in == 0.6
    assert work.answers["scoring"].options.factors == {"m0": 1.5}
    assert work.choices == {"signature": "Discovered in simulated ward"}


def test_every_kind_of_result_comes_back_and_gives_the_same_report():
    def reported(work):
        (run,) = work.runs
        setting = dict(work.rules[run.held_out.key])
        report = build_report(run, *work.analyses.values(), cutoffs=work.cutoffs[run.held_out.key], **setting)
        return [
            block.frame.to_dict("split") if isinstance(block, Table) else block
            for block in report.blocks
            if not isinstance(block, Figure)
        ]

    work = every_kind_of_work()
    again = SavedWork.from_bytes(work.to_bytes())
    assert {type(result) for result in again.analyses.values()} == set(get_args(Analysis))
    assert again.to_bytes() == work.to_bytes()
    assert any(isinstance(line, Remedy) for line in again.cohorts[again.active].log)
    assert repr(reported(again)) == repr(reported(work))


def test_steps_and_remedies_can_still_be_undone_after_opening(work):
    cohort = work.cohorts[work.active]
    assert replay(work.originals[work.active], cohort.plan.steps).hash == cohort.hash
    assert "leak" not in cohort.markers
    assert "leak" in apply_step(cohort, UndoRemedy(code=GIVEAWAY, columns=("leak",))).markers


def test_the_first_recipe_format_opens_whole():
    saved = json.loads((FORMATS / "recipe-1.json").read_text())
    assert Recipe.load(FORMATS / "recipe-1.json").model_dump(mode="json", exclude_unset=True) == saved


@pytest.mark.parametrize("name", SAMPLES)
def test_each_sample_comes_back(name):
    cohort = SAMPLES[name].build().but(name=name)
    again = SavedWork.from_bytes(SavedWork({name: cohort}, {name: cohort}).to_bytes()).cohorts[name]
    assert (again.hash, again.log, again.plan, again.credit) == (
        cohort.hash,
        cohort.log,
        cohort.plan,
        cohort.credit,
    )
    assert again.table.dtypes.equals(cohort.table.dtypes)


@pytest.mark.parametrize("name", PRESETS)
def test_a_run_of_each_preset_comes_back(name):
    light = PRESETS[name].but(
        repeats=1, subsamples=4, configurations=2, normalise=(), harmonise="standardise"
    )
    run = discover(simulated(n=120, markers=6, studies=4), light)
    content = SavedWork(runs=[run]).to_bytes()
    (again,) = SavedWork.from_bytes(content).runs
    assert (again.signature, again.recipe, again.protocol) == (run.signature, run.recipe, run.protocol)
    assert (again.auroc, again.frequencies) == (run.auroc, run.frequencies)
    np.testing.assert_array_equal(again.search.sensitivities, run.search.sensitivities)


@pytest.mark.parametrize("kind", [Recipe, Signature])
@settings(max_examples=200)
@given(data=some.data())
def test_a_damaged_recipe_or_signature_is_refused_or_stays_valid(kind, work, data):
    (run,) = work.runs
    good = (run.recipe if kind is Recipe else run.signature).to_json()
    content = data.draw(damaged_bytes(good.encode()) | damaged_json(json.loads(good)).map(json.dumps))
    try:
        opened = kind.from_json(content)
    except UserError as error:
        assert len(str(error)) < 1000
    else:
        assert kind.from_json(opened.to_json()) == opened
