"""Draws a figure from `core.figures`."""

from typing import Any

import plotly.graph_objects as go
import streamlit as st

_CONFIG = {"showSendToCloud": False, "displaylogo": False}


def chart(figure: go.Figure, key: str, **options: Any) -> Any:
    """`key` is unique on the page and names the downloads. `options` go to `st.plotly_chart`."""
    return st.plotly_chart(figure, key=key, config=_CONFIG, **options)
