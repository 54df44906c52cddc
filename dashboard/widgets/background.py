"""Shows a job's progress until its result is there."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

import streamlit as st

from markerscope.core.errors import Unreachable
from markerscope.core.progress import Progress
from markerscope.dashboard.jobs import Job
from markerscope.dashboard.widgets.text import md
from markerscope.dashboard.workspace import Workspace

T = TypeVar("T")

_PATIENCE = 0.5
"""Seconds to wait for a result before drawing a progress bar."""


def background(
    workspace: Workspace, key: tuple[Hashable, ...], label: str, work: Callable[[Progress], T]
) -> T | None:
    """The result of `work`, or None while its progress bar is showing; the page reruns when it ends.

    `key` is a name for this kind of work, then all that the result depends on. `work` can't call Streamlit.
    """
    job = workspace.job(key, label, work)
    if job.running:
        job.wait(_PATIENCE)
    if job.running:
        _progress(job, str(key[0]))
        return None
    if job.cancelled or isinstance(job.error, Unreachable):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.write(md(f"{label}: cancelled." if job.cancelled else job.error))
            if st.button("Run again", key=f"again-{key[0]}"):
                workspace.jobs.pop(key, None)
                st.rerun()
        return None
    if job.error:
        raise job.error
    return job.result


@st.fragment(run_every=0.25)
def _progress(job: Job[Any], kind: str) -> None:
    if not job.running:
        st.rerun()
    with st.container(horizontal=True, vertical_alignment="bottom", border=True):
        st.progress(job.fraction, md(": ".join(filter(None, [job.label, job.message]))))
        st.button("Cancel", key=f"cancel-{kind}", on_click=job.cancel)
