"""A forest plot of any estimates with intervals."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import plotly.graph_objects as go

from markerscope.core.cohort.cohort import Cohort
from markerscope.core.figures import theme
from markerscope.core.scores import Scores

_LOG_TICKS = np.outer(10.0 ** np.arange(-6, 7), [1, 2, 5]).ravel()


@dataclass(frozen=True)
class ForestRow:
    label: str
    estimate: float
    ci: tuple[float, float]
    note: str = ""
    """Follows the numbers, such as "n = 56"."""
    summary: bool = False
    """Drawn as a diamond, for a pooled estimate."""
    colour: str = theme.SIGNATURE


def forest_figure(
    rows: Sequence[ForestRow],
    *,
    title: str,
    about: Cohort | Scores | None,
    x: str,
    reference: float | None = None,
    log: bool = False,
    limits: tuple[float, float] | None = None,
    digits: int = 2,
) -> go.Figure:
    """Rows from top to bottom, with their numbers on the right and a guide at `reference`.

    All text is plain. A row whose estimate or interval is NaN keeps its place.
    """
    figure = theme.new_figure(title, about, x=x, height=150 + 32 * len(rows))
    for place, row in enumerate(rows):
        figure.add_scatter(
            x=[row.estimate],
            y=[place],
            name=theme.plain(row.label),
            mode="markers",
            marker={
                "color": row.colour,
                "symbol": "diamond" if row.summary else "square",
                "size": 15 if row.summary else 9,
            },
            error_x={
                "array": [row.ci[1] - row.estimate],
                "arrayminus": [row.estimate - row.ci[0]],
                "color": row.colour,
                "thickness": 3 if row.summary else 2,
                "width": 0,
            },
            hovertemplate=f"{theme.plain(row.label)}: {_numbers(row, digits)}<extra></extra>",
            cliponaxis=False,
        )
    # Plotly draws an axis only when a trace uses it.
    figure.add_scatter(x=[None], y=[None], yaxis="y2", hoverinfo="skip")
    if reference is not None:
        figure.add_shape(type="line", x0=reference, x1=reference, y0=0, y1=1, yref="paper", line=theme.GUIDE)
    axis = {"range": [len(rows) - 0.4, -0.6], "tickvals": list(range(len(rows))), "fixedrange": True}
    axis |= {"showgrid": False, "zeroline": False, "automargin": True, "tickmode": "array"}
    labels = [f"<b>{theme.plain(row.label)}</b>" if row.summary else theme.plain(row.label) for row in rows]
    numbers = [_numbers(row, digits) for row in rows]
    figure.update_layout(
        yaxis=axis | {"ticktext": labels},
        yaxis2=axis | {"ticktext": numbers, "overlaying": "y", "side": "right"},
        xaxis={"showgrid": True, "range": limits and (np.log10(limits) if log else limits)},
        showlegend=False,
    )
    if log:
        ends = np.array([end for row in rows for end in row.ci if 0 < end < np.inf] or [1])
        ticks = _LOG_TICKS[::3] if ends.max() / ends.min() > 300 else _LOG_TICKS
        figure.update_xaxes(type="log", tickvals=ticks, ticktext=[f"{tick:g}" for tick in ticks])
    return figure


def _numbers(row: ForestRow, digits: int) -> str:
    estimate, low, high = (f"{value:z,.{digits}f}" for value in (row.estimate, *row.ci))
    interval = "" if np.isnan(row.ci).any() else f" ({low} to {high})"
    return theme.plain(
        " · ".join(filter(None, ["" if np.isnan(row.estimate) else estimate + interval, row.note]))
    )
