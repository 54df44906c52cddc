"""The cohorts that are open."""

import streamlit as st

from markerscope.core.cohort.draft import counted
from markerscope.dashboard.widgets.text import md
from markerscope.dashboard.workspace import Workspace


def show(workspace: Workspace) -> None:
    if not workspace.cohorts:
        return
    st.header("Open now", anchor=False)
    with st.container(border=True, gap="xsmall"):
        for name, cohort in list(workspace.cohorts.items()):
            size = counted(cohort.n, "patient") if cohort.n else counted(len(cohort.table), "row")
            badges = " :orange-badge[Simulated]" * cohort.simulated
            badges += " :blue-badge[In use]" * (name == workspace.active)
            with st.container(horizontal=True, vertical_alignment="center"):
                facts = f"{size}, {counted(len(cohort.markers), 'marker')}"
                st.markdown(f"**{md(name)}** :gray[{facts}]{badges}", width="stretch")
                if name != workspace.active:
                    use = (workspace, "active", name)
                    st.button("Use", key=f"use-{name}", type="tertiary", on_click=setattr, args=use)
                with st.popover("Close", type="tertiary", key=f"closing-{name}"):
                    st.write("Its unsaved analyses close with it. Your files are not touched.")
                    st.button(
                        "Close this cohort", key=f"close-{name}", on_click=workspace.remove, args=(name,)
                    )
