import pytest

from markerscope.core.evaluation.cutoffs import YOUDEN, choose_cutoffs
from markerscope.core.scores import Scores
from markerscope.core.scoring.typed import weighted_sum
from markerscope.core.signature import Cutoffs
from markerscope.dashboard import navigation
from support.cohorts import simulated
from support.pages import answers, settle, visit, workspace_with


def put(app, label, value):
    widgets = [*app.segmented_control, *app.number_input, *app.selectbox]
    next(widget for widget in widgets if widget.label == label).set_value(value)
    return settle(app)


def without_markers():
    cohort = simulated(120)
    workspace = workspace_with(cohort.but(roles=cohort.roles.but(markers=())))
    return workspace, Scores.from_column(workspace.cohort, "SOFA")


def test_tuned_cutoffs_are_kept_and_reach_the_patient_page():
    workspace = workspace_with(simulated(120))
    app = visit("thresholds", workspace)
    assert not workspace.cutoffs
    assert app.dataframe[0].value.columns.tolist() == ["Measure", "Tuned here", "Tuned, corrected"]
    put(app, "Set cut-offs by", "Youden")
    run, youden = workspace.run, choose_cutoffs(workspace.run.held_out, YOUDEN)
    assert workspace.cutoffs == {run.held_out.key: youden}
    assert workspace.rules[run.held_out.key].rule == YOUDEN
    next(button for button in app.button if button.label.startswith("Use these")).click().run()
    assert app.title[0].value == "What is this patient's risk?"
    assert any(f"high from {youden.rule_in:.1%}" in caption.value for caption in app.caption)
    assert run.signature.cutoffs != youden


def test_restored_cutoffs_are_shown_not_overwritten_and_typing_never_crosses_them():
    workspace, scores = without_markers()
    workspace.cutoffs[scores.key] = Cutoffs(rule_out=2, rule_in=9)
    app = visit("thresholds", workspace)
    assert app.dataframe[0].value["Tuned here"][[0, 5]].tolist() == ["2", "9"]
    put(app, "Rule-out cut-off", 10.0)
    assert workspace.cutoffs[scores.key] == Cutoffs(rule_out=10, rule_in=10)


def test_own_prevalence_changes_the_thousand_patients():
    app = visit("thresholds", without_markers()[0])
    assert "400 will have the event" in answers(app)[0]
    assert "50 will have the event" in answers(put(app, "Your prevalence, %", 5.0))[0]


def test_locked_cutoffs_lead_and_then_stand_beside_tuned_ones():
    workspace, _ = without_markers()
    locked = Cutoffs(rule_out=0, rule_in=2)
    workspace.signatures["mine"] = weighted_sum("mine", {"m0": 1.0, "m1": 1.0}, cutoffs=locked)
    app = put(visit("thresholds", workspace), "Score to judge", "Another signature")
    assert app.dataframe[0].value.columns.tolist() == ["Measure", "Locked"]
    rates = put(app, "Set cut-offs by", "Targets").dataframe[0].value
    assert rates.columns.tolist() == ["Measure", "Locked", "Tuned here", "Tuned, corrected"]


def test_the_choice_of_score_and_its_tuning_follow_the_user_across_pages():
    workspace, _ = without_markers()
    app = put(visit("thresholds", workspace), "Column", "m0")
    put(put(app, "Direction", "lower"), "Rule-out sensitivity, %", 80.0)
    tuned, sentence = dict(workspace.cutoffs), answers(app)
    assert answers(settle(app.switch_page(navigation.path("compare"))))[0].endswith("Change its direction.")
    assert answers(settle(app.switch_page(navigation.path("thresholds")))) == sentence
    assert workspace.cutoffs == tuned != {}


def test_one_event():
    cohort = simulated(20, 1, events=1)
    app = visit("thresholds", workspace_with(cohort.but(roles=cohort.roles.but(markers=()))))
    assert set(app.dataframe[0].value["Tuned, corrected"]) == {"–"}
    for name, tables in (("Patients missed", 0), ("Figure and table to share", 1)):
        app.session_state["thresholds-tab"] = name
        assert len(settle(app).dataframe) == tables


@pytest.mark.parametrize(
    ("method", "label", "value"),
    [("Cost", "False alarms as bad as one missed event", 3.0), ("Targets", "Rule-in specificity, %", 70.0)],
)
def test_a_reload_keeps_the_rule_and_the_prevalence(method, label, value):
    workspace, _ = without_markers()
    app = put(put(visit("thresholds", workspace), "Set cut-offs by", method), label, value)
    sentence, rules = answers(put(app, "Your prevalence, %", 7.0)), dict(workspace.rules)
    assert answers(visit("thresholds", workspace)) == sentence
    assert workspace.rules == rules


def test_a_column_read_the_wrong_way_is_told_to_turn():
    app = put(visit("thresholds", without_markers()[0]), "Direction", "lower")
    assert "read as higher is worse" in answers(app)[0]


def test_each_score_keeps_its_prevalence_and_a_reload_keeps_the_score():
    workspace, sofa = without_markers()
    app = put(visit("thresholds", workspace), "Your prevalence, %", 10.0)
    assert "100 will have the event" in answers(put(app, "Column", "m0"))[0]
    sentence = answers(put(app, "Your prevalence, %", 50.0))
    assert answers(visit("thresholds", workspace)) == sentence
    assert "100 will have the event" in answers(put(app, "Column", "SOFA"))[0]
    assert workspace.rules[sofa.key].prevalence == 0.1


def test_a_second_tab_does_not_swallow_the_next_input():
    workspace, _ = without_markers()
    first = visit("thresholds", workspace)
    put(visit("thresholds", workspace), "Set cut-offs by", "Youden")
    assert "70 will have the event" in answers(put(first, "Your prevalence, %", 7.0))[0]
