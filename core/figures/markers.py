"""Figures of many markers at once, and of one marker across studies."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from markerscope.core.cohort.cohort import Cohort
from markerscope.core.explore.across_studies import AcrossStudies
from markerscope.core.explore.markers import FALSE_DISCOVERY_RATE
from markerscope.core.figures import theme
from markerscope.core.figures.embedding import scatter_type
from markerscope.core.figures.forest import ForestRow, forest_figure

_EFFECT = "Effect size (Hedges’ g)"
_MOST_LABELS = 6
_MOST_NUMBERED = 10


def volcano_figure(table: pd.DataFrame, cohort: Cohort, *, chosen: Sequence[str] = ()) -> go.Figure:
    """A marker table's effects against its p-values. Each point's `customdata` is its position in `table`."""
    figure = theme.new_figure(
        "Effect and evidence", cohort, x=f"{_EFFECT} with the event", y="Evidence (−log10 p)", height=470
    )
    effect, evidence = table["effect"].to_numpy(), -np.log10(table["p"].clip(lower=1e-300).to_numpy())
    drawn, found = ~np.isnan(effect + evidence), (table["q"] < FALSE_DISCOVERY_RATE).to_numpy()
    higher = (table["auc"] > 0.5).to_numpy()
    names = np.array([theme.plain(name) for name in table.index.tolist()], dtype=object)
    size = float(np.interp(np.log10(len(table)), [1.5, 4], [9, 4]))
    for name, rows, colour in (
        ("Not clear", drawn & ~found, theme.GREY),
        ("Lower", drawn & found & ~higher, theme.BLUE),
        ("Higher", drawn & found & higher, theme.EVENT),
    ):
        if rows.any():
            trace = scatter_type(len(table))(
                x=effect[rows].astype(np.float32),
                y=evidence[rows].astype(np.float32),
                text=names[rows],
                customdata=np.flatnonzero(rows),
                name=name,
                mode="markers",
                marker={"color": colour, "size": size, "opacity": 0.75},
                hovertemplate="%{text}<br>g = %{x:.2f}<extra></extra>",
            )
            figure.add_trace(trace)
    ringed = np.flatnonzero(table.index.isin(chosen) & drawn)
    ring = {"symbol": "circle-open", "size": size + 7, "color": theme.ORANGE, "line": {"width": 2}}
    figure.add_scatter(
        x=effect[ringed],
        y=evidence[ringed],
        mode="markers",
        marker=ring,
        hoverinfo="skip",
        showlegend=False,
        name="Chosen",
        text=names[ringed],
        customdata=ringed,
    )
    top = evidence[drawn].max(initial=2)
    ceiling = {True: np.inf, False: np.inf}
    for row in ringed[:_MOST_LABELS]:
        # Labels step down on each side, so that near neighbours don't print over each other.
        right = bool(effect[row] > 0)
        ceiling[right] = min(evidence[row] + 0.07 * top, ceiling[right] - 0.06 * top)
        figure.add_annotation(
            x=effect[row],
            y=evidence[row],
            text=_short(table.index[row]),
            ax=-22 if right else 22,
            ay=ceiling[right],
            ayref="y",
            xanchor="right" if right else "left",
            arrowcolor=theme.GREY,
            arrowwidth=1,
            standoff=8,
            font={"size": 11},
        )
    if found.any():
        figure.add_hline(y=evidence[found].min(), line=theme.GUIDE)
    reach = 1.1 * np.abs(effect[drawn]).max(initial=0.5)
    return figure.update_layout(
        xaxis={"range": [-reach, reach]},
        yaxis={"range": [-0.03 * top, 1.13 * top]},
        legend={
            "orientation": "h",
            "yref": "container",
            "y": 0,
            "yanchor": "bottom",
            "itemsizing": "constant",
        },
        showlegend=True,
    )


def studies_figure(result: AcrossStudies) -> go.Figure:
    """A forest plot of the studies that have both outcomes."""
    pooled = result.pooled
    rows = [
        ForestRow(
            str(row.Index), row.effect, (row.low, row.high), f"{row.events:,} of {row.n:,}", colour=theme.GREY
        )
        for row in result.studies.dropna().itertuples()
    ]
    rows.append(
        ForestRow("Pooled", pooled.effect, pooled.ci, f"I² {pooled.i2:.0%}" * (pooled.k > 1), summary=True)
    )
    return forest_figure(rows, title=f"{result.marker} by study", about=result.cohort, x=_EFFECT, reference=0)


def correlation_figure(matrix: pd.DataFrame, cohort: Cohort) -> go.Figure:
    figure = theme.new_figure("Spearman correlation", cohort, height=min(900, 330 + 16 * len(matrix)))
    names = [theme.plain(name) for name in matrix.index]
    figure.add_heatmap(
        z=matrix.to_numpy(),
        x=names,
        y=names,
        zmin=-1,
        zmax=1,
        colorscale=theme.DIVERGING,
        colorbar={"thickness": 12},
        texttemplate="%{z:.2f}" * (len(matrix) <= _MOST_NUMBERED),
        hovertemplate="%{y}<br>%{x}<br>%{z:.2f}<extra></extra>",
        hoverongaps=False,
        xgap=1,
        ygap=1,
    )
    axis = {"type": "category", "showgrid": False}
    return figure.update_layout(xaxis=axis | {"tickangle": -45}, yaxis=axis | {"autorange": "reversed"})


def _short(name: str) -> str:
    return theme.plain(name if len(name) <= 30 else f"{name[:18]}…{name[-10:]}")
