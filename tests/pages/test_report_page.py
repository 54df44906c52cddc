import pytest

import markerscope.core as ms
from markerscope.core.cohort.shaping import apply_step
from markerscope.core.cohort.steps import Filter
from markerscope.core.evaluation.optimism import outlook
from markerscope.core.report.document import Text
from markerscope.dashboard import navigation
from markerscope.dashboard.workspace import Workspace
from support.cohorts import simulated
from support.pages import answers, settle, visit, workspace_with


@pytest.fixture
def workspace():
    workspace = workspace_with(simulated(markers=5))
    workspace.recipe = ms.Recipe(repeats=2, size=2, seed=4)
    return workspace


def report_in(workspace):
    return [job.result for key, job in workspace.jobs.items() if key[0] == "report"][-1]


def sections(workspace):
    return [section.title for section in report_in(workspace).sections]


def go(app, page):
    return settle(app.switch_page(navigation.path(page)))


def labelled(widgets, label):
    return next(widget for widget in widgets if widget.label == label)


def test_without_a_cohort_it_says_what_to_do():
    assert answers(visit("report", Workspace())) == ["No cohort is open yet."]


def test_patients_join_the_report_only_when_asked_for(workspace):
    app = visit("report", workspace)
    assert "It names no patient" in answers(app)[0]
    assert [button.label for button in app.get("download_button")] == ["PDF", "Web page", "Excel tables"]
    assert "Patient rows" not in sections(workspace)
    app.toggle[0].set_value(True)
    assert "lists every patient" in answers(settle(app))[0]
    assert len(report_in(workspace).tables["Each patient"]) == 80


def test_it_says_what_the_thresholds_page_says(workspace):
    app = visit("thresholds", workspace)
    labelled(app.segmented_control, "Set cut-offs by").set_value("Cost")
    labelled(app.number_input, "Your prevalence, %").set_value(20.0)
    said = answers(settle(app))[0]
    scores = workspace.run.held_out
    assert said != outlook(ms.bands(scores, workspace.run.signature.cutoffs), None)[0]
    go(app, "report")
    assert Text(said) in report_in(workspace).blocks
    app.session_state["report-tab"] = "Reproduce"
    labelled(settle(app).selectbox, "Get the same numbers for").set_value("Cut-offs")
    app.session_state["report-tab"] = "Reproduce"
    assert settle(app).code[0].value.endswith("--cost 10.0 --prevalence 0.2")


def test_results_from_other_pages_are_included_until_their_cohort_changes(workspace):
    later = workspace.add(simulated(markers=5, seed=1).but(name="later"), activate=False)
    app = go(go(visit("validate", workspace), "stability"), "report")
    assert {"Stability and chance", "External validation"} <= set(sections(workspace))
    app.multiselect[0].unselect("Stability; seed 4")
    settle(app)
    assert "Stability and chance" not in sections(workspace)

    workspace.update(apply_step(later, Filter(column="age", test=">", values=(30,))))
    assert settle(app).multiselect[0].options == ["Stability; seed 4"]
    workspace.update(apply_step(workspace.cohort, Filter(column="age", test=">", values=(30,))))
    assert not settle(app).multiselect
    assert workspace.cohort.hash in report_in(workspace).tables["Software, seed and data"]["Value"].tolist()


@pytest.mark.parametrize(("source", "title"), [("A column", "SOFA for"), ("Another signature", "mine for")])
def test_it_needs_no_discovery(workspace, source, title):
    workspace.signatures["mine"] = ms.weighted_sum("mine", {"m0": 1, "m1": 2})
    app = visit("start", workspace)
    app.session_state["score-source-test"] = source
    go(app, "report")
    assert report_in(workspace).title.startswith(title)
    assert not workspace.runs
