"""What the sidebar shows under the list of pages."""

import streamlit as st

from markerscope.dashboard.workspace import Workspace


def show(workspace: Workspace) -> None:
    names = list(workspace.cohorts)
    if len(names) > 1 and workspace.active:
        workspace.active = st.selectbox("Cohort", names, index=names.index(workspace.active))
    st.caption("A research tool, not a medical device.")
