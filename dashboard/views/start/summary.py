"""What was read from new files, with the choices that matter most open to correction."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import streamlit as st

from markerscope.core.cohort.cohort import Cohort
from markerscope.core.cohort.dates import are_dates
from markerscope.core.cohort.draft import WIDE, counted, numeric_columns, text_columns
from markerscope.core.cohort.proposal import possible_outcomes
from markerscope.core.cohort.repeats import gathered_by
from markerscope.core.cohort.timepoints import in_time_order, time_points
from markerscope.core.errors import listed
from markerscope.dashboard import navigation
from markerscope.dashboard.widgets.text import md
from markerscope.dashboard.widgets.upload import Reading, forget
from markerscope.dashboard.workspace import Workspace

_NONE = "(none)"
_MOST_LINES = 40
_PER_PATIENT = {
    "all": "Keep every row",
    "first": "First known values",
    "last": "Last known values",
    "wide": "A column for each time point",
}
_SETTINGS = {
    "samples_in": ("Samples are in", {"rows": "Rows", "columns": "Columns"}),
    "decimal": ("Decimal mark", {"point": "Point", "comma": "Comma"}),
    "gene_names": ("Gene names", {"current": "Current symbols", "as-is": "As in the file"}),
    "scale": ("Expression values", {"log2": "Take log2(x + 1)", "as-is": "As in the file"}),
    "probes": ("A gene’s probes", {"fixed-effect": "Weighted by precision", "mean": "Plain mean"}),
    "shared_ids": ("One id in two studies", {"different": "Two people", "same": "One person"}),
}


def show(workspace: Workspace, reading: Reading) -> None:
    cohort = reading.cohort()
    if cohort is None:
        return
    with st.container(border=True):
        st.markdown(f"**{md(cohort.name)}**: {md(_sentence(cohort))}")
        with st.container(horizontal=True):
            _outcome(reading, cohort)
            _rows(reading, cohort)
        _comparators(reading, cohort)
        with st.container(horizontal=True):
            pages = {"compare": "Open and compare"} if cohort.n and cohort.markers else {}
            for place, (page, label) in enumerate(
                (pages | {"cohort": "Open and review the columns"}).items()
            ):
                if st.button(label, key=f"{reading.key}-{page}", type="secondary" if place else "primary"):
                    workspace.add(cohort)
                    forget(reading.key)
                    st.switch_page(navigation.path(page))
        if cohort.log:
            with st.expander(f"What was decided or changed on import ({len(cohort.log)})"):
                st.markdown("\n".join(f"- {md(line.message)}" for line in cohort.log[:_MOST_LINES]))
                if len(cohort.log) > _MOST_LINES:
                    st.caption("The Cohort page lists the rest.")
        with st.expander("Read the files differently"), st.container(horizontal=True):
            _more(reading, cohort)


def _sentence(cohort: Cohort) -> str:
    markers = counted(len(cohort.markers), "marker")
    if not cohort.roles.outcome:
        return f"{counted(len(cohort.table), 'row')} and {markers}, with no outcome."
    studies = f" in {len(set(cohort.studies))} studies" if cohort.studies is not None else ""
    unknown = int((np.isnan(cohort.y) & ~cohort.controls).sum())
    controls = int(cohort.controls.sum())
    apart = {
        "healthy control": controls,
        "unknown outcome": unknown,
        "repeat sample": len(cohort.table) - cohort.n - unknown - controls,
    }
    others = listed(counted(number, noun) for noun, number in apart.items() if number)
    rest = f" Not counted: {others}." if others else ""
    return f"{counted(cohort.n, 'patient')}{studies}, {cohort.events:,} with the event, and {markers}.{rest}"


def _select(
    reading: Reading,
    label: str,
    choices: Sequence[Any],
    current: Any,
    changes: Callable[[Any], dict[str, Any]],
    **options: Any,
) -> None:
    key = reading.widget_key(label)
    choices = list(dict.fromkeys([*choices, current]))
    st.selectbox(
        label,
        choices,
        index=choices.index(current),
        key=key,
        on_change=lambda: reading.change(**changes(st.session_state[key])),
        width=260,
        **options,
    )


def _column(reading: Reading, label: str, option: str, columns: Sequence[str], current: str | None) -> None:
    fresh = {"positive": None, "unknown": (), "blank_outcome": None} if option == "outcome" else {}
    _select(
        reading,
        label,
        [*columns, ""],
        current or "",
        lambda name: {option: name, **fresh},
        format_func=lambda name: name or _NONE,
    )


def _outcome(reading: Reading, cohort: Cohort) -> None:
    roles = cohort.roles
    _column(reading, "Outcome", "outcome", possible_outcomes(cohort), roles.outcome)
    if roles.outcome:
        values = sorted(cohort.labels(roles.outcome)[~cohort.controls].dropna().unique())
        about = "The value of the outcome that you want to predict."
        _select(reading, "Event", values, roles.event, lambda value: {"positive": value}, help=about)


def _rows(reading: Reading, cohort: Cohort) -> None:
    gathered = [line.code.removeprefix("per_patient_") for line in cohort.log if "per_patient_" in line.code]
    if gathered or cohort.roles.time or reading.options.only or cohort.patients.max() + 1 < len(cohort.table):
        _select(
            reading,
            "Patients with several rows",
            list(_PER_PATIENT),
            next(iter(gathered), "all"),
            lambda choice: {"per_patient": choice, "only": {}},
            format_func=_PER_PATIENT.get,
            help="Last values are often taken when the outcome is already plain, and flatter any marker.",
        )
    if _has_a_clock(cohort) or reading.options.window is not None:
        key = reading.widget_key("window")
        st.session_state.setdefault(key, reading.options.window)
        st.number_input(
            "Days from the first row",
            0.0,
            value=None,
            step=1.0,
            format="%g",
            key=key,
            on_change=lambda: reading.change(window=st.session_state[key]),
            placeholder="The whole stay",
            help="Leaves out each patient's later rows: 1 keeps what was known within a day. If the time "
            "column holds numbers, this is in its units.",
            width=185,
        )
    if time := cohort.roles.time or next(iter(reading.options.only), None):
        points = time_points(cohort) if cohort.roles.time else in_time_order(cohort.labels(time).dropna())
        if len(points) <= 20:
            _select(
                reading,
                "Time point",
                [None, *points],
                reading.options.only.get(time),
                lambda point: {"only": {time: point} if point else {}},
                format_func=lambda point: f"{point} only" if point else "All",
            )


def _has_a_clock(cohort: Cohort) -> bool:
    """Whether its rows are, or were, timed by dates or numbers."""
    time = gathered_by(cohort)
    columns = cohort.table.columns.intersection([cohort.roles.time, f"first {time}", f"last {time}"])
    return any(cohort.table[name].dtype == "float64" or are_dates(cohort.table[name]) for name in columns)


def _comparators(reading: Reading, cohort: Cohort) -> None:
    current, options, key = cohort.roles.comparators, reading.options, reading.widget_key("comparators")

    def choose() -> None:
        chosen = st.session_state[key]
        dropped = [name for name in (*options.exclude, *current) if name not in chosen]
        reading.change(against=chosen, exclude=dropped)

    def turn(name: str) -> None:
        way = "lower" if current[name] == "higher" else "higher"
        reading.change(direction=options.direction | {name: way})

    numbers = numeric_columns(cohort.table)
    offered = numbers if len(numbers) <= WIDE else numbers.difference(cohort.markers, sort=False)[:WIDE]
    st.multiselect(
        "Compare with",
        list(dict.fromkeys([*current, *offered])),
        list(current),
        key=key,
        on_change=choose,
        placeholder="Choose a score that you use today",
        help="The scores that a signature has to beat. They are never used as markers.",
    )
    with st.container(horizontal=True):
        for name, way in current.items():
            st.segmented_control(
                f"{md(name)}: the event goes with",
                ["higher", "lower"],
                default=way,
                required=True,
                format_func=str.title,
                key=reading.widget_key(f"direction-{name}"),
                on_change=turn,
                args=(name,),
            )


def _more(reading: Reading, cohort: Cohort) -> None:
    table = cohort.table
    columns = (table.columns if table.shape[1] <= WIDE else text_columns(table)[:WIDE]).tolist()
    for option in ("patient", "study", "id", "time"):
        label = f"{'Sample id' if option == 'id' else option.title()} column"
        _column(reading, label, option, columns, getattr(cohort.roles, option))
    for option, (label, words) in _SETTINGS.items():
        _setting(reading, option, label, words)
    sheets = next((line.columns for line in cohort.log if line.code == "sheet"), ())
    if sheets:
        _select(
            reading, "Sheet", [*sheets, "all"], reading.options.sheet or sheets[0], lambda s: {"sheet": s}
        )


def _setting(reading: Reading, option: str, label: str, words: dict[str, str]) -> None:
    _select(
        reading,
        label,
        list(words) if option == "probes" else [None, *words],
        getattr(reading.options, option),
        lambda choice: {option: choice},
        format_func=lambda choice: words.get(choice, "Work it out"),
    )
