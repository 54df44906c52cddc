"""Runs pages with AppTest."""

import html
import re
from importlib.resources import files

from streamlit.testing.v1 import AppTest

from markerscope.dashboard import navigation
from markerscope.dashboard.workspace import Workspace


def workspace_with(*cohorts):
    workspace = Workspace()
    for cohort in cohorts:
        workspace.add(cohort)
    return workspace


def visit(page, workspace):
    """The page once its jobs have ended."""
    app = AppTest.from_file(str(files("markerscope.dashboard") / "shell.py"), default_timeout=120)
    app.session_state["workspace"] = workspace
    return settle(app.run().switch_page(navigation.path(page)))


def settle(app):
    """Rerun until no job is running, and fail on any exception."""
    workspace = app.session_state["workspace"]
    while True:
        app.run()
        assert not app.exception, app.exception[0].stack_trace or app.exception[0].value
        if not (app.get("progress") or any(job.running for job in workspace.jobs.values())):
            return app
        for job in list(workspace.jobs.values()):
            job.wait(120)


def answers(app):
    """The page's answer sentences."""
    found = (re.search(r'<p class="answer[^>]*>(.*)</p>', item.proto.body) for item in app.get("html"))
    return [html.unescape(match[1]) for match in found if match]
