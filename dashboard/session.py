"""Finds this visitor's workspace."""

import streamlit as st
from streamlit import config, runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from markerscope.dashboard.server import state
from markerscope.dashboard.server.gate import VISITOR_HEADER
from markerscope.dashboard.workspace import Workspace


def current() -> Workspace:
    """Page tests put their own under the `workspace` key."""
    if config.get_option("global.appTest"):
        return st.session_state.setdefault("workspace", Workspace())
    context = get_script_run_ctx()
    if state.visitors is None or context is None:
        st.error("This file can't run by itself. Start `markerscope`, or `streamlit run dashboard/app.py`.")
        st.stop()
    # The header goes when the connection does, which can happen in the middle of a run.
    st.session_state["visitor"] = st.context.headers.get(VISITOR_HEADER) or st.session_state["visitor"]
    return state.visitors.workspace(st.session_state["visitor"], context.session_id, _first_workspace)


def clear(workspace: Workspace) -> None:
    """Let go of the visitor's work, and of the files that they uploaded."""
    workspace.clear()
    if state.demo_work:
        workspace.adopt(state.demo_work)
    for tab in state.visitors.tabs(st.session_state["visitor"]) if state.visitors else ():
        runtime.get_instance().uploaded_file_mgr.remove_session_files(tab)


def restart_if_swapped(workspace: Workspace) -> None:
    """After a clear or an opened file, load the tab afresh: its widgets would write old choices back."""
    if st.session_state.setdefault("generation", workspace.generation) != workspace.generation:
        page = "cohort" if workspace.cohort else "."
        st.html(f'<script>location.replace("{page}")</script>', unsafe_allow_javascript=True)
        st.stop()


def _first_workspace() -> Workspace:
    workspace = Workspace()
    if state.demo_work:
        workspace.adopt(state.demo_work)
    return workspace
