"""What the sidebar shows under the list of pages."""

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from markerscope.dashboard.views import workspace_file
from markerscope.dashboard.widgets.text import md
from markerscope.dashboard.workspace import Workspace


def show(workspace: Workspace) -> None:
    with st.container(gap="xsmall", key="sidebar-work"):
        _cohort(workspace)
        with st.container():
            if workspace.running_jobs():
                _jobs(workspace)
        workspace_file.buttons(workspace)
        st.caption("A research tool, not a medical device.")


def _cohort(workspace: Workspace) -> None:
    def switch() -> None:
        if (name := st.session_state["open-cohort"]) in workspace.cohorts:
            workspace.active = name

    if workspace.active:
        st.session_state["open-cohort"] = workspace.active  # a page or another tab may have changed it
        names = list(workspace.cohorts)
        st.selectbox("Open cohort", names, key="open-cohort", on_change=switch, label_visibility="collapsed")


@st.fragment(run_every=1)
def _jobs(workspace: Workspace) -> None:
    jobs, context = workspace.running_jobs(), get_script_run_ctx()
    if not jobs and context and context.fragment_ids_this_run:
        st.rerun()  # ends the timer
    for job in jobs:
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            st.progress(job.fraction, md(job.label))
            st.button("Stop", key=f"stop-{id(job)}", on_click=job.cancel, type="tertiary")
