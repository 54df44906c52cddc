"""Predicted risks against observed rates."""

import numpy as np
import plotly.graph_objects as go

from markerscope.core.evaluation.calibration import Calibration
from markerscope.core.figures import theme


def calibration_figure(result: Calibration, *, title: str = "Calibration") -> go.Figure:
    figure = theme.new_figure(title, result.scores, x="Predicted risk", y="Had the event", height=460)
    predicted = np.array([risk for risk, _ in result.groups])
    observed, low, high = np.array([rate for _, rate in result.groups]).T
    risks, smooth = result.curve
    top = min(1.0, 1.05 * max(high.max(), float(np.quantile(risks, 0.995))))
    figure.add_scatter(
        x=[0, top], y=[0, top], mode="lines", name="Perfect", line=theme.GUIDE, hoverinfo="skip"
    )
    shown = np.unique(np.linspace(0, len(risks) - 1, 300).astype(int))
    figure.add_scatter(
        x=risks[shown],
        y=np.clip(smooth[shown], 0, 1),
        mode="lines",
        name="Smoothed",
        line={"color": theme.ORANGE, "width": 2},
        hoverinfo="skip",
    )
    figure.add_scatter(
        x=predicted,
        y=observed,
        mode="markers",
        name="Groups of patients",
        marker={"color": theme.SIGNATURE, "size": 9},
        error_y={
            "array": high - observed,
            "arrayminus": observed - low,
            "width": 0,
            "color": theme.SIGNATURE,
        },
        hovertemplate="Predicted %{x:.1%}<br>Observed %{y:.1%}<extra></extra>",
    )
    axis = {"range": [-0.01 * top, 1.01 * top], "tickformat": ".0%" if top > 0.08 else ".1%"}
    return figure.update_layout(xaxis=axis, yaxis=axis, legend={"x": 0.02, "y": 0.98})
