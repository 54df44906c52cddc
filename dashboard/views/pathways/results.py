"""The enriched sets, as pictures and as a table."""

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from markerscope.core.cohort.cohort import Cohort
from markerscope.core.explore.enrichment import Enrichment
from markerscope.core.figures.enrichment import enrichment_figure, membership_figure
from markerscope.dashboard.widgets.charts import chart
from markerscope.dashboard.widgets.layout import lazy_tabs
from markerscope.dashboard.widgets.tables import table
from markerscope.dashboard.widgets.text import md

_number = st.column_config.NumberColumn


def show(result: Enrichment, cohort: Cohort | None) -> None:
    """`cohort` is where the genes came from, if they weren't typed."""
    st.caption(md(" ".join(result.notes)))
    if cohort and not result.measured:
        st.warning(
            "These genes were picked from this cohort's markers but are compared with all genes, so part of "
            "any enrichment comes from what was measured, not from the outcome.",
            icon=":material/info:",
        )
    sections = {
        "Leading sets": lambda: _picture(enrichment_figure(result, about=cohort), "gene-sets"),
        "Genes behind them": lambda: _picture(membership_figure(result, about=cohort), "set-genes"),
        "Left out": lambda: _left_out(result),
    }
    lazy_tabs(sections, "pathways-tabs")
    columns = {
        "name": st.column_config.TextColumn("Set", width=330),
        "genes": st.column_config.TextColumn("Genes", width=250),
        "overlap": _number("On list", help="The list's genes that are in the set."),
        "size": _number("In set", help="The set's genes that are in the background."),
        "fold": _number(
            "Fold", format="%.1f", help="Times as many of the list's genes as chance would give."
        ),
        "p": _number(format="%.2g"),
        "q": _number(format="%.2g", help="p corrected for the number of sets tested (Benjamini-Hochberg)."),
        "id": "Id",
    }
    table(
        result.terms.assign(genes=result.terms["genes"].str.join(", "))[list(columns)],
        "enrichment",
        column_config=columns,
    )
    if result.sets.credit:
        st.caption(md(result.sets.credit))


def _picture(figure: go.Figure, name: str) -> None:
    chart(figure, name)
    st.caption("A set that rests on the same genes as a better one is in the table only.")


def _left_out(result: Enrichment) -> None:
    if result.left_out:
        table(pd.DataFrame(result.left_out.items(), columns=["Name", "Why"]), "genes-left-out")
    else:
        st.write("Every name was tested.")
