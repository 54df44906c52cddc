import json

import numpy as np
import pytest

from support.cohorts import simulated
from support.pages import answers, settle, visit, workspace_with


def titles(app):
    return [json.loads(chart.proto.spec)["layout"]["title"]["text"] for chart in app.get("plotly_chart")][1:]


def test_it_needs_an_outcome():
    cohort = simulated()
    app = visit("markers", workspace_with(cohort.but(roles=cohort.roles.but(outcome=None, event=None))))
    assert "needs an outcome" in answers(app)[0]


def test_it_opens_on_the_strongest_markers_and_searches_literally():
    app = visit("markers", workspace_with(simulated(signal=2)))
    assert answers(app)[0].startswith("3 of 12 markers differ")
    assert sorted(titles(app)) == ["m0", "m1", "m2"]
    app.text_input[0].set_value("M1, m7")
    assert set(settle(app).dataframe[0].value["marker"]) == {"m1", "m10", "m11", "m7"}
    app.text_input[0].set_value("m.(")
    assert settle(app).dataframe[0].value.empty
    app.multiselect[0].set_value(["m7"])
    assert titles(settle(app)) == ["m7"]


def test_no_marker_differing_is_a_result():
    assert answers(visit("markers", workspace_with(simulated(signal=0))))[0].startswith("No marker differs")


@pytest.mark.parametrize(
    ("tab", "title"),
    [
        ("Over time", "IL-6 over time"),
        ("Across studies", "IL-6_T1 by study"),
        ("Correlations", "Spearman correlation"),
    ],
)
def test_each_tab_draws(tab, title):
    cohort = simulated(markers=4, studies=2)
    names = {"m0": "IL-6_T1", "m1": "IL-6_T2", "m2": "CRP_T1", "m3": "CRP_T2"}
    cohort = cohort.but(
        table=cohort.table.rename(columns=names), roles=cohort.roles.but(markers=tuple(names.values()))
    )
    app = visit("markers", workspace_with(cohort))
    app.multiselect[0].set_value(["IL-6_T1"])
    for _ in range(2):  # the second time, any job has ended
        app.session_state["markers-tab-5"] = tab
        app.run()
        for job in app.session_state["workspace"].running_jobs():
            job.wait(120)
    assert not app.exception
    assert titles(app) == [title]


def test_violins_by_grade():
    cohort = simulated()
    cohort = cohort.but(
        table=cohort.table.assign(grade=np.arange(80) % 4.0), roles=cohort.roles.but(severity="grade")
    )
    app = visit("markers", workspace_with(cohort))
    app.button_group(key="markers-by").set_value("Severity grade")
    assert "Kruskal-Wallis" in settle(app).get("plotly_chart")[1].proto.spec


@pytest.mark.parametrize(
    "shape", [{"markers": 1}, {"events": 3}, {"n": 3}, {"n": 20, "markers": 20_000}], ids=str
)
def test_cohorts_of_any_shape_get_an_answer(shape):
    cohort = simulated(**shape)
    app = visit("markers", workspace_with(cohort))
    assert "differ" in answers(app)[0]
    assert len(titles(app)) == min(3, len(cohort.markers))
    assert len(app.multiselect[0].options) <= 1003
    assert not app.warning


def test_a_change_of_cohort_leaves_no_stale_choice():
    workspace = workspace_with(simulated())
    app = visit("markers", workspace)
    app.multiselect[0].set_value(["m11"])
    settle(app)
    workspace.add(simulated(markers=1).but(name="other"))
    assert titles(settle(app)) == ["m0"]
