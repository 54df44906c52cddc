import pytest

from markerscope.core.signature import Cutoffs
from markerscope.core.workspace.saved import SavedWork
from markerscope.dashboard import navigation
from markerscope.data_samples.samples import SAMPLES
from support.cohorts import simulated
from support.pages import answers, settle, visit, workspace_with
from support.signatures import changed, fitted, laboratory


def labelled(widgets, label):
    return next(widget for widget in widgets if widget.label == label)


def press(app, label):
    labelled(app.button, label).click()
    return settle(app)


def with_signature(*cohorts):
    workspace = workspace_with(*cohorts)
    workspace.signatures["mine"] = fitted(laboratory()).signature.but(name="mine")
    return workspace


def tab(app, name):
    app.session_state["validate-tab"] = name
    app.run()
    assert not app.exception
    return app


@pytest.mark.parametrize("page", ["validate", "patient"])
@pytest.mark.parametrize("kind", ["none", "no outcome", "one marker", "three events", "wide"])
def test_makes_sense_with_any_cohort(page, kind):
    sizes = {
        "one marker": {"markers": 1},
        "three events": {"events": 3},
        "wide": {"n": 30, "markers": 20_000},
    }
    cohort = simulated(**sizes.get(kind, {}))
    if kind == "no outcome":
        cohort = cohort.but(roles=cohort.roles.but(outcome=None))
    app = visit(page, workspace_with(*[cohort] * (kind != "none")))
    assert answers(app) or "too few patients" in app.warning[0].value.lower()
    assert "Published: Viral six (signed score)" in labelled(app.selectbox, "Signature").options


def test_the_viral_sample_opens_on_its_validation_cohorts():
    app = visit("validate", workspace_with(SAMPLES["simulated-viral"].build()))
    assert "across 8 studies" in answers(app)[0]
    assert any("SOFA" in set(table.value["Comparator"]) for table in tab(app, "Comparators").dataframe)
    assert answers(tab(app, "Locked cut-offs"))[1].startswith("Of 1,000 patients")
    assert "On 61 samples" in answers(tab(app, "Another assay"))[1]
    labelled(app.button, "Lock for the new assay").click()
    assert labelled(tab(app, "Another assay").selectbox, "Signature").value.endswith("on rapid")


def test_the_signature_outlasts_a_change_of_cohort():
    workspace = workspace_with(laboratory(name="training"))
    app = visit("validate", workspace)
    assert answers(app) == ["Add a cohort that this signature has never seen, to test it."]
    workspace.add(laboratory(80, seed=1, name="Albany"))
    settle(app.switch_page(navigation.path("discover")))
    settle(app.switch_page(navigation.path("validate")))
    assert "from training is better than chance in Albany" in answers(app)[0]
    press(app, "Lock")
    workspace.remove("training")
    assert "from training is better than chance in Albany" in answers(settle(app))[0]


def test_another_scale_waits_for_an_answer_that_can_be_undone():
    cohort = laboratory(seed=1)
    right = answers(visit("validate", with_signature(cohort)))
    app = visit("validate", with_signature(changed(cohort, LDH=cohort.table["LDH"] / 60)))
    assert "stopped" in answers(app)[0] and "LDH is typically" in app.warning[0].value
    labelled(app.number_input, "Multiply LDH by").set_value(60)
    assert answers(press(settle(app), "Convert")) == right
    assert "stopped" in answers(press(app, "Undo my answers about laboratory"))[0]
    assert "better than chance" in answers(press(app, "Match to training"))[0]


def test_a_missing_marker_is_named_and_can_be_pointed_to():
    cohort = laboratory(seed=1)
    table = cohort.table.rename(columns={"sodium": "Na"})
    app = visit("validate", with_signature(cohort.but(table=table, roles=cohort.roles.but(markers=("Na",)))))
    labelled(app.selectbox, "Signature").select("Locked: mine")
    labelled(settle(app).multiselect, "Validate on").select("laboratory")
    assert "lacks sodium" in settle(app).warning[0].value
    labelled(app.selectbox, "sodium").select("Na")
    assert "better than chance" in answers(press(settle(app), "Use these columns"))[0]


def test_typing_and_loading_a_signature():
    workspace = with_signature(laboratory(seed=1))
    app = visit("validate", workspace)
    labelled(app.text_area, "Markers and weights").set_value("CRP 0.01\nLDH 0,004")
    assert answers(press(app, "Add"))[0].startswith("Typed signature is better than chance")
    content = workspace.signatures["mine"].but(intercept=1).to_json().encode("utf-8-sig")
    labelled(app.file_uploader, "Load a signature file").upload("mine.json", content)
    assert answers(settle(app))[0].startswith("mine (2) is better")
    assert [workspace.signatures[name].intercept == 1 for name in ("mine", "mine (2)")] == [False, True]


def test_a_published_signature_can_be_refitted():
    workspace = workspace_with(SAMPLES["simulated-viral-prospective"].build())
    app = visit("validate", workspace)
    labelled(app.selectbox, "Signature").select("Published: Viral six (signed score)")
    press(settle(app), "Refit")
    assert workspace.recipe.prespecified and set(workspace.run.signature.markers) == set(
        workspace.recipe.panel
    )
    assert "HLA-DPB1" in workspace.recipe.panel


