"""Draws a figure from `core.figures`, with its downloads."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from markerscope.core.figures.data import as_typed, figure_table
from markerscope.core.report.spreadsheet import to_csv

_CONFIG = {
    "showSendToCloud": False,
    "displaylogo": False,
    "modeBarButtonsToRemove": ["toImage", "autoScale2d"],
}
_STYLE, _SCRIPT = (Path(__file__).with_suffix(suffix).read_text("utf-8") for suffix in (".css", ".js"))


def chart(
    figure: go.Figure, key: str, *, data: Callable[[], pd.DataFrame] | None = None, **options: Any
) -> Any:
    """`key` is unique on the page and names the downloads. `options` go to `st.plotly_chart`.

    The browser draws the SVG and PNG. The CSV is made on a click, from `data` or else from the figure itself.
    """
    name = re.sub(r"[^\w-]+", "-", key)[:60]
    options = {"alt": as_typed(figure.layout.title.text) or name, **options}
    with st.container(key=f"figure-{key}", gap=None):
        state = st.plotly_chart(figure, key=key, config=_CONFIG, **options)
        with st.container(
            key=f"save-figure-{key}",
            horizontal=True,
            horizontal_alignment="right",
            vertical_alignment="center",
        ):
            buttons = "".join(
                f'<button data-format="{kind}" data-name="{name}" title="Download as {kind.upper()}">'
                f"{kind.upper()}</button>"
                for kind in ("svg", "png")
            )
            st.html(
                f'<div class="save-chart">{buttons}</div><style>{_STYLE}</style><script>{_SCRIPT}</script>',
                width="content",
                unsafe_allow_javascript=True,
            )
            st.download_button(
                "CSV",
                lambda: to_csv(data() if data else figure_table(figure)),
                f"{name}.csv",
                "text/csv",
                key=f"{key}-figure-csv",
                on_click="ignore",
                type="tertiary",
            )
    return state


def preload() -> None:
    """An unseen chart, so that the browser loads Plotly while the page is read. That takes over a second."""
    with st.container(key="preload"):
        st.plotly_chart(go.Figure(), config=_CONFIG)
