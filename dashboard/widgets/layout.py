"""How every page opens: its question, the cohort, then the answer in one sentence."""

import html
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Literal

import streamlit as st

from markerscope.core.cohort.cohort import Cohort
from markerscope.core.errors import UserError
from markerscope.dashboard import navigation, session
from markerscope.dashboard.widgets.text import md
from markerscope.dashboard.workspace import Workspace

Tone = Literal["neutral", "good", "caution"]


def open_page(question: str) -> Workspace:
    """Draw the heading, and a line about the open cohort."""
    workspace = session.current()
    st.title(question, anchor=False)
    if cohort := workspace.cohort:
        facts = [cohort.name, f"{len(cohort.table):,} samples"]
        if cohort.n:
            facts[1:] = [f"{cohort.n:,} patients", f"{cohort.events:,} with {cohort.outcome_names[1]}"]
        badge = " :orange-badge[Simulated data]" if cohort.simulated else ""
        st.caption(md(" · ".join([*facts, f"{len(cohort.markers):,} markers"])) + badge)
    return workspace


def answer(sentence: str, tone: Tone = "neutral") -> None:
    """The page's answer, in plain text."""
    st.html(f'<p class="answer {tone}" role="status">{html.escape(sentence)}</p>')


def need_cohort(workspace: Workspace, *, outcome: bool = False) -> Cohort:
    """The open cohort. Without one, or without the outcome that the page needs, say what to do and stop."""
    cohort = workspace.cohort
    if cohort is None:
        answer("No cohort is open yet.")
        navigation.link("start", "Open a sample or your own files")
        st.stop()
    if outcome and not cohort.roles.outcome:
        answer("This page needs an outcome, and none is set.", "caution")
        navigation.link("cohort", "Choose the outcome column")
        st.stop()
    return cohort


@contextmanager
def explained() -> Iterator[None]:
    """Show a `UserError` in place of the rest of the block. Pages have one around them; fragments don't."""
    try:
        yield
    except UserError as error:
        st.warning(md(error), icon=":material/info:")


def lazy_tabs(sections: Mapping[str, Callable[[], object]], key: str) -> None:
    """Tabs of which only the open one is drawn."""
    for tab, show in zip(st.tabs(list(sections), key=key, on_change="rerun"), sections.values(), strict=True):
        if tab.open:
            with tab, explained():
                show()
