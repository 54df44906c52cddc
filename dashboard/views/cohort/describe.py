"""The tabs that describe the cohort: its patients, its gaps, its size and how it was read."""

import pandas as pd
import streamlit as st

from markerscope.core.cohort.cohort import Cohort
from markerscope.core.cohort.draft import counted
from markerscope.core.cohort.missingness import missing_by_outcome
from markerscope.core.errors import UserError, listed
from markerscope.core.explore.baseline import baseline_columns, baseline_table
from markerscope.core.explore.sample_size import CRITERIA, riley
from markerscope.core.figures.missing import missing_figure
from markerscope.dashboard.views.cohort.choices import Choices
from markerscope.dashboard.widgets.background import background
from markerscope.dashboard.widgets.charts import chart
from markerscope.dashboard.widgets.tables import table
from markerscope.dashboard.widgets.text import md
from markerscope.dashboard.workspace import Workspace

_PREVIEW_ROWS, _PREVIEW_COLUMNS = 1000, 60


def baseline(workspace: Workspace, cohort: Cohort) -> None:
    place = st.container()
    with st.expander("Choose the rows and the groups"):
        choices = Choices(cohort, f"baseline-{cohort.hash}")
        columns = choices.many("Characteristics", baseline_columns(cohort), max_selections=200)
        by = choices.one("Split by", placeholder="The outcome")
    with place:
        key = ("baseline", cohort.hash, tuple(columns), by)
        frame = background(
            workspace, key, "Making the table", lambda _: baseline_table(cohort, columns, by=by)
        )
        if frame is not None:
            table(frame, "baseline", height="content" if len(frame) <= 30 else 700)
            st.caption(_who_is_counted(cohort))


def _who_is_counted(cohort: Cohort) -> str:
    unknown = int((pd.isna(cohort.y) & ~cohort.controls).sum()) if cohort.roles.outcome else 0
    apart = [counted(int(cohort.controls.sum()), "healthy control")] * bool(cohort.controls.any())
    apart += [f"{counted(unknown, 'sample')} with no known outcome"] * bool(unknown)
    note = (
        "One sample a patient. IQR is the middle half of the values; percentages are of those with a value."
    )
    return note + f" Outcome analyses leave out {listed(apart)}." * bool(apart)


def missing(workspace: Workspace, cohort: Cohort) -> None:
    key = ("missing", cohort.hash)
    result = background(
        workspace, key, "Finding the gaps", lambda _: (missing_by_outcome(cohort), missing_figure(cohort))
    )
    if result is None:
        return
    shares, figure = result
    if shares.empty:
        st.write("No marker, comparator or covariate has a missing value.")
        return
    st.write(
        f"Values are missing in {counted(len(shares), 'column')}. Discovery fills a marker's gaps from "
        "the training patients alone, and a comparison uses only the patients who have both values. "
        "In the picture, +2 stands for two more columns with the same gaps."
    )
    chart(figure, "missing-values", data=lambda: shares.rename_axis("column").reset_index())
    names = {"missing": "Missing", "with_event": "With the event", "without_event": "Without the event"}
    frame = shares.round(3).rename(columns=names | {"telling": "Telling"}).rename_axis("Column")
    telling = st.column_config.CheckboxColumn(help="Whether having a value at all predicts the outcome.")
    percent = st.column_config.NumberColumn(format="percent")
    table(
        frame,
        "missing-by-column",
        column_config=dict.fromkeys(names.values(), percent) | {"Telling": telling},
    )


def sample_size(workspace: Workspace, cohort: Cohort) -> None:
    if not 0 < cohort.events < cohort.n:
        raise UserError("The sample size needs an outcome, with patients who had the event and others.")
    key, place = f"size-{cohort.hash}", st.container()
    first, second, third = st.columns(3)
    size = max(1, min(workspace.recipe.size, len(cohort.markers)))
    parameters = first.number_input("Markers in the model", 1, 100_000, size, key=f"{key}-parameters")
    help = "How well you expect the model to tell the outcomes apart in new patients; 0.5 is chance."
    auc = second.number_input("Expected AUROC", 0.55, 0.99, 0.8, 0.01, key=f"{key}-auc", help=help)
    rate = min(max(100 * cohort.events / cohort.n, 0.01), 99.99)
    percent = third.number_input("Event rate (%)", 0.01, 99.99, rate, 1.0, "%.1f", key=f"{key}-rate")
    needed = riley(parameters=parameters, prevalence=percent / 100, auc=auc)
    verdict = "**enough**" if cohort.n >= needed.n else "**too few**: treat its risks as provisional"
    place.markdown(
        f"A model of {counted(parameters, 'marker')} needs at least **{needed.n:,} patients**, "
        f"{needed.events:,} with the event. This cohort has {cohort.n:,}, which is {verdict}."
    )
    met = [cohort.n >= n for n in needed.by_criterion]
    frame = pd.DataFrame({"Criterion": CRITERIA, "Patients needed": needed.by_criterion, "Met": met})
    table(
        frame,
        "sample-size",
        column_config={"Patients needed": st.column_config.NumberColumn(format="localized")},
    )
    note = "The criteria are those of Riley et al. (2020), for markers chosen in advance."
    if len(cohort.markers) > parameters:
        every = riley(parameters=len(cohort.markers), prevalence=percent / 100, auc=auc)
        note += f" Choosing them from these {len(cohort.markers):,} can need up to {every.n:,} patients."
    st.caption(note)


def import_log(workspace: Workspace, cohort: Cohort) -> None:
    lines = [f"Opened from {listed(cohort.sources)}." if cohort.sources else "", cohort.credit]
    st.caption(md(" ".join(lines)))
    st.markdown(
        "\n".join(f"- {md(change.message)}" for change in cohort.log) or "Nothing was changed on import."
    )


def data(workspace: Workspace, cohort: Cohort) -> None:
    columns = cohort.table.columns
    if len(columns) > _PREVIEW_COLUMNS:
        named = cohort.roles.but(markers=()).columns()
        columns = pd.Index([*named, *columns.difference(named, sort=False)])[:_PREVIEW_COLUMNS]
    shown = cohort.table[columns].head(_PREVIEW_ROWS)
    st.caption(
        f"{len(shown):,} of {counted(len(cohort.table), 'row')} and {shown.shape[1]:,} of "
        f"{counted(cohort.table.shape[1], 'column')}, as the analyses see them."
    )
    table(shown, "cohort-preview")
