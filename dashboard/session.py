"""Finds this visitor's workspace."""

import streamlit as st

from markerscope.dashboard.workspace import Workspace


def current() -> Workspace:
    """Page tests put their own under the `workspace` key."""
    if "workspace" not in st.session_state:
        st.session_state["workspace"] = Workspace()
    return st.session_state["workspace"]
