"""Violins of one marker: by group, and over time."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from markerscope.core.arrays import Floats
from markerscope.core.explore.distribution import Distribution
from markerscope.core.explore.groups import CONTROL
from markerscope.core.explore.time_course import TimeCourse
from markerscope.core.figures import theme
from markerscope.core.figures.embedding import add_note, group_colours
from markerscope.core.preprocess.skew import log_offsets

_MOST_POINTS = 300
_FEWEST_FOR_A_SHAPE = 5


def distribution_figure(result: Distribution) -> go.Figure:
    cohort, samples = result.cohort, result.samples
    figure = theme.new_figure(result.marker, cohort, height=380)
    scaled = _scale(figure, samples["value"])
    names = [name for name in samples["group"].cat.categories if name != CONTROL]
    colours = dict(zip(names, group_colours(cohort, result.by, names), strict=True)) | {CONTROL: theme.GREY}
    ticks = []
    for place, (name, group) in enumerate(samples.groupby("group")):
        _violin(figure, group, scaled, place, colours[name], name=theme.plain(name), width=0.8)
        short = name.removeprefix(f"{result.by}: ").replace(CONTROL, "Healthy")
        ticks.append(f"{theme.plain(short)}<br>n = {len(group):,}")
    add_note(figure, f"{result.test}: {_p(result.p)}")
    axis = {"tickvals": list(range(len(ticks))), "ticktext": ticks, "title": {"text": theme.plain(result.by)}}
    return figure.update_layout(xaxis=axis, showlegend=False)


def time_course_figure(course: TimeCourse) -> go.Figure:
    """Each outcome's violin at each time, with lines through the medians."""
    figure = theme.new_figure(f"{course.marker} over time", course.cohort, x=course.axis, height=440)
    samples, tests = course.samples, course.tests
    scaled = _scale(figure, samples["value"])
    sides = (("no_event", theme.NO_EVENT, -0.2), ("event", theme.EVENT, 0.2))
    for event, (side, colour, shift) in enumerate(sides):
        name = theme.plain(course.cohort.outcome_names[event])
        for time, group in samples[samples["event"] == event].groupby("time"):
            place = tests.index.get_loc(time) + shift
            _violin(
                figure,
                group,
                scaled,
                place,
                colour,
                name=name,
                legendgroup=side,
                showlegend=False,
                width=0.36,
            )
        figure.add_scatter(
            x=np.arange(len(tests)) + shift,
            y=scaled(tests[f"median_{side}"].to_numpy()),
            name=name,
            legendgroup=side,
            mode="lines+markers",
            line={"color": colour, "width": 2.5},
            customdata=tests[f"median_{side}"],
            hovertemplate="Median %{customdata:.4~g}<extra></extra>",
        )
    ticks = [f"{theme.plain(time)}<br>{_p(p)}" for time, p in tests["p"].items()]
    return figure.update_layout(
        xaxis={"tickvals": list(range(len(ticks))), "ticktext": ticks},
        legend={"orientation": "h", "x": 1, "xanchor": "right", "y": 1, "yanchor": "bottom"},
    )


def _violin(
    figure: go.Figure,
    group: pd.DataFrame,
    scaled: Callable[[Floats], Floats],
    at: float,
    colour: str,
    **options: Any,
) -> None:
    shaped = len(group) >= _FEWEST_FOR_A_SHAPE
    figure.add_violin(
        x0=at,
        y=scaled(group["value"].to_numpy()),
        text=[
            f"{theme.plain(name)}: {value:.4g}"
            for name, value in zip(group["id"], group["value"], strict=True)
        ],
        hoverinfo="text",
        hoveron="points",
        points="all" if len(group) <= _MOST_POINTS else "outliers",
        pointpos=0,
        jitter=0.6,
        spanmode="hard",
        box={"visible": shaped, "width": 0.2, "line": {"width": 1.5}},
        line={"color": colour, "width": int(shaped)},
        fillcolor=theme.tint(colour, 0.18 * shaped),
        marker={"color": colour, "size": 4, "opacity": 0.6},
        **options,
    )


def _scale(figure: go.Figure, values: pd.Series) -> Callable[[Floats], Floats]:
    """How to draw these values: as they are, or if skewed as logs on an axis labelled in their own units.

    Plotly's log axis won't do: it shapes the violin before taking logs, and drops zeros.
    """
    offset = log_offsets(values.to_numpy()[:, None])[0]
    if np.isnan(offset):
        return np.asarray
    powers = 10.0 ** np.arange(np.ceil(np.log10(offset)), np.log10(values.max()) + 1)
    ticks = np.append(0, np.outer(powers, [1, 2, 5] if len(powers) <= 4 else [1]))
    figure.update_yaxes(
        tickvals=np.log10(ticks + offset),
        ticktext=[f"{tick:,.10g}" for tick in ticks],
        title_text="Log scale",
    )
    return lambda raw: np.log10(raw + offset)


def _p(p: float) -> str:
    return "no test" if np.isnan(p) else "p &lt; 0.0001" if p < 1e-4 else f"p = {p:.2g}"
