import pytest

from markerscope.dashboard.workspace import Workspace
from markerscope.data_samples.samples import SAMPLES
from support.cohorts import simulated
from support.pages import answers, settle, visit, workspace_with


def control(app, label):
    return next(widget for widget in [*app.segmented_control, *app.checkbox] if widget.label == label)


def test_it_says_what_to_do_without_a_cohort_or_markers():
    assert answers(visit("harmonise", Workspace())) == ["No cohort is open yet."]
    cohort = simulated()
    bare = cohort.but(roles=cohort.roles.but(markers=()))
    assert "no markers" in answers(visit("harmonise", workspace_with(bare)))[0]


def test_choices_go_to_the_recipe_and_follow_it():
    workspace = workspace_with(SAMPLES["simulated-viral-retrospective"].build())
    app = visit("harmonise", workspace)
    assert "after COCONUT" in answers(app)[0]
    assert len(app.get("plotly_chart")) == 2
    assert control(app, "Counts per million").disabled

    control(app, "Across studies").set_value("combat")
    control(settle(app), "Quantile normalisation").check()
    assert "after ComBat" in answers(settle(app))[0]
    assert (workspace.recipe.harmonise, workspace.recipe.normalise) == ("combat", ("quantile",))

    workspace.recipe = workspace.recipe.but(harmonise="none", normalise=())
    assert "used as they are" in answers(settle(app))[0]
    assert control(app, "Across studies").value == "none"
    assert not control(app, "Quantile normalisation").value


def test_a_step_that_fails_can_be_turned_off():
    workspace = workspace_with(simulated())
    workspace.recipe = workspace.recipe.but(normalise=("log",))
    app = visit("harmonise", workspace)
    assert "negative values" in app.warning[0].value
    control(app, "Log transform").uncheck()
    assert "one study" in answers(settle(app))[0]


@pytest.mark.parametrize(
    ("design", "outcome"),
    [({"markers": 1, "events": 3}, True), ({"markers": 20_000, "n": 24}, False)],
    ids=["one marker", "transcriptome"],
)
def test_every_tab_draws_and_stays_small(design, outcome):
    cohort = simulated(studies=3, seed=3, **design)
    if not outcome:
        cohort = cohort.but(roles=cohort.roles.but(outcome=None, event=None))
    app = visit("harmonise", workspace_with(cohort))
    for tab in "Map", "Distributions", "Variance", "Samples":
        app.session_state["harmonise-tabs-4"] = tab
        charts = settle(app).get("plotly_chart")
        assert charts
        assert not app.warning
        assert all(len(chart.proto.spec) < 50_000 for chart in charts)
        assert all(len(box.options) <= 201 for box in app.main.selectbox)
