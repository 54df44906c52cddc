import json

import numpy as np
import pytest

from markerscope.core.cohort.shaping import replay
from markerscope.dashboard.reproduce import of_call
from markerscope.dashboard.views.map import request, selection
from markerscope.dashboard.views.map.drawing import SCORE
from markerscope.data_samples.cohorts import open_cohort
from support.cohorts import simulated
from support.pages import answers, settle, visit, workspace_with


def figures(app):
    return [json.loads(chart.proto.spec) for chart in app.get("plotly_chart")]


def titles(app):
    return [figure["layout"]["title"]["text"] for figure in figures(app)]


def labelled(elements, label):
    return next(element for element in elements if element.label == label)


def test_without_a_cohort_it_says_so():
    assert answers(visit("map", workspace_with())) == ["No cohort is open yet."]


def test_recolouring_never_recomputes(monkeypatch):
    calls, embed = [], request.embed
    monkeypatch.setattr(request, "embed", lambda *data, **options: calls.append(1) or embed(*data, **options))
    app = visit("map", workspace_with(simulated(signal=3, studies=2)))
    assert answers(app)[0].startswith("Patients group by outcome")
    assert titles(app) == ["t-SNE by y", "t-SNE by study"]
    labelled(app.selectbox, "Colour by").select("m3")
    labelled(app.selectbox, "Beside it, colour by").select(SCORE)
    left, right = figures(settle(app))
    assert left["layout"]["title"]["text"] == "t-SNE by m3"
    assert "held-out" in right["layout"]["title"]["subtitle"]["text"]
    assert left["data"][0]["x"] == right["data"][0]["x"]
    assert len(calls) == 1


def test_a_signatures_map_says_that_its_markers_were_chosen_with_the_outcome():
    app = visit("map", workspace_with(simulated()))
    app.button_group(key="map-source").set_value("A signature")
    assert "chosen with the outcome" in answers(settle(app))[0]
    assert "chosen with the outcome" in figures(app)[0]["layout"]["title"]["subtitle"]["text"]


def test_a_panel_is_mapped_once_it_has_markers():
    app = visit("map", workspace_with(simulated()))
    app.button_group(key="map-method").set_value("pca")
    app.button_group(key="map-source").set_value("A panel")
    assert not figures(settle(app))
    app.multiselect[0].set_value(["m0", "m1", "m4"])
    assert titles(settle(app)) == ["PCA by y"]
    assert any("Made from 3 standardised" in caption.value for caption in app.caption)


def test_a_kept_subgroup_is_a_cohort_that_replays_and_the_whole_one_stays():
    cohort = simulated()
    workspace = workspace_with(cohort)
    app = visit("map", workspace)
    app.session_state[selection.state_key(cohort)] = list(range(10, 40))
    labelled(settle(app).button, "Keep as a subgroup").click()
    settle(app)
    assert list(workspace.cohorts) == ["test", "test: subgroup"]
    kept = workspace.cohort
    np.testing.assert_array_equal(kept.matrix(), cohort.matrix()[10:40])
    assert replay(workspace.originals[kept.name], kept.plan.steps).hash == kept.hash
    assert workspace.cohorts["test"].hash == cohort.hash


def test_another_cohort_or_one_of_its_patients_is_placed():
    app = visit("map", workspace_with(simulated(20, seed=1).but(name="later"), simulated()))
    labelled(app.selectbox, "An open cohort").select("later")
    everyone = figures(settle(app))[0]["data"][-1]
    assert (everyone["name"], len(everyone["text"])) == ("later", 20)
    labelled(app.selectbox, "Only this patient").select("7")
    assert figures(settle(app))[0]["data"][-1]["text"] == ["7"]


@pytest.mark.parametrize(
    ("cohort", "words"),
    [
        (simulated(3, 4), "too few"),
        (simulated(30, 1), "by chance"),
        (simulated(events=3), "by chance"),
        (simulated().but(roles=simulated().roles.but(outcome=None, event=None)), "Set an outcome"),
    ],
    ids=["three patients", "one marker", "three events", "no outcome"],
)
def test_small_cohorts_get_a_map(cohort, words):
    app = visit("map", workspace_with(cohort))
    assert words in answers(app)[0]
    assert len(figures(app)) == 1


def test_two_patients_get_a_message():
    assert "at least 3 samples" in visit("map", workspace_with(simulated(2, 4, events=1))).warning[0].value


def test_any_of_20000_markers_can_colour_the_map_without_listing_them_all():
    app = visit("map", workspace_with(simulated(20, 20_000)))
    assert len(labelled(app.selectbox, "Colour by").options) <= 1001
    app.text_input[0].set_value("M19999")
    labelled(settle(app).selectbox, "Colour by").select("m19999")
    assert titles(settle(app)) == ["t-SNE by m19999"]


def test_the_lines_that_reproduce_a_map_give_the_same_map(tmp_path, monkeypatch):
    workspace = workspace_with(open_cohort("simulated-viral-prospective"))
    app = visit("map", workspace)
    app.session_state["map-reproduce"] = True
    lines = app.run().code[0].value
    for name, content in of_call(workspace.cohort, workspace.recipe, "").files.items():
        (tmp_path / name).write_text(content, "utf-8")
    monkeypatch.chdir(tmp_path)
    exec(lines, found := {})
    (shown,) = (job.result for key, job in workspace.jobs.items() if key[0] == "map")
    assert (found["result"].coordinates == shown.embedding.coordinates).all()
