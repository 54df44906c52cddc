"""Every page, and each of its tabs, answers or says what to do, whatever the cohort."""

import pytest

import markerscope.core as ms
from markerscope.dashboard.navigation import GROUPS
from support.cohorts import simulated
from support.pages import answers, settle, visit, workspace_with

PAGES = [page for group in GROUPS.values() for page in group]
QUICK = ms.Recipe(selector="stability", subsamples=2, penalty_folds=3, folds=3, repeats=1, size=2)
SLOW_WHEN_WIDE = {"Panel size", "Does a panel hold across splits?", "Could chance do this?"}


def without(**roles):
    cohort = simulated(40, 6, signal=2)
    return cohort.but(roles=cohort.roles.but(**roles))


COHORTS = {
    "no cohort": lambda: None,
    "no outcome": lambda: without(outcome=None, event=None),
    "no comparator": lambda: without(comparators={}, covariates=()),
    "no marker": lambda: without(markers=()),
    "one marker": lambda: without(markers=("m0",)),
    "three events": lambda: simulated(40, 6, events=3),
    "20,000 markers": lambda: simulated(40, 20_000, signal=3),
}


@pytest.fixture(scope="module", params=COHORTS)
def workspace(request):
    workspace = workspace_with(*filter(None, [COHORTS[request.param]()]))
    workspace.recipe = QUICK
    return workspace


def said(app):
    return [*answers(app), *(item.value for kind in (app.warning, app.info) for item in kind)]


@pytest.mark.parametrize("page", PAGES)
def test_the_page_has_something_to_say(page, workspace):
    app = visit(page, workspace)
    assert said(app)
    wide = workspace.cohort and len(workspace.cohort.markers) > 1000
    for tabs in app.get("tab_container"):
        key = tabs.proto.tab_container.id.split("-", 2)[-1]
        for label in [tab.label for tab in tabs.children.values()][1:]:
            if not (wide and label in SLOW_WHEN_WIDE):
                app.session_state[key], app.session_state["shuffles"] = label, 20
                opened = next(tab for tab in settle(app).tabs if tab.label == label)
                assert opened.children, label
    assert not [text for text in said(app) if "nan" in text.lower().replace("(", " ").split()]
