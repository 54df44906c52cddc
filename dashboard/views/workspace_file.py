"""Saving, opening and clearing the workspace."""

import datetime

import streamlit as st

from markerscope.core.errors import listed
from markerscope.core.workspace.saved import SUFFIX, SavedWork
from markerscope.dashboard import session
from markerscope.dashboard.settings import settings
from markerscope.dashboard.widgets.layout import explained
from markerscope.dashboard.workspace import Workspace


def buttons(workspace: Workspace) -> None:
    with st.container(horizontal=True, gap="small"):
        if st.button("Save", key="workspace-save", type="tertiary", icon=":material/save:"):
            _save(workspace)
        if not settings().demo and st.button(
            "Restore", key="workspace-restore", type="tertiary", icon=":material/history:"
        ):
            _restore(workspace)
        if st.button("Clear", key="workspace-clear", type="tertiary", icon=":material/delete:"):
            _clear(workspace)


@st.dialog("Save your work")
def _save(workspace: Workspace) -> None:
    work = workspace.snapshot()
    if not (work.cohorts or work.signatures):
        st.write("There is nothing to save yet. Open a cohort first.")
        return
    st.write(f"One file holds {_contents(work)}, and opens on any computer without recomputing.")
    st.warning(
        "It contains every patient row, unencrypted. Keep it as you keep the data.", icon=":material/lock:"
    )
    with explained(), st.spinner("Packing the file"):
        name = f"workspace-{datetime.date.today()}{SUFFIX}"
        st.download_button(
            "Download the workspace",
            work.to_bytes(),
            name,
            "application/zip",
            on_click="ignore",
            type="primary",
        )
    st.caption(_retention())


@st.dialog("Restore saved work")
def _restore(workspace: Workspace) -> None:
    st.write("The cohorts, runs, signatures and cut-offs in the file are added to those that are open.")
    if upload := st.file_uploader(f"A {SUFFIX} file", key="workspace-upload"):
        with explained():
            with st.spinner("Reading the file"):
                saved = SavedWork.from_bytes(upload.getvalue())
            workspace.adopt(saved)
            st.rerun()


@st.dialog("Clear your work")
def _clear(workspace: Workspace) -> None:
    st.write(f"This removes {_contents(workspace)} from memory and stops any job. It can't be undone.")
    st.caption(_retention())
    if st.button("Clear everything", key="workspace-clear-confirm", type="primary"):
        session.clear(workspace)
        st.rerun()


def _contents(work: SavedWork) -> str:
    counts = {"cohort": len(work.cohorts), "run": len(work.runs), "signature": len(work.signatures)}
    parts = [f"{n} {noun}{'s' * (n != 1)}" for noun, n in counts.items() if n]
    return listed(parts + ["your cut-offs"] * bool(work.cutoffs)) or "all your work"


def _retention() -> str:
    minutes = settings().keep_minutes
    time = f"{minutes / 60:.3g} hours" if minutes >= 120 else f"{minutes:g} minutes"
    return (
        "Your work is held in the server's memory, never on its disk. It is dropped "
        f"{time} after you close your last tab, or when the server stops."
    )
