"""Decision curves."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from markerscope.core.arrays import Floats
from markerscope.core.evaluation.decision import net_benefit, treat_all
from markerscope.core.figures import theme
from markerscope.core.scores import Scores


def decision_figure(curves: Sequence[Scores], *, title: str = "Decision curves") -> go.Figure:
    """Risks on the same patients, against treating everyone and no one. The first is the subject."""
    first = curves[0]
    figure = theme.new_figure(
        title, first, x="Risk at which you would treat", y="Net events found in 100 patients", height=460
    )
    rate = first.events / first.n
    thresholds = np.linspace(0, min(0.9, 6 * rate), 91)
    lines: list[tuple[str, Floats, dict[str, object]]] = [
        (
            scores.name,
            net_benefit(scores, thresholds),
            {"color": theme.PALETTE[index % len(theme.PALETTE)], "width": 2 if index else 3},
        )
        for index, scores in enumerate(curves)
    ]
    lines.append(("Treat everyone", treat_all(first, thresholds), theme.GUIDE | {"dash": "dash"}))
    lines.append(("Treat no one", 0 * thresholds, theme.GUIDE))
    for name, benefit, line in lines:
        figure.add_scatter(
            x=thresholds,
            y=100 * benefit,
            mode="lines",
            name=theme.plain(name),
            line=line,
            hovertemplate="%{y:.1f}",
        )
    return figure.update_layout(
        xaxis={"tickformat": ".0%" if rate > 0.015 else ".1%"},
        yaxis={"range": [-15 * rate, 125 * rate]},
        legend={"x": 0.98, "xanchor": "right", "y": 1},
        hovermode="x unified",
    )
