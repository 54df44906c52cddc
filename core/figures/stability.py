"""Figures of stability selection, resplits and the permutation test."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from markerscope.core.arrays import Floats
from markerscope.core.discovery.results.permutation import Permutation
from markerscope.core.discovery.results.resplit import Resplit, SplitModel
from markerscope.core.discovery.results.stability import METHOD_WORDS, Stability
from markerscope.core.figures import theme

_SHOWN = 15
_REAL, _SHUFFLED, _NESTED = theme.BLUE, theme.ORANGE, theme.GREEN


def _rows(figure: go.Figure, names: Sequence[str]) -> go.Figure:
    """Name the rows 0, 1, 2 and so on from the top."""
    labels = [theme.plain(name) for name in names]
    rows = {"tickvals": list(range(len(names))), "ticktext": labels, "range": [len(names) - 0.5, -0.5]}
    return figure.update_layout(yaxis=rows, height=max(320, 170 + 28 * len(names)), legend=theme.LEGEND_BELOW)


def selection_figure(result: Stability, threshold: float) -> go.Figure:
    """The trauma paper's Figure 5a, for both methods."""
    shares = result.shares[:, :_SHOWN]
    figure = theme.new_figure("How often each marker is chosen", result.cohort, x="Subsamples that chose it")
    for name, row in zip(METHOD_WORDS.values(), shares, strict=True):
        figure.add_bar(x=row, y=np.arange(len(row)), orientation="h", name=name, hovertemplate="%{x:.0%}")
    figure.add_vline(threshold, line=theme.GUIDE | {"width": 2})
    figure.update_layout(xaxis={"range": [0, 1.04], "tickformat": ".0%"}, bargap=0.3, colorway=theme.PALETTE)
    return _rows(figure, result.candidates[: shares.shape[1]])


def coefficient_figure(result: Stability) -> go.Figure:
    """The trauma paper's Figure 5b. A subsample that left a marker out counts as zero."""
    coefficients = result.coefficients[:, :, :_SHOWN]
    figure = theme.new_figure(
        "Its weight in each subsample", result.cohort, x="Log odds per standard deviation"
    )
    for name, values, colour in zip(METHOD_WORDS.values(), coefficients, theme.PALETTE, strict=False):
        rows = np.tile(np.arange(values.shape[1]), len(values))
        figure.add_box(
            x=values.ravel(),
            y=rows,
            orientation="h",
            name=name,
            boxpoints="outliers",
            marker={"color": colour, "size": 3},
            line_width=1,
        )
    figure.add_vline(0, line=theme.GUIDE)
    return _rows(figure.update_layout(boxmode="group"), result.candidates[: coefficients.shape[2]])


def dumbbell_figure(result: Resplit, nested: Resplit | None = None) -> go.Figure:
    """Each model's mean AUROC with real and shuffled outcomes, as in the trauma paper's Figures 1 and 2."""
    figure = theme.new_figure("Mean test AUROC of each model", result.cohort, x="AUROC")
    names = [model.name for model in result.models]
    for row, model in enumerate(result.models):
        figure.add_shape(
            type="line",
            x0=model.null_auc,
            x1=model.auc,
            y0=row,
            y1=row,
            line={"color": theme.GREY, "width": 2},
            layer="below",
        )
    series = [
        ("Shuffled", _SHUFFLED, {model.name: model.null_auc for model in result.models}),
        ("Real (optimistic for chosen markers)", _REAL, {model.name: model.auc for model in result.models}),
    ]
    if nested:
        series.append(
            (
                "Selection nested",
                _NESTED,
                {model.name: model.auc for model in nested.models if model.name in names},
            )
        )
    for label, colour, aucs in series:
        figure.add_scatter(
            x=list(aucs.values()),
            y=[names.index(name) for name in aucs],
            name=label,
            mode="markers",
            marker={"color": colour, "size": 12, "symbol": "diamond" if colour == _NESTED else "circle"},
            hovertemplate="%{x:.3f}",
        )
    return _rows(figure, names)


def _add_density(figure: go.Figure, aucs: Floats, name: str, colour: str) -> None:
    """A Gaussian kernel estimate with Silverman's bandwidth, and a line at the mean."""
    grid, width = np.linspace(0, 1, 201), max(1.06 * aucs.std() * len(aucs) ** -0.2, 0.005)
    counts = np.bincount(np.rint(200 * aucs).astype(int), minlength=len(grid))
    density = np.exp(-0.5 * ((grid[:, None] - grid) / width) ** 2) @ counts
    figure.add_scatter(
        x=grid,
        y=density / np.trapezoid(density, grid),
        name=f"{name}: {aucs.mean():.3f}",
        line={"color": colour, "width": 2},
        fill="tozeroy",
        fillcolor=theme.tint(colour, 0.2),
        hoverinfo="skip",
    )
    figure.add_vline(aucs.mean(), line=theme.GUIDE | {"color": colour})


def density_figure(result: Resplit, model: SplitModel, nested: SplitModel | None = None) -> go.Figure:
    figure = theme.new_figure(
        f"{model.name}: AUROC across splits", result.cohort, x="Test AUROC", y="Density"
    )
    for name, colour, aucs in ("Shuffled", _SHUFFLED, model.null), ("Real", _REAL, model.real):
        _add_density(figure, aucs, name, colour)
    if nested:
        _add_density(figure, nested.real, "Selection nested", _NESTED)
    return figure.update_layout(legend=theme.LEGEND_BELOW, yaxis_showticklabels=False)


def permutation_figure(result: Permutation) -> go.Figure:
    figure = theme.new_figure(
        "The whole recipe on shuffled outcomes", result.cohort, x="Held-out AUROC", y="Shuffles", height=380
    )
    counts, edges = np.histogram(result.null, bins=50, range=(0, 1))
    figure.add_bar(
        x=edges[:-1] + 0.01, y=counts, name="Shuffled outcomes", marker_color=_SHUFFLED, hovertemplate="%{y}"
    )
    real = {"color": _REAL, "width": 3}
    figure.add_scatter(
        x=[result.observed] * 2,
        y=[0, counts.max()],
        name=f"Real outcomes: {result.observed:.3f}",
        mode="lines",
        line=real,
    )
    return figure.update_layout(
        bargap=0.05, legend=theme.LEGEND_BELOW, xaxis_range=[min(0.2, result.null.min() - 0.03), 1.01]
    )
