import numpy as np
import pytest

from support.cohorts import simulated
from support.pages import answers, settle, visit, workspace_with

TABS = [
    "Head to head",
    "Does it add?",
    "Is it independent?",
    "Are its risks right?",
    "By severity",
    "By subgroup",
]


def graded(cohort):
    table = cohort.table.assign(
        grade=np.digitize(cohort.table.m0, [0, 1]) * 1.0, died=np.where(cohort.table.m0 > 1, "yes", "no")
    )
    return cohort.but(table=table, roles=cohort.roles.but(severity="grade", other_outcomes=("died",)))


def on_tab(app, name):
    app.session_state["compare-tab"] = name
    return settle(app)


def judging_a_column(page, cohort):
    """Opened without waiting for a discovery."""
    workspace = workspace_with(cohort.but(roles=cohort.roles.but(markers=())))
    return visit(page, workspace), workspace


@pytest.fixture(scope="module")
def workspace():
    return workspace_with(graded(simulated(120)))


def test_leads_with_the_verdict_and_labels_the_apparent_figure(workspace):
    app = visit("compare", workspace)
    assert "SOFA" in answers(app)[0]
    held_out, apparent, _ = app.metric
    assert (held_out.label, apparent.label) == ("Held-out AUROC", "Apparent AUROC (optimistic)")
    assert float(held_out.value) < float(apparent.value)
    assert app.dataframe[0].value[["Comparator", "Worse when", "Patients"]].values.tolist() == [
        ["SOFA", "higher", 120]
    ]


def test_every_question_gets_its_own_answer(workspace):
    app = visit("compare", workspace)
    phrases = ["to SOFA", "allowing for age", "predicted against", "as grade rises", "by age"]
    for name, phrase in zip(TABS[1:], phrases, strict=True):
        assert phrase in answers(on_tab(app, name))[1]


def test_another_outcome_keeps_the_scores_and_says_what_they_were_trained_for(workspace):
    app = visit("compare", workspace)
    next(box for box in app.selectbox if box.label == "Outcome").select("died")
    settle(app)
    assert "trained for y" in app.info[0].value
    assert len(workspace.runs) == 1
    assert "Apparent AUROC (optimistic)" not in [metric.label for metric in app.metric]
    assert app.dataframe[0].value["Events"][0] == (workspace.cohort.table.died == "yes").sum()
    assert any("fitted to it here" in note.value for note in on_tab(app, "Are its risks right?").caption)


def test_a_comparator_can_be_turned_round_and_another_added():
    app, workspace = judging_a_column("compare", simulated())

    def in_menu(change):
        app.session_state["comparators"] = True
        change(settle(app))
        app.session_state["comparators"] = True
        settle(app)

    in_menu(lambda app: next(one for one in app.segmented_control if one.label == "SOFA").set_value("lower"))
    in_menu(lambda app: next(one for one in app.selectbox if one.label == "Add a comparator").select("m0"))
    assert workspace.cohort.roles.comparators == {"SOFA": "lower", "m0": "higher"}
    assert len(workspace.cohort.plan.steps) == 2


@pytest.mark.parametrize("events", [1, 3])
def test_very_few_events_and_no_comparator(events):
    cohort = graded(simulated(30, 1, events=events))
    app, _ = judging_a_column("compare", cohort.but(roles=cohort.roles.but(comparators={})))
    for name in TABS:
        on_tab(app, name)
        assert len(answers(app)) > 1 or app.warning or app.metric
        assert "nan" not in " ".join(answers(app))


def test_without_a_cohort_or_an_outcome():
    assert answers(visit("compare", workspace_with())) == ["No cohort is open yet."]
    cohort = simulated()
    blind = workspace_with(cohort.but(roles=cohort.roles.but(outcome=None)))
    assert "needs an outcome" in answers(visit("thresholds", blind))[0]


def test_twenty_thousand_columns_are_not_sent_to_the_browser():
    app, _ = judging_a_column("compare", simulated(30, 20_000))
    on_tab(app, "Is it independent?")
    assert max(len(box.options) for box in [*app.selectbox, *app.multiselect]) < 1100
