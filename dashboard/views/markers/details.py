"""A closer look at the chosen markers."""

from collections.abc import Callable, Iterator
from functools import partial

import pandas as pd
import streamlit as st

from markerscope.core.cohort.cohort import Cohort
from markerscope.core.cohort.timepoints import time_points
from markerscope.core.explore.across_studies import AcrossStudies, across_studies
from markerscope.core.explore.correlation import correlations
from markerscope.core.explore.distribution import distribution
from markerscope.core.explore.groups import several_studies
from markerscope.core.explore.time_course import course_names, time_course
from markerscope.core.figures.markers import correlation_figure, studies_figure
from markerscope.core.figures.violins import distribution_figure, time_course_figure
from markerscope.core.progress import Progress
from markerscope.dashboard.reproduce import of_call
from markerscope.dashboard.widgets.background import background
from markerscope.dashboard.widgets.charts import chart
from markerscope.dashboard.widgets.layout import explained, lazy_tabs, need_cohort
from markerscope.dashboard.widgets.reproduce import reproduce
from markerscope.dashboard.widgets.tables import table
from markerscope.dashboard.workspace import Workspace

_MOST_FIGURES = 6
_STRONGEST = 20


def show(workspace: Workspace, cohort: Cohort, markers: pd.DataFrame, chosen: list[str]) -> None:
    if not chosen:
        st.caption("Tick a row of the table, or click a point of the plot.")
        return
    sections: dict[str, Callable[[], None]] = {"By group": lambda: _violins(cohort, chosen)}
    if cohort.roles.time or len(time_points(cohort)) > 1:
        sections["Over time"] = lambda: _courses(cohort, chosen)
    if several_studies(cohort):
        sections["Across studies"] = lambda: _forests(workspace, cohort, chosen)
    if len(markers) > 1:
        sections["Correlations"] = lambda: _correlations(cohort, markers, chosen)
    sections["Reproduce"] = lambda: _reproduce(workspace)
    lazy_tabs(sections, f"markers-tab-{len(sections)}")


def _reproduce(workspace: Workspace) -> None:
    call = "ms.marker_table(ms.harmonise(cohort, recipe).after)"
    reproduce(of_call(need_cohort(workspace), workspace.recipe, call, "print(result)"), "markers-script")


def _each(names: list[str], across: int) -> Iterator[tuple[int, str]]:
    """Gives the first few names, each inside its own cell of a grid."""
    shown = names[:_MOST_FIGURES]
    for start in range(0, len(shown), across):
        for offset, (name, cell) in enumerate(zip(shown[start:], st.columns(across), strict=False)):
            with cell:
                yield start + offset, name
    if len(names) > len(shown):
        st.caption(f"These are the first {len(shown)} of the {len(names)} chosen.")


def _violins(cohort: Cohort, chosen: list[str]) -> None:
    roles = cohort.roles
    columns = {"Outcome": roles.outcome, "Severity grade": roles.severity}
    by = "Outcome"
    if roles.severity:
        by = st.segmented_control("Compare by", columns, default=by, required=True, key="markers-by")
    for number, marker in _each(chosen, 3 if by == "Outcome" else 2):
        with explained():
            result = distribution(cohort, marker, by=columns[by])
            chart(distribution_figure(result), f"violin-{number + 1}", data=result.samples.copy)


def _courses(cohort: Cohort, chosen: list[str]) -> None:
    for number, marker in _each(course_names(cohort, chosen), 1):
        with explained():
            course = time_course(cohort, marker)
            chart(time_course_figure(course), f"time-course-{number + 1}", data=course.samples.copy)
            with st.expander("Medians and tests"):
                table(course.tests, f"time-tests-{number + 1}", column_config=_course_columns())
    st.caption(
        "Lines join the medians. Each p compares the outcomes at that time, and is not adjusted for the "
        "number of tests. Later times hold only the patients who were still there to be sampled."
    )


def _course_columns() -> dict[str, object]:
    number = st.column_config.NumberColumn
    columns: dict[str, object] = {"time": "Time", "p": number("p between outcomes", format="%.2g")}
    for side, words in (("no_event", "without"), ("event", "with")):
        columns[f"n_{side}"] = f"Patients {words} the event"
        columns[f"median_{side}"] = number("Their median", format="%.4g")
        columns[f"change_p_{side}"] = number(
            "p for their change", format="%.2g", help="Wilcoxon’s signed-rank test against the time before."
        )
    return columns


def _forests(workspace: Workspace, cohort: Cohort, chosen: list[str]) -> None:
    for number, marker in _each(chosen, 1):
        with explained():
            # The first pooling loads a library, which takes seconds.
            work = partial(_pooled, cohort, marker)
            result = background(
                workspace, ("across-studies", cohort.hash, marker), "Pooling the studies", work
            )
            if result is None:
                return
            chart(studies_figure(result), f"across-studies-{number + 1}")
            if left_out := int(result.studies["effect"].isna().sum()):
                st.caption(f"Studies left out for lacking this marker or either outcome: {left_out}.")
    st.caption(
        "Each row gives the effect, its 95% interval, and the events among its patients. I² is the share of "
        "the spread between studies that chance doesn’t explain."
    )


def _pooled(cohort: Cohort, marker: str, progress: Progress) -> AcrossStudies:
    return across_studies(cohort, marker)


def _correlations(cohort: Cohort, markers: pd.DataFrame, chosen: list[str]) -> None:
    more = st.toggle(
        f"Add the {min(_STRONGEST, len(markers))} strongest markers", True, key="markers-strongest"
    )
    strongest = markers.dropna(subset="p").index[: _STRONGEST * more].tolist()
    with explained():
        chart(correlation_figure(correlations(cohort, [*chosen, *strongest]), cohort), "correlations")
        st.caption(
            "Markers that rise and fall together are adjacent. They say much the same thing about a patient."
        )
