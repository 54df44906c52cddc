"""The numbers behind any figure, as a table."""

import html
import re
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

_TAG = re.compile(r"</?[a-z][^>]*>")


def as_typed(text: object) -> str:
    """A figure's text without Plotly's tags and entities: the reverse of `theme.plain`."""
    return html.unescape(_TAG.sub("", str(text or "").replace("<br>", " ")))


def figure_table(figure: go.Figure) -> pd.DataFrame:
    """One row for each point, bar or cell. Columns take the axes' titles, and `series` names the trace."""
    parts = []
    for trace in figure.data:
        columns = _cells(trace) if trace.type == "heatmap" else _points(figure, trace)
        part = pd.DataFrame({name: pd.Series(values) for name, values in columns.items()}).dropna(how="all")
        if not part.empty:
            part.insert(0, "series", as_typed(trace.name) or None, allow_duplicates=True)
            parts.append(part.loc[:, ~part.columns.duplicated()])
    return pd.concat(parts, ignore_index=True).dropna(axis=1, how="all") if parts else pd.DataFrame()


def _cells(trace: Any) -> dict[str, Any]:
    cells = np.asarray(trace.z)
    rows, columns = (
        np.arange(size) if names is None else _values(names)
        for names, size in zip((trace.y, trace.x), cells.shape, strict=True)
    )
    return {
        "row": np.repeat(rows, len(columns)),
        "column": np.tile(columns, len(rows)),
        "value": cells.ravel(),
    }


def _points(figure: go.Figure, trace: Any) -> dict[str, Any]:
    columns = {}
    if labels := [name for name in ("text", "hovertext", "labels") if _is_array(getattr(trace, name, None))]:
        columns["label"] = _values(trace[labels[0]])
    for letter in "xy":
        if not _is_array(values := getattr(trace, letter, None)):
            continue
        axis = _axis(figure, trace, letter)
        name = as_typed(axis.title.text) or letter
        name = f"{name} ({letter})" if name in (*columns, "series") else name
        columns[name] = _values(values)
        if axis.ticktext is not None and axis.tickvals is not None and axis.type != "log":
            ticks = dict(zip(axis.tickvals, map(as_typed, axis.ticktext), strict=False))
            if all(value in ticks for value in columns[name]):
                columns[name] = np.array([ticks[value] for value in columns[name]], dtype=object)
        error = getattr(trace, f"error_{letter}", None)
        if error is not None and error.array is not None:
            below = error.array if error.arrayminus is None else error.arrayminus
            columns[f"{name}, low"] = np.asarray(values, float) - np.asarray(below, float)
            columns[f"{name}, high"] = np.asarray(values, float) + np.asarray(error.array, float)
    for name in ("values", "base", "lowerfence", "q1", "median", "q3", "upperfence"):
        if _is_array(values := getattr(trace, name, None)):
            columns[name] = _values(values)
    colour = getattr(getattr(trace, "marker", None), "color", None)
    if _is_array(colour) and np.asarray(colour).dtype.kind in "fiu":
        columns["colour value"] = np.asarray(colour)
    return columns


def _axis(figure: go.Figure, trace: Any, letter: str) -> Any:
    name = f"{letter}axis{(trace[f'{letter}axis'] or letter)[1:]}"
    return figure.layout[name if name in figure.layout else f"{letter}axis"]


def _is_array(value: object) -> bool:
    return isinstance(value, tuple | list | np.ndarray)


def _values(array: Any) -> np.ndarray:
    if isinstance(array, np.ndarray) and array.dtype.kind in "fiub":
        return array
    return pd.Series([as_typed(value) if isinstance(value, str) else value for value in array]).to_numpy()
