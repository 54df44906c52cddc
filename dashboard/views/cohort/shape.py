"""One small form for each way of shaping a cohort. A form gives its step, or None until it is filled in."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from markerscope.core.cohort import steps
from markerscope.core.cohort.cohort import Cohort
from markerscope.core.cohort.conditions import is_ordered
from markerscope.core.cohort.derived import daily_sofa_columns
from markerscope.core.cohort.editing import levels, typed_names
from markerscope.core.cohort.steps import Step
from markerscope.core.cohort.timepoints import time_points
from markerscope.core.errors import UserError
from markerscope.dashboard.views.cohort.choices import Choices
from markerscope.dashboard.views.cohort.history import offer, state_key
from markerscope.dashboard.widgets.layout import explained
from markerscope.dashboard.widgets.signatures import pick_signature
from markerscope.dashboard.workspace import Workspace
from markerscope.data_samples.panels import VIRAL_GENES

_MOST_LEVELS = 2000
_SIDES = {">=": "is at least", ">": "is above", "<=": "is at most", "<": "is below"}
_MATCHES = {"in": "is one of", "not in": "is not one of", "present": "has a value", "missing": "is missing"}
_CHOOSE = "Choose a column"


def show(workspace: Workspace, cohort: Cohort) -> None:
    menu, form = st.columns([1, 2], gap="large")
    action = menu.radio("What do you want to do?", list(_FORMS), key="shape-action")
    with form, explained():
        step = _FORMS[action](workspace, cohort, f"shape-{state_key(cohort)}-{action}")
        offer(workspace, cohort, step, "apply-shape")


def _number(label: str, key: str, **options: Any) -> float | None:
    return st.number_input(label, key=f"{key}-{label}", **{"value": None, "format": "%g", **options})


def _filter(workspace: Workspace, cohort: Cohort, key: str) -> Step | None:
    choices = Choices(cohort, key)
    column = choices.one("Keep the rows where", placeholder=_CHOOSE)
    if column is None:
        return None
    key, values = f"{key}-{column}", levels(cohort, column)[:_MOST_LEVELS]
    measured = column in choices.numeric and len(values) > 5
    tests = (
        _SIDES | _MATCHES if measured else _MATCHES | _SIDES if is_ordered(cohort.table[column]) else _MATCHES
    )
    left, right = st.columns([1, 2])
    test = left.selectbox("Test", list(tests), format_func=tests.__getitem__, key=f"{key}-test")
    with right:
        if test in ("present", "missing"):
            return steps.Filter.checked({"column": column, "test": test})
        if test in ("in", "not in"):
            chosen: list[Any] = st.multiselect("Values", values, key=f"{key}-values")
        elif column in choices.numeric:
            numbers = cohort.as_measured(column)
            chosen = [_number("Value", key, placeholder=f"{numbers.min():g} to {numbers.max():g}")]
        else:
            chosen = [st.selectbox("Grade", values, None, key=f"{key}-grade")]
    complete = chosen and None not in chosen
    return steps.Filter.checked({"column": column, "test": test, "values": chosen}) if complete else None


def _by_score(workspace: Workspace, cohort: Cohort, key: str) -> Step | None:
    st.caption("For example, keep the patients whom a bacterial-or-viral score calls viral.")
    score: dict[str, str | None]
    if (
        st.segmented_control("Score", ["A column", "A signature"], default="A column", required=True, key=key)
        == "A column"
    ):
        choices = Choices(cohort, key)
        score = {"column": choices.one("Column", among=choices.numeric, placeholder=_CHOOSE)}
    else:
        signature = pick_signature(workspace, "shape-signature")
        score = {"signature": signature.to_json() if signature else None}
    left, right = st.columns([1, 2])
    sides = {"higher": "at or above", "lower": "at or below"}
    side = left.selectbox("Keep those", list(sides), format_func=sides.__getitem__, key=f"{key}-side")
    with right:
        cutoff = _number("Cut-off", key, help="In the score's own units. Write a risk of 20% as 0.2.")
    complete = cutoff is not None and any(score.values())
    return steps.KeepByScore.checked({"cutoff": cutoff, "direction": side, **score}) if complete else None


def _follow_up(workspace: Workspace, cohort: Cohort, key: str) -> Step | None:
    st.caption("Keeps the patients whose outcome is known, and who meet what you set here.")
    known = time_points(cohort)[:_MOST_LEVELS]
    times = st.multiselect("Sampled at", known, known if len(known) <= 12 else [], key=key) if known else []
    choices = Choices(cohort, key)
    left, right = st.columns(2)
    with left:
        help = "Patients without the event must have been followed for long enough to have had it."
        column = choices.one("Days followed (optional)", among=choices.numeric, help=help)
    with right:
        days = _number("At least", key, value=30.0, min_value=0.5, step=1.0, disabled=not column)
    return steps.CompleteFollowUp.checked(
        {"times": times, "column": column, "days": days if column else None}
    )


def _grades(workspace: Workspace, cohort: Cohort, key: str) -> Step | None:
    column = Choices(cohort, key).one("Column of grades", cohort.roles.severity, placeholder=_CHOOSE)
    if column is None:
        return None
    grades = levels(cohort, column)[:_MOST_LEVELS]
    events = st.multiselect("Grades that are the event", grades, key=f"{key}-{column}-events")
    unknown = st.multiselect("Grades to leave out", grades, key=f"{key}-{column}-unknown", placeholder="None")
    name = st.text_input("Name of the outcome", "severe", key=f"{key}-name").strip() or "severe"
    return (
        steps.OutcomeFromGrades(column=column, events=(*events,), unknown=(*unknown,), name=name)
        if events
        else None
    )


def _threshold(workspace: Workspace, cohort: Cohort, key: str) -> Step | None:
    choices = Choices(cohort, key)
    column = choices.one("The event is when", among=choices.numeric, placeholder=_CHOOSE)
    left, right = st.columns([1, 2])
    test = left.selectbox("Test", list(_SIDES), format_func=_SIDES.__getitem__, key=f"{key}-test")
    with right:
        threshold = _number("Threshold", key)
    if column is None or threshold is None:
        return None
    return steps.OutcomeFromThreshold.checked({"column": column, "test": test, "threshold": threshold})


def _mods(workspace: Workspace, cohort: Cohort, key: str) -> Step | None:
    st.caption(
        "Multiple organ dysfunction syndrome (MODS), as in the trauma study of Bravo-Merodio et al.: a SOFA "
        "score of 6 or more on two days running, after the first 48 hours."
    )
    choices = Choices(cohort, key)
    columns = choices.many("Daily SOFA columns", daily_sofa_columns(cohort), among=choices.numeric)
    first, second, third = st.columns(3)
    threshold = first.number_input("SOFA of at least", 1, 24, 6, key=f"{key}-threshold")
    days = second.number_input("Days running", 1, 30, 2, key=f"{key}-days")
    help = "By default day 3, or day 2 when the days are numbered from 0."
    start = third.number_input(
        "From day", 0, 365, None, key=f"{key}-start", placeholder="After 48 hours", help=help
    )
    return (
        steps.OutcomeFromSofa(columns=(*columns,), threshold=threshold, days=days, from_day=start)
        if columns
        else None
    )


def _panel(workspace: Workspace, cohort: Cohort, key: str) -> Step | None:
    viral = "The viral paper's 29 genes"
    if st.radio("Panel", [viral, "My own list"], key=key, horizontal=True) == viral:
        return steps.KeepMarkers(markers=VIRAL_GENES, name="the viral paper's panel", prespecified=True)
    text = st.text_area("Markers", key=f"{key}-names", placeholder="One a line, or with commas between")
    names = typed_names(text)
    return steps.KeepMarkers(markers=names, name="your list") if names else None


def _times(workspace: Workspace, cohort: Cohort, key: str) -> Step | None:
    known = time_points(cohort)[:_MOST_LEVELS]
    if not known:
        raise UserError(
            "No time points were found. Choose a time column under Roles, or end names in _T1, _T2."
        )
    help = "A signature can be used only once its last marker is measured."
    times = st.multiselect("Time points to keep", known, key=key, help=help)
    return steps.KeepTimes(times=(*times,)) if times else None


_FORMS: dict[str, Callable[[Workspace, Cohort, str], Step | None]] = {
    "Filter by a column": _filter,
    "Keep by a score": _by_score,
    "Keep complete follow-up": _follow_up,
    "Make an outcome from grades": _grades,
    "Make an outcome from a threshold": _threshold,
    "Derive MODS from daily SOFA": _mods,
    "Restrict to a panel": _panel,
    "Restrict to a time point": _times,
}
