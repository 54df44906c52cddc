"""ROC curves."""

from collections.abc import Sequence

import plotly.graph_objects as go

from markerscope.core.evaluation.roc import auroc, roc_curve
from markerscope.core.figures import theme
from markerscope.core.scores import BASIS_WORDS, Scores


def roc_figure(curves: Sequence[Scores], *, title: str = "ROC curve") -> go.Figure:
    """Overlaid curves. The first is the subject, and the subtitle gives its basis."""
    figure = theme.new_figure(
        title, curves[0], x="False alarms (1 − specificity)", y="Events found (sensitivity)", height=460
    )
    figure.add_shape(type="line", x0=0, y0=0, x1=1, y1=1, line=theme.GUIDE)
    for index, scores in enumerate(curves):
        false, true = roc_curve(scores)
        basis = "" if scores.basis in ("column", curves[0].basis) else f", {BASIS_WORDS[scores.basis]}"
        figure.add_scatter(
            x=false,
            y=true,
            mode="lines",
            name=theme.plain(f"{scores.name}{basis}: {auroc(scores).auc:.3f}"),
            line={
                "color": theme.PALETTE[index % len(theme.PALETTE)],
                "width": 2 if index else 3,
                "dash": "dash" if scores.basis == "apparent" else "solid",
            },
            hovertemplate="Sensitivity %{y:.0%}<br>False alarms %{x:.0%}",
        )
    axis = {"range": [-0.01, 1.01], "tickformat": ".0%", "constrain": "domain"}
    legend = {"x": 0.98, "xanchor": "right", "y": 0.03, "yanchor": "bottom", "title": {"text": "AUROC"}}
    return figure.update_layout(xaxis=axis, yaxis=axis, legend=legend, showlegend=True)
