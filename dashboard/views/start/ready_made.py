"""The samples and public cohorts, each one click from its comparison."""

from collections.abc import Mapping

import streamlit as st

from markerscope.core.cohort.cohort import Cohort
from markerscope.core.errors import UserError
from markerscope.core.progress import Progress
from markerscope.dashboard import navigation
from markerscope.dashboard.jobs import Job
from markerscope.dashboard.widgets.background import background
from markerscope.dashboard.widgets.text import md
from markerscope.dashboard.widgets.upload import forget
from markerscope.dashboard.workspace import Workspace
from markerscope.data_samples.catalogue import PUBLIC, PublicCohort
from markerscope.data_samples.cohorts import open_named
from markerscope.data_samples.samples import SAMPLES, Sample

_CHOSEN = "start-chosen"


def samples(workspace: Workspace) -> None:
    st.header("Try a sample", anchor=False)
    companions = {name for sample in SAMPLES.values() for name in sample.companions}
    _cards(workspace, {name: sample for name, sample in SAMPLES.items() if name not in companions})


def public(workspace: Workspace) -> None:
    st.header("Open a public cohort", anchor=False)
    st.caption("Real patients. Each cohort is downloaded once from its publisher, and nothing is sent.")
    _cards(workspace, PUBLIC)


def _cards(workspace: Workspace, entries: Mapping[str, Sample | PublicCohort]) -> None:
    with st.container(horizontal=True):
        for name, entry in entries.items():
            with st.container(border=True, width=300, height="stretch", gap="xsmall"):
                st.button(
                    entry.title,
                    key=f"open-{name}",
                    help=md(entry.credit) if isinstance(entry, PublicCohort) else None,
                    width="stretch",
                    on_click=_choose,
                    args=(name,),
                )
                st.caption(md(entry.description))
    if (name := st.session_state.get(_CHOSEN, "")) in entries:
        _open(workspace, name)


def _choose(name: str) -> None:
    forget(_CHOSEN)
    st.session_state[_CHOSEN] = name


def _wait_for(job: Job[list[Cohort]]) -> None:
    """Show progress without `background`'s timer: a tick during the change of page blanks the tab."""
    place = st.empty()
    with place.container(horizontal=True, vertical_alignment="bottom", border=True):
        bar = st.progress(0.0, "Opening")
        st.button("Cancel", key=f"cancel-{_CHOSEN}", on_click=_choose, args=("",))
    while job.running:
        bar.progress(job.fraction, md(job.message or "Opening"))
        job.wait(0.2)
    place.empty()


def _open(workspace: Workspace, name: str) -> None:
    def work(progress: Progress) -> list[Cohort]:
        companions = SAMPLES[name].companions if name in SAMPLES else ()
        return [open_named(each, progress=progress) for each in (name, *companions)]

    _wait_for(workspace.job((_CHOSEN, name), "Opening", work))
    try:
        cohorts = background(workspace, (_CHOSEN, name), "Opening", work)
    except UserError as error:
        st.error(md(error), icon=":material/error:")
        return
    if cohorts:
        for cohort in cohorts:
            workspace.add(cohort, activate=cohort is cohorts[0])
        del st.session_state[_CHOSEN]
        forget(_CHOSEN)
        st.switch_page(navigation.path("compare"))