@pytest.mark.parametrize("page", ["validate", "patient"])
def test_a_demonstration_takes_no_uploads(page, monkeypatch):
    monkeypatch.setenv("MARKERSCOPE_DEMO", "1")
    app = visit(page, with_signature(laboratory(seed=1)))
    assert answers(app) and not app.file_uploader


def test_a_typed_patient_and_a_change_of_prevalence():
    app = visit("patient", with_signature())
    for name, value in {"CRP": 30, "LDH": 310, "sodium": 138}.items():
        labelled(app.number_input, name).set_value(value)
    assert "assuming that 40%" in answers(settle(app))[0]
    labelled(app.number_input, "Prevalence in your patients (%)").set_value(5)
    assert "assuming that 5.0%" in answers(settle(app))[0]


def test_trusting_one_typed_value_does_not_trust_the_next():
    app = visit("patient", with_signature())
    for name, value in {"CRP": 30, "LDH": 310, "sodium": 13.8}.items():
        labelled(app.number_input, name).set_value(value)
    assert "risk of" in answers(press(settle(app), "The scale is right"))[0]
    labelled(app.number_input, "sodium").set_value(1380)
    assert "sodium is 1380" in settle(app).warning[0].value


def test_a_lone_patient_says_which_site_they_are_from():
    workspace = workspace_with()
    workspace.signatures["pooled"] = fitted(simulated(studies=3), ("m0",), harmonise="standardise").signature
    app = visit("patient", workspace)
    labelled(app.number_input, "m0").set_value(0.5)
    assert "reference samples" in settle(app).warning[0].value
    labelled(app.selectbox, "These values were measured in the same way as").select("Training study S1")
    assert "risk of" in answers(settle(app))[0]


def test_real_and_simulated_patients_are_not_pooled_unasked():
    real = laboratory(90, seed=2, name="real").but(simulated=False)
    app = visit("validate", with_signature(real, laboratory(80, seed=1, name="made up")))
    assert labelled(app.multiselect, "Validate on").value == ["made up"]


def test_a_named_cohort_can_be_added_and_the_validation_is_saved():
    workspace = workspace_with()
    app = visit("validate", workspace)
    labelled(app.selectbox, "A public or sample cohort").select("simulated-viral-prospective")
    assert "on 97 new patients" in answers(settle(app))[0]
    (saved,) = SavedWork.from_bytes(workspace.snapshot().to_bytes()).analyses.values()
    assert saved.sentence == answers(app)[0]


def test_a_cohort_with_fewer_markers_leads_to_a_signature_of_the_shared_ones():
    new = laboratory(80, seed=1, name="new")
    new = new.but(table=new.table.drop(columns="sodium"), roles=new.roles.but(markers=("CRP", "LDH")))
    workspace = workspace_with(new, laboratory(name="training"))
    app = visit("validate", workspace)
    labelled(app.multiselect, "Validate on").select("new")
    assert "lacks sodium" in settle(app).warning[0].value
    press(app, "Discover again from the markers that they share (2)")
    assert answers(app)[0].startswith("2-marker signature from training is better than chance in new")


def test_a_study_with_a_training_studys_name_is_asked_about():
    workspace = workspace_with(simulated(studies=3, seed=1).but(name="other hospital"))
    workspace.signatures["pooled"] = fitted(simulated(studies=3), ("m0",), harmonise="standardise").signature
    app = settle(visit("validate", workspace))
    assert "same sites" in app.warning[0].value
    assert "across 3 studies" in answers(press(app, "They are other sites"))[0]


def test_a_restored_validation_keeps_its_answers_and_cohorts():
    cohort, unwanted = laboratory(seed=1, name="other units"), laboratory(seed=2, name="unwanted")
    workspace = with_signature(changed(cohort, LDH=cohort.table["LDH"] / 60), unwanted)
    app = visit("validate", workspace)
    labelled(app.multiselect, "Validate on").set_value(["other units"])
    labelled(settle(app).number_input, "Multiply LDH by").set_value(60.0)
    sentence = answers(press(settle(app), "Convert"))
    assert "on 200 new patients" in sentence[0]
    restored = workspace_with()
    restored.adopt(SavedWork.from_bytes(workspace.snapshot().to_bytes()))
    assert answers(visit("validate", restored)) == sentence
    restored.signatures["mine"] = restored.signatures["mine"].but(cutoffs=Cutoffs(rule_out=0.4, rule_in=0.4))
    assert answers(visit("validate", restored)) == sentence


def test_an_undone_run_is_not_offered_as_the_discovered_signature():
    workspace = workspace_with(training := laboratory(name="training"))
    visit("discover", workspace)
    workspace.update(training.but(roles=training.roles.but(markers=("sodium",))))
    visit("discover", workspace)
    workspace.update(training)
    workspace.add(laboratory(80, seed=1, name="later"))
    assert answers(visit("validate", workspace))[0].startswith("3-marker signature from training")


def test_a_reload_keeps_the_chosen_signature():
    workspace = with_signature(laboratory(name="training"))
    visit("discover", workspace)
    app = visit("patient", workspace)
    labelled(app.selectbox, "Signature").set_value("Discovered in training")
    settle(app)
    assert labelled(visit("patient", workspace).selectbox, "Signature").value == "Discovered in training"
