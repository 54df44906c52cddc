"""The map of a cohort."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from markerscope.core.arrays import Floats, Ints
from markerscope.core.cohort.cohort import Cohort
from markerscope.core.explore.embedding import Embedding
from markerscope.core.explore.groups import CONTROL, groups_of, is_grouping
from markerscope.core.figures import theme
from markerscope.core.scores import Scores

_SYMBOLS = ("circle", "square", "triangle-up", "cross")
_WEBGL_FROM = 1500
_LEGEND_ROOM = 95
"""Pixels, so that maps side by side are the same size whatever their legends."""
_INK, _PAPER = "#9B59D0", "#FFFFFF"
"""For marks over the map: a colour that no group has, and its outline."""
_RAMP = (theme.BLUE, theme.SKY, theme.YELLOW, theme.ORANGE, theme.VERMILION, theme.PINK)
_DISTINCT = tuple(colour for colour in theme.PALETTE if colour != theme.GREY)


def group_colours(cohort: Cohort, column: str, names: list[str]) -> list[str]:
    """A colour for each group: fixed ones for outcomes, a ramp for grades and times, else the palette."""
    if column == cohort.roles.outcome:
        fixed = dict(
            zip((*cohort.outcome_names, CONTROL), (theme.NO_EVENT, theme.EVENT, theme.GREEN), strict=True)
        )
        return [fixed[name] for name in names]
    if column in (cohort.roles.severity, cohort.roles.time) and 1 < len(names) <= len(_RAMP):
        return [
            _RAMP[step] for step in np.linspace(0, max(len(names), 5) - 1, len(names)).round().astype(int)
        ]
    return [_DISTINCT[index % len(_DISTINCT)] for index in range(len(names))]


def add_note(figure: go.Figure, note: str) -> None:
    """Put a note at the front of the subtitle."""
    subtitle = figure.layout.title.subtitle
    subtitle.text = " · ".join(filter(None, [note, subtitle.text]))


def scatter_type(count: int) -> type[go.Scatter | go.Scattergl]:
    """WebGL keeps many points smooth, but a page can hold only a few WebGL charts."""
    return go.Scattergl if count >= _WEBGL_FROM else go.Scatter


def map_figure(
    embedding: Embedding,
    colour: str | Scores | None = None,
    *,
    title: str | None = None,
    height: int = 520,
    chosen_with_outcome: bool = False,
) -> go.Figure:
    """The map coloured by a column (the outcome by default) or a score.

    Each point's `customdata` is its row in the cohort's table.
    """
    cohort, (x, y) = embedding.cohort, embedding.axes
    colour = cohort.roles.outcome if colour is None else colour
    name = colour.name if isinstance(colour, Scores) else colour
    title = title or (f"{embedding.name} by {name}" if name else embedding.name)
    figure = theme.new_figure(
        title, colour if isinstance(colour, Scores) else cohort, x=x, y=y, height=height
    )
    if chosen_with_outcome:
        add_note(figure, "Markers chosen with the outcome")
    if isinstance(colour, Scores):
        _shade(figure, embedding, colour.values[embedding.rows], colour.name)
        figure.update_traces(marker_colorbar_tickformat=".0%" if colour.is_risk else None, selector=-1)
    elif colour is None:
        _add(figure, embedding, np.arange(len(embedding.rows)), "Samples", {"color": theme.BLUE})
    elif is_grouping(cohort, colour):
        _group(figure, embedding, colour)
    else:
        _shade(figure, embedding, cohort.matrix([colour])[embedding.rows, 0], colour)
    bare = {
        "showticklabels": embedding.settings.method == "pca",
        "showgrid": False,
        "title": {"standoff": 16},
    }
    frame = {"showline": True, "linecolor": theme.tint(theme.GREY, 0.4), "mirror": True}
    legend = {"orientation": "h", "yref": "container", "y": 0, "yanchor": "bottom", "itemsizing": "constant"}
    return figure.update_layout(
        xaxis=bare | frame, yaxis=bare | frame, legend=legend, hovermode="closest", margin_b=_LEGEND_ROOM
    )


def highlight_rows(figure: go.Figure, rows: Ints) -> go.Figure:
    """Fade all but the samples at these positions in the cohort's table, which keep their colours."""
    for trace in figure.data if len(rows) else ():
        trace.marker.opacity = np.where(np.isin(trace.customdata, rows), 0.95, 0.2).astype(np.float32)
    return figure


