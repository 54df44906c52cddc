import time

import pytest

from markerscope.core import from_table
from markerscope.dashboard.views.start import ready_made
from support.pages import answers, settle, visit, workspace_with
from support.tables import coded, csv, patients


def upload(table, workspace=None):
    app = visit("start", workspace or workspace_with())
    file = csv(table)
    app.file_uploader(key="start-upload").set_value([(file.name, file.content, "text/csv")])
    return settle(app)


def press(app, label):
    next(button for button in app.button if button.label == label).click()
    return settle(app)


def field(widgets, label):
    return next(widget for widget in widgets if widget.label == label)


def test_a_question_is_answered_and_the_roles_corrected():
    app = press(upload(patients().drop(columns="died").assign(Outcome=coded("D", "A"))), "D")
    assert any("30 patients, 10 with the event, and 2 markers" in text.value for text in app.markdown)
    field(app.multiselect, "Compare with").select("lactate")
    roles = press(settle(app), "Open and review the columns").session_state["workspace"].cohort.roles
    assert (roles.event, list(roles.comparators), roles.markers) == ("D", ["lactate"], ("CRP",))


def test_a_long_table_offers_first_last_and_wide():
    table = patients(patient=[i // 2 for i in range(30)], day=[1, 2] * 15, died=[0, 0, 1, 1] * 7 + [0, 0])
    app = upload(table)
    assert any("15 repeat samples" in text.value for text in app.markdown)
    field(app.selectbox, "Patients with several rows").select("wide")
    cohort = press(settle(app), "Open and review the columns").session_state["workspace"].cohort
    assert cohort.markers == ("CRP_day1", "lactate_day1", "CRP_day2", "lactate_day2")


def test_a_bad_file_leaves_the_open_cohort_as_it_was():
    workspace = workspace_with(from_table(patients()))
    before = workspace.cohort
    assert "a PDF document" in upload("%PDF-1.7", workspace).error[0].value
    assert list(workspace.cohorts.values()) == [before]


def test_a_slow_opening_changes_page_within_the_clicks_own_run(monkeypatch):
    """A timer's late tick would still carry the Start page, and blank the tab."""
    cohort = from_table(patients().drop(columns="died"))
    monkeypatch.setattr(ready_made, "open_named", lambda name, progress: time.sleep(0.8) or cohort)
    app = visit("start", workspace_with())
    app.button(key="open-ad_data").click().run()
    assert app.session_state["workspace"].active == cohort.name


def test_a_public_cohort_that_is_not_there_says_what_to_fetch(monkeypatch, tmp_path):
    monkeypatch.setenv("MARKERSCOPE_DATA", str(tmp_path))
    app = press(visit("start", workspace_with()), "Trauma and organ dysfunction")
    assert "FinalDatasetPS14.csv is not in" in app.error[0].value


@pytest.mark.parametrize(
    ("table", "sentence"),
    [
        (patients().drop(columns="died"), "30 samples and no outcome"),
        (patients(died=[1, 1, 1] + [0] * 27).drop(columns="CRP"), "Of 30 patients, 3 (10%) had the event"),
    ],
    ids=["no outcome", "three events, one marker, no comparator"],
)
def test_a_thin_cohort_opens_and_every_tab_draws(table, sentence):
    app = upload(table)
    app = app if "died" in table else press(app, "Go on without an outcome")
    workspace = press(app, "Open and review the columns").session_state["workspace"]
    app = visit("cohort", workspace)
    for tab in [tab.label for tab in app.tabs]:
        app.session_state["cohort-tab"] = tab
        assert sentence in answers(settle(app))[0]
