"""Figures of a discovery: its markers, its model search and its panel size."""

import numpy as np
import plotly.graph_objects as go

from markerscope.core.discovery.result import Discovery
from markerscope.core.discovery.results.search import FAMILY_WORDS
from markerscope.core.discovery.results.sizes import SizeCurve
from markerscope.core.figures import theme

_RUNNERS_UP = 4


def frequency_figure(run: Discovery) -> go.Figure:
    """How often the training folds chose each marker of the signature, and the runners-up."""
    kept = run.signature.markers
    others = [name for name in run.frequencies if name not in kept][:_RUNNERS_UP]
    names = sorted([*kept, *others], key=lambda name: -run.frequencies.get(name, 0))
    figure = theme.new_figure(
        "How often other patients gave each marker",
        run.cohort,
        x="Training folds that chose it",
        height=max(460, 140 + 22 * len(names)),
    )
    for label, members, colour in (
        ("In the signature", kept, theme.SIGNATURE),
        ("Runner-up", others, theme.GREY),
    ):
        figure.add_bar(
            x=[run.frequencies.get(name, 0) for name in members],
            y=[theme.plain(name) for name in members],
            orientation="h",
            name=label,
            marker_color=colour,
            hovertemplate="%{y}: %{x:.0%}<extra></extra>",
        )
    return figure.update_layout(
        xaxis={"range": [0, 1.04], "tickformat": ".0%"},
        yaxis={"type": "category", "categoryarray": [theme.plain(name) for name in reversed(names)]},
        barmode="overlay",
        bargap=0.35,
        legend=theme.LEGEND_BELOW,
    )


def search_figure(run: Discovery) -> go.Figure:
    """A dot for each configuration at each of a few thresholds, as in the viral paper's Figure 2b."""
    search = run.search
    figure = theme.new_figure(
        "Every model tried, in pooled cross-validation",
        run.cohort,
        x="Specificity",
        y="Sensitivity",
        height=480,
    )
    families, thresholds = np.array(search.families), search.sensitivities.shape[1]
    labels = np.array(
        [f"{setting}<br>AUROC {auc:.3f}" for setting, auc in zip(search.settings, search.aucs, strict=True)]
    )
    groups = [(FAMILY_WORDS[family], np.flatnonzero(families == family)) for family in run.recipe.models]
    styles = [{"color": colour, "size": 6, "opacity": 0.4} for colour in theme.PALETTE[: len(groups)]]
    chosen = {"color": theme.VERMILION, "size": 13, "symbol": "star"}
    for (name, members), style in zip(
        [*groups, ("Chosen", np.array([search.best]))], [*styles, chosen], strict=True
    ):
        # Many configurations classify alike; one dot stands for them.
        points = np.c_[search.specificities[members].ravel(), search.sensitivities[members].ravel()]
        points, first = np.unique(points, axis=0, return_index=True)
        figure.add_scatter(
            x=points[:, 0],
            y=points[:, 1],
            text=labels[members][first // thresholds],
            name=name,
            mode="markers",
            marker=style,
            hovertemplate="%{text}<br>Sensitivity %{y:.0%}, specificity %{x:.0%}",
        )
    return figure.update_layout(xaxis_tickformat=".0%", yaxis_tickformat=".0%", legend=theme.LEGEND_BELOW)


def size_figure(curve: SizeCurve) -> go.Figure:
    figure = theme.new_figure("AUROC by panel size", curve.cohort, x="Markers in the panel", y="AUROC")
    areas = np.array([[area.auc, *area.ci] for area in curve.held_out])
    figure.add_hline(0.5, line=theme.GUIDE)
    figure.add_scatter(
        x=curve.sizes,
        y=areas[:, 0],
        error_y={"array": areas[:, 2] - areas[:, 0], "arrayminus": areas[:, 0] - areas[:, 1], "width": 0},
        name="Held-out, with 95% interval",
        line={"color": theme.SIGNATURE, "width": 3},
    )
    figure.add_scatter(
        x=curve.sizes,
        y=curve.apparent,
        name="Apparent (optimistic)",
        line={"color": theme.ORANGE, "dash": "dash"},
    )
    figure.update_traces(mode="lines+markers", hovertemplate="%{x} markers: %{y:.3f}")
    return figure.update_layout(xaxis_tickvals=curve.sizes, legend=theme.LEGEND_BELOW)