def add_placed(figure: go.Figure, name: str, ids: np.ndarray, coordinates: Floats) -> go.Figure:
    """Draw samples from another cohort over a map, as diamonds, or as a star for one patient."""
    lone = len(ids) == 1
    size = 20 if lone else float(np.interp(np.log10(len(ids)), [1.5, 4], [10, 4]))
    edge = {"color": _PAPER, "width": 1}
    return figure.add_trace(
        scatter_type(len(ids))(
            x=coordinates[:, 0],
            y=coordinates[:, 1],
            mode="markers",
            name=theme.plain(name),
            text=[theme.plain(label) for label in ids],
            marker={"symbol": "star" if lone else "diamond", "color": _INK, "size": size, "line": edge},
            hovertemplate=f"%{{text}}<br>{theme.plain(name)}<extra></extra>",
        )
    )


def _size(embedding: Embedding) -> float:
    return float(np.interp(np.log10(len(embedding.rows)), [1.5, 4], [11, 3.5]))


def _group(figure: go.Figure, embedding: Embedding, column: str) -> None:
    groups = groups_of(embedding.cohort, column)[embedding.rows].remove_unused_categories()
    most = len(_DISTINCT) * len(_SYMBOLS)
    if len(groups.categories) > most:
        groups = groups.set_categories(groups.value_counts().nlargest(most).index.tolist())
    names = list(groups.categories)
    other = np.flatnonzero(pd.isna(groups))
    _add(figure, embedding, other, "Other" if len(names) == most else "Not known", {"color": theme.GREY})
    for code, colour in enumerate(group_colours(embedding.cohort, column, names)):
        marker = {"color": colour, "symbol": _SYMBOLS[code // len(_DISTINCT)]}
        _add(figure, embedding, np.flatnonzero(groups.codes == code), names[code], marker)
    figure.update_layout(showlegend=True)


def _shade(figure: go.Figure, embedding: Embedding, values: Floats, name: str) -> None:
    known = ~np.isnan(values)
    _add(
        figure, embedding, np.flatnonzero(~known), "Not known", {"color": theme.GREY, "symbol": "circle-open"}
    )
    if known.any():
        # The scale ends short of the extremes, so that one wild value doesn't turn the rest one colour.
        low, high = np.quantile(values[known], [0.02, 0.98])
        ends = {"cmin": low, "cmax": high} if low < high else {}
        marker = {
            "color": values[known],
            "colorscale": theme.SEQUENTIAL,
            "colorbar": {"thickness": 12},
        } | ends
        _add(figure, embedding, np.flatnonzero(known), name, marker)
        figure.data[-1].update(
            showlegend=False, hovertemplate="%{text}<br>%{marker.color:.4~g}<extra></extra>"
        )


def _add(figure: go.Figure, embedding: Embedding, points: Ints, name: str, marker: dict[str, Any]) -> None:
    if not len(points):
        return
    count, rows = len(embedding.rows), embedding.rows[points]
    figure.add_trace(
        scatter_type(count)(
            x=embedding.coordinates[points, 0].astype(np.float32),
            y=embedding.coordinates[points, 1].astype(np.float32),
            mode="markers",
            name=theme.plain(name),
            text=np.array([theme.plain(label) for label in embedding.cohort.ids[rows]], dtype=object),
            customdata=rows,
            marker={"size": _size(embedding), "opacity": 0.85} | marker,
            hovertemplate=f"%{{text}}<br>{theme.plain(name)}<extra></extra>",
        )
    )
