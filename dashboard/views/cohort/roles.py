"""The editor for what each column is for."""

from typing import Any

import streamlit as st

from markerscope.core.cohort.cohort import Cohort
from markerscope.core.cohort.conditions import is_ordered
from markerscope.core.cohort.direction import propose_direction
from markerscope.core.cohort.draft import counted
from markerscope.core.cohort.editing import levels
from markerscope.core.cohort.steps import SetRoles
from markerscope.core.errors import listed
from markerscope.dashboard.views.cohort.choices import Choices
from markerscope.dashboard.views.cohort.history import offer, state_key
from markerscope.dashboard.widgets.text import md
from markerscope.dashboard.workspace import Workspace

_MOST_LEVELS = 200
_ROWS = {
    "id": ("Sample id", "Names each row."),
    "patient": ("Patient", "Shared by one person's samples, which then stay in one fold and count once."),
    "study": ("Study or site", "Studies are harmonised, and held out whole in cross-validation."),
    "time": ("Time point", "Orders a patient's samples. The earliest is the one that counts."),
}


def show(workspace: Workspace, cohort: Cohort) -> None:
    roles, key = cohort.roles, f"roles-{state_key(cohort)}"
    choices = Choices(cohort, key)
    wanted = _outcome(cohort, choices) | _comparators(cohort, choices)
    help = "Age, sex and the like: described and adjusted for, but not markers."
    wanted["covariates"] = tuple(choices.many("Covariates", roles.covariates, help=help))
    markers, (left, right) = set(cohort.markers), st.columns(2)
    with left:
        help = md(f"There are {counted(len(markers), 'marker')} now: {listed(cohort.markers) or 'none'}.")
        dropped = choices.many("Markers to leave out", among=markers, help=help)
    with right:
        added = choices.many("Columns to add as markers", among=choices.numeric - markers)
    for pair in (("id", "patient"), ("study", "time")):
        for role, column in zip(pair, st.columns(2), strict=True):
            with column:
                wanted[role] = choices.one(_ROWS[role][0], getattr(roles, role), help=_ROWS[role][1])
    wanted |= _control(cohort, choices)
    wanted["severity"], order = _severity(cohort, choices)
    changes = {role: value for role, value in wanted.items() if value != getattr(roles, role)}
    if "outcome" in changes:
        changes["event"] = wanted["event"]
    step = SetRoles(changes=changes, add_markers=(*added,), drop_markers=(*dropped,), severity_order=order)
    offer(workspace, cohort, step if step != SetRoles() else None, "apply-roles")


def _value_of(
    cohort: Cohort, column: str | None, label: str, current: str | None, key: str, **options: Any
) -> str | None:
    values = levels(cohort, column)[:_MOST_LEVELS] if column else []
    index = values.index(current) if current in values else None
    return (
        st.selectbox(label, values, index, key=f"{key}-{label}-{column}", disabled=not column, **options)
        or current
    )


def _outcome(cohort: Cohort, choices: Choices) -> dict[str, Any]:
    roles, (left, right) = cohort.roles, st.columns(2)
    with left:
        help = "What you want to predict. To make one from grades, a threshold or daily SOFA, go to Shape."
        outcome = choices.one("Outcome", roles.outcome, help=help)
    with right:
        current = roles.event if outcome == roles.outcome else None
        help = "The value that counts as the event; every other known value is a non-event."
        event = _value_of(
            cohort, outcome, "Event", current, choices.key, placeholder="By its meaning", help=help
        )
    return {"outcome": outcome, "event": event}


def _comparators(cohort: Cohort, choices: Choices) -> dict[str, Any]:
    current, ways = cohort.roles.comparators, {}
    help = "The scores and tests in use today, such as SOFA or IL-6, that a signature should beat."
    names = choices.many("Comparators", current, among=choices.numeric, help=help)
    with st.container(horizontal=True):
        for name in names:
            ways[name] = st.segmented_control(
                md(name),
                ["higher", "lower"],
                default=current.get(name) or propose_direction(cohort, name),
                required=True,
                format_func=str.title,
                key=f"{choices.key}-way-{name}",
                help="Which values point to the event.",
            )
    return {"comparators": ways}


def _control(cohort: Cohort, choices: Choices) -> dict[str, Any]:
    roles, (left, right) = cohort.roles, st.columns(2)
    with left:
        help = "Healthy controls anchor harmonisation, and stay out of outcome analyses."
        control = choices.one("Control column", roles.control, help=help)
    with right:
        current = roles.control_value if control == roles.control else None
        value = _value_of(cohort, control, "Healthy value", current, choices.key, placeholder="None")
    return {"control": control, "control_value": value}


def _severity(cohort: Cohort, choices: Choices) -> tuple[str | None, tuple[str, ...]]:
    """The column, and its grades if their order is to change."""
    left, right = st.columns(2)
    with left:
        help = "Grades or a number, for trends across severity."
        column = choices.one("Severity", cohort.roles.severity, help=help)
    if column is None or cohort.table[column].nunique() > _MOST_LEVELS / 10:
        return column, ()
    grades = levels(cohort, column)
    current = grades if is_ordered(cohort.table[column]) else []
    order = right.multiselect(
        "Grades, mildest first",
        grades,
        current,
        key=f"{choices.key}-grades-{column}",
        placeholder="Pick them in order",
        help="To change the order, clear the list and pick the grades again.",
    )
    return column, () if order == current else tuple(order)
