import pytest

import markerscope.core as ms
from markerscope.core.errors import Unreachable
from support.cohorts import simulated
from support.pages import answers, settle, visit, workspace_with


def opened(cohort=None, recipe=None):
    workspace = workspace_with(cohort or simulated())
    workspace.recipe = recipe or ms.Recipe(repeats=2)
    return visit("discover", workspace), workspace


def at_tab(app, name):
    app.session_state["discover-tab"] = name
    return settle(app)


def with_settings(app, workspace, **values):
    """Open the settings, change some and run."""
    key = f"recipe-{workspace.cohort.hash}-{hash(workspace.recipe.to_json())}"
    for name, value in values.items():
        app.session_state[f"{key}-open"] = True
        app.run()
        app.session_state[f"{key}-{name}"] = value
    app.session_state[f"{key}-open"] = True
    app.run()
    next(button for button in app.button if button.label == "Run with these settings").click()
    app.session_state[f"{key}-open"] = True
    return settle(app)


def test_the_held_out_figure_leads_and_the_apparent_one_is_labelled():
    app, workspace = opened()
    assert answers(app) == [workspace.run.sentence]
    assert [metric.label for metric in app.metric] == [
        "Held-out AUROC",
        "Apparent AUROC (optimistic)",
        "Runs tried",
    ]
    assert app.dataframe[0].value["Marker"].tolist() == list(workspace.run.signature.markers)


def test_other_settings_make_another_run_and_the_history_counts_both():
    app, workspace = opened()
    with_settings(app, workspace, size=2)
    assert "2 markers" in answers(app)[0]
    assert app.metric[-1].value == "2"
    assert at_tab(app, "History").dataframe[0].value["Recipe"].tolist() == [
        "Recommended; repeats 2",
        "Recommended; size 2; repeats 2",
    ]


def test_an_empty_fixed_panel_is_explained_and_the_run_stays():
    app, workspace = opened()
    with_settings(app, workspace, selector="fixed")
    assert "needs at least one marker" in app.warning[0].value
    assert workspace.recipe.selector == "elastic-net"


def test_a_papers_figure_never_stands_alone():
    app, _ = opened(recipe=ms.PRESETS["viral"].but(configurations=6, repeats=1))
    assert [metric.label for metric in app.metric][:2] == [
        "Held-out AUROC",
        "As the paper reports it (optimistic)",
    ]
    assert len(at_tab(app, "Model search").dataframe[0].value) == 18


def test_the_three_ways_to_hold_out_stand_side_by_side():
    app, _ = opened(simulated(120, studies=6))
    assert at_tab(app, "Ways to hold out").dataframe[0].value["AUROC"].nunique() == 3


@pytest.mark.parametrize("tab", ["The signature", "Panel size", "Model search", "History", "Reproduce"])
def test_one_marker_is_enough_for_every_tab(tab):
    app = at_tab(opened(simulated(markers=1))[0], tab)
    assert "1 marker " in answers(app)[0]
    assert not app.warning


def test_three_events_get_advice():
    assert "It takes at least 5 of each" in opened(simulated(events=3))[0].warning[0].value


def test_a_run_that_lost_its_cluster_can_be_tried_again(monkeypatch):
    def gone(address):
        raise Unreachable("No Dask scheduler answers.")

    with monkeypatch.context() as patch:
        patch.setattr("markerscope.core.cluster", gone)
        app = visit("discover", workspace_with(simulated(120)))
    assert not answers(app)
    next(button for button in app.button if button.label == "Run again").click()
    assert "AUROC" in answers(settle(app))[0]
