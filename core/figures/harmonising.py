"""Distributions by study or by sample, and the share of variance due to study."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from markerscope.core.arrays import Floats
from markerscope.core.cohort.cohort import Cohort
from markerscope.core.explore.groups import groups_of
from markerscope.core.explore.preview import Preview
from markerscope.core.figures import theme

MOST_BOXES = 40
WHISKERS = "Boxes show the median and quartiles; whiskers reach the 5th and 95th percentiles."
_PERCENTILES = {"lowerfence": 5, "q1": 25, "median": 50, "q3": 75, "upperfence": 95}
_MOST_POOLED = 2000
"""A study's box of all markers is drawn from at most this many, evenly spaced."""


def study_distributions(cohort: Cohort, marker: str | None = None, *, title: str) -> go.Figure:
    """A box for each study's patients and one for its healthy controls, of one marker or of all."""
    values = cohort.matrix([marker] if marker else cohort.markers[:: len(cohort.markers) // _MOST_POOLED + 1])
    groups = groups_of(cohort, str(cohort.roles.study))
    names = [name for name in groups.categories if name in groups.value_counts().nlargest(MOST_BOXES)]
    figure = theme.new_figure(title, cohort, x="Study", y=marker or "All markers")
    kinds = ("Patients", ~cohort.controls, theme.BLUE), ("Healthy controls", cohort.controls, theme.GREEN)
    for kind, rows, colour in kinds:
        _boxes(figure, {name: values[rows & (groups == name)] for name in names}, kind, colour)
    order = {"categoryorder": "array", "categoryarray": [theme.plain(name) for name in names]}
    return _finish(figure).update_layout(boxmode="group", xaxis=order)


def sample_distributions(cohort: Cohort, *, title: str) -> go.Figure:
    """A box of all markers for each sample, or for evenly spaced samples of a large cohort."""
    rows = np.unique(np.linspace(0, len(cohort.table) - 1, MOST_BOXES).astype(int))
    x = "Sample" if len(rows) == len(cohort.table) else f"Sample ({len(rows)} of {len(cohort.table):,})"
    figure = theme.new_figure(title, cohort, x=x, y="All markers")
    values = cohort.matrix()[rows]
    labels = [f"{cohort.ids[row]} (row {row + 1})" for row in rows]
    _boxes(figure, dict(zip(labels, values, strict=True)), "Samples", theme.BLUE)
    return _finish(figure).update_layout(xaxis={"showticklabels": False})


def on_one_axis(figures: Sequence[go.Figure]) -> None:
    """Give box plots the same range, so that they can be compared by eye."""
    ends = [
        end for figure in figures for boxes in figure.data for end in (*boxes.lowerfence, *boxes.upperfence)
    ]
    if ends and (margin := 0.05 * np.ptp(ends)):
        for figure in figures:
            figure.update_yaxes(range=[min(ends) - margin, max(ends) + margin])


def share_figure(preview: Preview, *, most: int = 30) -> go.Figure:
    """Each marker's share of variance due to study, before and after; a histogram when there are many."""
    stages = zip(("As opened", "After"), preview.effects or (), (theme.ORANGE, theme.BLUE), strict=False)
    shown = [(name, effects.shares.dropna(), colour) for name, effects, colour in stages][
        : 1 + preview.changed
    ]
    order = shown[0][1].sort_values(ascending=False).index
    few, share = len(order) <= most, "Share of variance due to study"
    figure = theme.new_figure(
        "Variance due to study", preview.before, x="Marker" if few else share, y=share if few else "Markers"
    )
    for name, shares, colour in shown:
        style = {"name": f"{name} (mean {shares.mean():.0%})", "marker": {"color": colour}}
        if few:
            x, y = [theme.plain(marker) for marker in order], shares.reindex(order).to_numpy()
            figure.add_scatter(x=x, y=y, mode="markers", marker_size=11, **style)
        else:
            counts, edges = np.histogram(shares, bins=25, range=(0, 1))
            figure.add_bar(x=(edges[1:] + edges[:-1]) / 2, y=counts, **style)
    percent = {"tickformat": ".0%", "range": [-0.04, 1.04]}
    axes = {"xaxis": {"type": "category", "showgrid": True}, "yaxis": percent} if few else {"xaxis": percent}
    return figure.update_layout(barmode="group", legend=_LEGEND, showlegend=True, **axes)


_LEGEND = {"orientation": "h", "x": 1, "xanchor": "right", "y": 1, "yanchor": "bottom"}


def _boxes(figure: go.Figure, groups: dict[str, Floats], name: str, colour: str) -> None:
    """Only the five percentiles of each box reach the browser."""
    known = {label: values[~np.isnan(values)] for label, values in groups.items()}
    boxes = {
        label: np.percentile(values, list(_PERCENTILES.values()))
        for label, values in known.items()
        if len(values)
    }
    if boxes:
        figure.add_box(
            x=[theme.plain(label) for label in boxes],
            name=name,
            line={"color": colour, "width": 1.2},
            fillcolor=theme.tint(colour, 0.3),
            **dict(zip(_PERCENTILES, np.array(list(boxes.values())).T, strict=True)),
        )


def _finish(figure: go.Figure) -> go.Figure:
    return figure.update_layout(xaxis={"type": "category"}, legend=_LEGEND, showlegend=len(figure.data) > 1)
