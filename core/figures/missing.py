"""Which values are missing, and for whom."""

import numpy as np
import plotly.graph_objects as go

from markerscope.core.cohort.cohort import Cohort
from markerscope.core.cohort.missingness import missing_by_outcome, missing_cells
from markerscope.core.figures import theme

_MOST_COLUMNS = 30
_MOST_STRIPES = 300
_LONGEST = 20


def missing_figure(cohort: Cohort) -> go.Figure:
    """The emptiest columns against the samples, grouped by outcome and then by their pattern of gaps.

    Of columns with the same gaps, one is drawn, with +N for the others.
    In a large cohort a stripe stands for several samples.
    """
    shares = missing_by_outcome(cohort)["missing"]
    absent = missing_cells(cohort, shares.index.tolist())
    alike: dict[bytes, list[int]] = {}
    for position, pattern in enumerate(np.packbits(absent, axis=0).T):
        alike.setdefault(pattern.tobytes(), []).append(position)
    drawn = list(alike.values())[:_MOST_COLUMNS]
    absent = absent[:, [same[0] for same in drawn]]
    firsts = shares.index[[same[0] for same in drawn]]
    ends = [f" +{len(rest):,}" * bool(rest) + f" · {shares.iloc[first]:.0%}" for first, *rest in drawn]
    names = [theme.plain(name) + end for name, end in zip(firsts, ends, strict=True)]
    short = [name if len(name) <= _LONGEST else f"{name[: _LONGEST - 1]}…" for name in firsts]
    ticks = [theme.plain(name) + end for name, end in zip(short, ends, strict=True)]
    title = "Missing values" + f": the {len(drawn)} emptiest of {len(alike):,} patterns" * (
        len(alike) > len(drawn)
    )
    figure = theme.new_figure(
        title, cohort, x="Samples; a full colour is a gap", height=170 + 18 * len(drawn)
    )
    groups = [
        (cohort.outcome_names[0], cohort.y == 0, theme.NO_EVENT),
        (cohort.outcome_names[1], cohort.y == 1, theme.EVENT),
        ("Healthy controls", cohort.controls, theme.GREEN),
        ("No outcome", np.isnan(cohort.y) & ~cohort.controls, theme.GREY),
    ]
    width, start = -(-len(absent) // _MOST_STRIPES), 0.0
    for name, rows, colour in groups:
        if not (rows.any() and drawn):
            continue
        part = absent[rows][np.lexsort(~absent[rows].T[::-1])]
        edges = np.r_[np.arange(0, len(part), width), len(part)]
        label = f"{theme.plain(name)} ({len(part):,})"
        figure.add_heatmap(
            z=(np.add.reduceat(part, edges[:-1], dtype=np.float32) / np.diff(edges)[:, None]).T,
            x=start + edges,
            y=names,
            zmin=0,
            zmax=1,
            ygap=2,
            colorscale=[theme.tint(colour, 0.1), theme.tint(colour, 1)],
            showscale=False,
            name=label,
            hovertemplate="%{y}<br>Missing here: %{z:.0%}",
        )
        marker = {"color": colour, "symbol": "square", "size": 12}
        figure.add_scatter(x=[None], y=[None], mode="markers", marker=marker, name=label)
        start += len(part) + 0.015 * len(absent)
    return figure.update_layout(
        xaxis={"showticklabels": False, "ticks": "", "showgrid": False},
        yaxis={
            "autorange": "reversed",
            "showgrid": False,
            "type": "category",
            "tickvals": names,
            "ticktext": ticks,
        },
        legend={
            "orientation": "h",
            "x": 0,
            "y": 1,
            "yanchor": "bottom",
            "itemclick": False,
            "itemdoubleclick": False,
        },
        showlegend=True,
        margin={"t": 100},
    )
