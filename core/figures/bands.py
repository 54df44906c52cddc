"""A score's distribution with its bands."""

import numpy as np
import plotly.graph_objects as go

from markerscope.core.evaluation.bands import bands, score_text
from markerscope.core.evaluation.distribution import Distribution
from markerscope.core.figures import theme
from markerscope.core.scores import Scores
from markerscope.core.signature import Cutoffs


def bands_figure(scores: Scores, cutoffs: Cutoffs, *, title: str = "Scores and their bands") -> go.Figure:
    """Patients with the event above the line and those without below it, each as a share of their kind."""
    result, axis = bands(scores, cutoffs), Distribution.of(scores)
    figure = theme.new_figure(title, scores, x=axis.title, y="Share of each outcome", height=440)
    without, with_event = scores.cohort.outcome_names
    sides = (with_event, theme.EVENT, 1), (without, theme.NO_EVENT, -1)
    for counts, (name, colour, way) in zip(axis.counts(), sides, strict=True):
        figure.add_bar(
            x=(np.arange(axis.bars) + 0.5) / axis.bars,
            y=way * counts / counts.sum(),
            customdata=counts,
            name=theme.plain(f"{name} (n = {counts.sum():,})"),
            marker={"color": colour},
            hovertemplate="%{customdata} patients",
        )
    edges = [0, *axis.place_cutoffs([cutoffs.rule_out, cutoffs.rule_in]), 1]
    for place, (name, group) in enumerate(result.groups.items()):
        left, right, colour = edges[place], edges[place + 1], theme.BANDS[name]
        figure.add_vrect(left, right, fillcolor=theme.tint(colour, 0.12), line_width=0, layer="below")
        figure.add_annotation(
            text=f"<b>{name.title()}</b><br>{theme.plain(result.ranges[name])}<br>"
            f"{group.events:,} of {group.events + group.others:,} with event",
            x=place / 2,
            xanchor=("left", "center", "right")[place],
            y=1,
            yanchor="bottom",
            xref="paper",
            yref="paper",
            font={"color": colour, "size": 12},
            showarrow=False,
        )
    for edge in edges[1:3]:
        figure.add_vline(edge, line={"color": theme.GREY, "width": 2})
    ticks = axis.ticks()
    return figure.update_layout(
        xaxis={
            "range": [0, 1],
            "tickvals": axis.place(ticks),
            "ticktext": [score_text(scores, t) for t in ticks],
        },
        yaxis={"showticklabels": False, "showgrid": False},
        barmode="overlay",
        bargap=0.15,
        legend={"orientation": "h", "y": -0.22},
        margin={"t": 125},
        title={"y": 0.96, "yanchor": "top"},
    )
