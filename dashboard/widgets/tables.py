"""Draws a table, with a download in which users' text stays text."""

import re
from typing import Any

import pandas as pd
import streamlit as st

from markerscope.core.report.spreadsheet import to_csv


def table(frame: pd.DataFrame, key: str, *, name: str | None = None, **options: Any) -> Any:
    """`key` is unique on the page and, without `name`, names the download.

    `options` go to `st.dataframe`. The index shows only if it is named.
    """
    options = {"hide_index": not any(frame.index.names), "placeholder": "–", **options}
    with st.container(gap=None, horizontal_alignment="right"):
        state = st.dataframe(frame, key=key, **options)
        st.download_button(
            "CSV",
            lambda: to_csv(frame),
            re.sub(r"[^\w-]+", "-", name or key)[:60] + ".csv",
            "text/csv",
            key=f"{key}-csv",
            on_click="ignore",
            type="tertiary",
            icon=":material/download:",
        )
    return state
