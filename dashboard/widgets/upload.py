"""Reads uploaded files in memory, and asks about whatever in them is ambiguous."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any

import streamlit as st

from markerscope.core.cohort.cohort import Cohort
from markerscope.core.cohort.load import Upload, load
from markerscope.core.cohort.options import ReadOptions
from markerscope.core.cohort.proposal import possible_outcomes
from markerscope.core.errors import Question, UserError
from markerscope.dashboard import session
from markerscope.dashboard.settings import settings
from markerscope.dashboard.widgets.background import background
from markerscope.dashboard.widgets.text import md

_HELP = (
    "CSV, TSV, Excel, OpenDocument, Parquet, SPSS, Stata, SAS, a GEO series matrix or NanoString RCC files, "
    "gzipped or zipped if you like. Add a matrix and its sample sheet, or several studies, together."
)
_MOST_BUTTONS = 6
_WORDS = {
    ("decimal", "point"): "Decimal point: 1,234.5",
    ("decimal", "comma"): "Decimal comma: 1.234,5",
    ("brackets", "negative"): "Negative numbers",
    ("brackets", "flag"): "Positive numbers, flagged",
    ("bare_percent", "fractions"): "Fractions: 0.05 is 5%",
    ("bare_percent", "percentages"): "Percentages: 0.05 is 0.05%",
    ("blank_outcome", "no-event"): "No event",
    ("blank_outcome", "unknown"): "Not known",
    ("sheet", "all"): "All of them together",
    ("date_order", "day-first"): "Day first",
    ("date_order", "month-first"): "Month first",
    ("unreadable", "missing"): "Read such cells as missing",
    ("unreadable", "text"): "Keep such columns as text",
    ("samples_in", "rows"): "Each row is a sample",
    ("samples_in", "columns"): "Each column is a sample",
}


@dataclass
class Reading:
    """Some data, with the answers that the user has given about it so far."""

    key: str
    source: Hashable
    """Changes whenever the data does."""
    read: Callable[..., Cohort]
    """Takes `options`, `progress` and `ask_outcome`."""

    @property
    def options(self) -> ReadOptions:
        source, options = st.session_state.get(f"{self.key}-answers", (None, None))
        return options if source == self.source else ReadOptions()

    @options.setter
    def options(self, options: ReadOptions) -> None:
        st.session_state[f"{self.key}-answers"] = self.source, options

    def change(self, **changes: Any) -> None:
        self.options = self.options.but(**changes)

    def widget_key(self, name: str) -> str:
        return f"{self.key}-{name}-{hash((self.source, self.options.model_dump_json()))}"

    def cohort(self, *, need_outcome: bool = True) -> Cohort | None:
        """The cohort, or None while a progress bar, a question or an error is showing."""
        options = self.options
        job = (self.key, self.source, options.model_dump_json(), need_outcome)
        forget(self.key, but=job)
        try:
            cohort = background(
                session.current(),
                job,
                "Opening",
                lambda progress: self.read(options=options, progress=progress, ask_outcome=need_outcome),
            )
            if cohort and need_outcome and not cohort.roles.outcome and options.outcome != "":
                reasons = "".join(f"{line.message} " for line in cohort.log if line.code == "no_outcome")
                choices = possible_outcomes(cohort)
                raise Question(f"{reasons}Which column is the outcome?", option="outcome", choices=choices)
        except Question as question:
            self._ask(question)
        except UserError as error:
            st.error(md(error), icon=":material/error:")
            self._start_again()
        else:
            return cohort
        return None

    def _ask(self, question: Question) -> None:
        def answer(choice: str) -> None:
            self.options = self.options.answered(question.option, choice)

        with st.container(border=True):
            st.markdown(f"**{md(question)}**")
            with st.container(horizontal=True, vertical_alignment="center"):
                if len(question.choices) > _MOST_BUTTONS:
                    key = self.widget_key("answer")
                    st.selectbox(
                        "Answer",
                        question.choices,
                        index=None,
                        key=key,
                        on_change=lambda: answer(st.session_state[key]),
                        label_visibility="collapsed",
                    )
                else:
                    for place, choice in enumerate(question.choices):
                        label = f"Count “{choice}” as not known" if question.option == "unknown" else choice
                        label = md(_WORDS.get((question.option, choice), label))
                        st.button(label, key=f"{self.key}-answer-{place}", on_click=answer, args=(choice,))
                if question.option in ("outcome", "positive", "blank_outcome"):
                    st.button(
                        "Go on without an outcome",
                        key=f"{self.key}-no-outcome",
                        type="tertiary",
                        on_click=lambda: self.change(outcome="", positive=None),
                    )
                self._start_again()

    def _start_again(self) -> None:
        if self.options.given():
            st.button(
                "Undo my choices",
                key=f"{self.key}-again",
                type="tertiary",
                on_click=setattr,
                args=(self, "options", ReadOptions()),
            )


def forget(key: str, *, but: tuple[Hashable, ...] = ()) -> None:
    """Let go of earlier readings, each of which holds a whole table."""
    jobs = session.current().jobs
    for other in [other for other in list(jobs) if other[0] == key and other != but]:
        if job := jobs.pop(other, None):
            job.cancel()


def uploaded(key: str, label: str) -> Reading | None:
    """An uploader, and the files in it."""
    if settings().demo:
        st.caption("This demonstration takes no uploads.")
        return None
    files = st.file_uploader(label, accept_multiple_files=True, key=key, help=_HELP)
    if not files:
        forget(key)
        return None
    uploads = [Upload(file.name, file.getvalue()) for file in files]
    return Reading(key, tuple(file.file_id for file in files), lambda **how: load(*uploads, **how))


def upload_cohort(key: str, label: str, *, need_outcome: bool = True) -> Cohort | None:
    """An uploader with its questions. The cohort is not added to the workspace."""
    reading = uploaded(key, label)
    return reading.cohort(need_outcome=need_outcome) if reading else None
