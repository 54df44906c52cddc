import markerscope.core as ms
from markerscope.data_samples.cohorts import open_cohort
from support.cohorts import simulated
from support.pages import answers, settle, visit, workspace_with


def opened(cohort):
    workspace = workspace_with(cohort)
    workspace.recipe = ms.PRESETS["trauma"].but(subsamples=2, repeats=1, folds=2, penalty_folds=3)
    return visit("stability", workspace), workspace


def at_tab(app, name):
    app.session_state["stability-tab"] = name
    return settle(app)


def test_the_threshold_moves_without_another_run():
    app, workspace = opened(simulated())
    assert "more than 75% of 2 subsamples" in answers(app)[0]
    app.slider(key="stability-threshold").set_value(10)
    assert "more than 10%" in answers(settle(app))[0]
    (kept,) = workspace.analyses.values()
    assert kept.sentence() == answers(app)[0]


def test_the_report_takes_the_time_point_last_looked_at():
    app, workspace = opened(open_cohort("simulated-trauma"))
    for time in "T1", "T3", "T1":
        next(box for box in app.selectbox if box.label == "Time point").select(time)
        settle(app)
    (included,) = visit("report", workspace).multiselect[0].value
    assert included.startswith("Stability at T1")


def test_one_time_point_with_the_clinical_scores():
    app, workspace = opened(open_cohort("simulated-trauma"))
    next(box for box in app.selectbox if box.label == "Time point").select("T1")
    next(toggle for toggle in app.toggle if "clinical scores" in toggle.label).set_value(True)
    settle(app)
    candidates = [*workspace.analyses.values()][-1].candidates
    assert "PS14" in candidates
    assert {name[-2:] for name in candidates if "_T" in name} == {"T1"}


def test_splits_lead_with_the_nested_figure():
    app = at_tab(opened(simulated())[0], "Does a panel hold across splits?")
    table = app.dataframe[0].value.set_index("Model")
    assert answers(app)[0].startswith("Markers chosen without seeing the test patients average an AUROC of")
    assert f"{table['Selection nested']['Panel']:.3f}. The paper's" in answers(app)[0]
    assert {"Panel + SOFA", "SOFA"} < set(table.index)


def test_the_permutation_test_is_of_the_current_recipe():
    workspace = workspace_with(simulated())
    workspace.recipe = ms.Recipe(repeats=1)
    app = visit("stability", workspace)
    app.session_state["shuffles"] = 20
    assert "0 of 20 runs reached" in answers(at_tab(app, "Could chance do this?"))[0]
