import numpy as np
import pandas as pd
import pytest

from markerscope.core.cohort.checks import with_remedies
from markerscope.core.cohort.editing import with_column
from markerscope.data_samples.samples import SAMPLES
from support.cohorts import simulated
from support.pages import answers, settle, visit, workspace_with

TABS = ["Patients", "Missing values", "Sample size", "Roles", "Shape", "Import log", "Table"]


class Page:
    """AppTest forgets the open tab at each run."""

    def __init__(self, cohort, tab="Patients"):
        self.workspace, self.tab = workspace_with(cohort), tab
        self.app = visit("cohort", self.workspace)
        self.run()

    def run(self):
        self.app.session_state["cohort-tab"] = self.tab
        self.app.run()
        if self.workspace.running_jobs():
            settle(self.app)
            self.run()
        assert not self.app.exception, self.app.exception[0].stack_trace

    def widget(self, kind, label):
        return next(widget for widget in getattr(self.app, kind) if widget.label == label)

    def set(self, kind, label, value):
        self.widget(kind, label).set_value(value)
        self.run()

    def click(self, key):
        self.app.button(key=key).click()
        self.run()


def unlabelled():
    cohort = simulated()
    return cohort.but(roles=cohort.roles.but(outcome=None, event=None, comparators={}, covariates=()))


def test_without_a_cohort():
    assert answers(visit("cohort", workspace_with())) == ["No cohort is open yet."]


@pytest.mark.parametrize(
    ("make", "says"),
    [
        (SAMPLES["simulated-viral"].build, "Of 705 patients in 21 studies, 23 (3%) had the event"),
        (unlabelled, "80 samples and no outcome"),
        (lambda: simulated(20, 1, events=3), "found 1 thing to keep in mind"),
    ],
)
def test_every_tab_draws(make, says):
    page = Page(make())
    assert says in answers(page.app)[0]
    for page.tab in TABS:
        page.run()
        assert len(page.app.tabs[TABS.index(page.tab)].children)


def test_every_form_draws_and_waits_to_be_filled_in():
    page = Page(SAMPLES["simulated-trauma"].build(), "Shape")
    for action in page.app.radio(key="shape-action").options:
        page.set("radio", "What do you want to do?", action)
        assert page.app.button(key="apply-shape").disabled == (
            "follow-up" not in action and "MODS" not in action
        )


def test_filter_then_undo():
    cohort = simulated()
    page = Page(cohort, "Shape")
    page.set("selectbox", "Keep the rows where", "age")
    page.set("number_input", "Value", 500)
    assert "nothing would be left" in page.app.warning[0].value
    page.set("number_input", "Value", 50)
    page.click("apply-shape")
    assert page.workspace.cohort.n == (cohort.table["age"] >= 50).sum()
    page.click("undo-step-0")
    assert page.workspace.cohort.hash == cohort.hash


def test_a_step_that_a_later_one_needs_is_not_undone():
    page = Page(SAMPLES["simulated-viral"].build(), "Shape")
    page.set("radio", "What do you want to do?", "Make an outcome from grades")
    page.set("multiselect", "Grades that are the event", ["critical", "fatal"])
    page.click("apply-shape")
    page.tab = "Roles"
    page.run()
    page.set("selectbox", "Event", "no")
    page.click("apply-roles")
    page.set("selectbox", "Outcome", "died")
    page.click("apply-roles")
    page.set("selectbox", "Outcome", "severe")
    page.click("apply-roles")
    page.click("undo-step-0")
    assert "depends on this one" in page.app.warning[0].value
    assert (page.workspace.cohort.events, len(page.workspace.cohort.plan.steps)) == (75, 4)


def test_a_remedy_is_undone_and_restored():
    clean = simulated()
    leaky = with_column(clean, "m7", pd.Series(clean.y))
    page = Page(with_remedies(leaky))
    assert "dealt with 1 hazard" in answers(page.app)[0]
    page.click("undo-remedy-0")
    assert "m7" in page.workspace.cohort.markers
    page.click("undo-step-0")
    assert "m7" not in page.workspace.cohort.markers


def test_roles_among_20_000_markers():
    wide = simulated(40, 20_000)
    page = Page(wide.but(table=wide.table.copy()), "Roles")
    assert page.app.button(key="apply-roles").disabled
    assert max(len(widget.options) for widget in [*page.app.selectbox, *page.app.multiselect]) < 500
    page.set("text_input", "Find a column", "m19999, m19998")
    page.set("multiselect", "Comparators", ["SOFA", "m19999"])
    page.set("multiselect", "Markers to leave out", ["m19998"])
    page.set("text_input", "Find a column", "")
    page.click("apply-roles")
    roles = page.workspace.cohort.roles
    assert (list(roles.comparators), len(roles.markers)) == (["SOFA", "m19999"], 19_998)


def test_choosing_an_outcome_controls_and_graded_severity():
    grades = pd.Series(np.resize(["worst", "slight", "well", "bad"], 80))
    page = Page(with_column(unlabelled(), "state", grades), "Roles")
    for label, value in {
        "Outcome": "y",
        "Control column": "state",
        "Healthy value": "well",
        "Severity": "state",
    }.items():
        page.set("selectbox", label, value)
    page.set("multiselect", "Grades, mildest first", ["slight", "bad", "worst"])
    page.click("apply-roles")
    cohort = page.workspace.cohort
    assert (cohort.roles.event, cohort.n) == ("yes", 60)
    assert list(cohort.table["state"].cat.categories) == ["well", "slight", "bad", "worst"]
