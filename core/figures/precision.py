"""Precision-recall curves."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from markerscope.core.evaluation.precision import average_precision, precision_recall
from markerscope.core.figures import theme
from markerscope.core.scores import Scores

_MOST_POINTS = 1000


def precision_figure(curves: Sequence[Scores], *, title: str = "Precision and recall") -> go.Figure:
    """Overlaid curves on the same patients. The first is the subject; the guide is chance."""
    first = curves[0]
    figure = theme.new_figure(
        title, first, x="Events found (recall)", y="Flagged who had the event (precision)", height=460
    )
    figure.add_hline(first.events / first.n, line=theme.GUIDE)
    for index, scores in enumerate(curves):
        recall, precision = precision_recall(scores)
        shown = np.unique(np.linspace(0, len(recall) - 1, _MOST_POINTS).astype(int))
        figure.add_scatter(
            x=np.r_[0, recall[shown]],
            y=np.r_[precision[0], precision[shown]],
            mode="lines",
            name=theme.plain(f"{scores.name}: {average_precision(scores):.3f}"),
            line={
                "color": theme.PALETTE[index % len(theme.PALETTE)],
                "width": 2 if index else 3,
                "shape": "vh",
            },
            hovertemplate="Recall %{x:.0%}<br>Precision %{y:.0%}",
        )
    axis = {"range": [-0.01, 1.01], "tickformat": ".0%"}
    common = first.events / first.n > 0.2
    corner = {"x": 0.02, "y": 0.03} if common else {"x": 0.98, "xanchor": "right", "y": 0.98}
    legend = corner | {"yanchor": "bottom" if common else "top", "title": {"text": "Average precision"}}
    return figure.update_layout(xaxis=axis, yaxis=axis, legend=legend, showlegend=True)
