"""What drives one patient's score."""

import numpy as np
import plotly.graph_objects as go

from markerscope.core.evaluation.patient import Assessment
from markerscope.core.figures import theme


def contribution_figure(assessment: Assessment, row: int) -> go.Figure:
    """A bar for each marker: to the right where it raises the score, to the left where it lowers it."""
    table = assessment.explanation(row)
    parts = table["Contribution"].fillna(0).to_numpy()
    kind, unit = ("score", "score") if assessment.risks is None else ("risk", "log odds")
    cohort = assessment.scoring.cohort
    figure = theme.new_figure(
        f"What raises and lowers the {kind}",
        cohort.but(simulated=cohort.simulated or assessment.signature.origin.simulated),
        x=f"← lowers    Contribution to the {unit}    raises →",
        height=150 + 34 * len(table),
    )
    figure.add_bar(
        x=parts,
        y=[theme.plain(name) for name in table["Marker"]],
        name="Contribution",
        orientation="h",
        marker_color=np.where(parts > 0, theme.EVENT, theme.NO_EVENT),
        texttemplate="%{x:+.2f}",
        textposition="outside",
        hoverinfo="skip",
    )
    reach = 1.3 * np.abs(parts).max() or 1
    figure.add_shape(type="line", x0=0, x1=0, y0=0, y1=1, yref="paper", line=theme.GUIDE)
    return figure.update_layout(
        xaxis={"range": [-reach, reach]}, yaxis={"autorange": "reversed", "type": "category"}, bargap=0.35
    )
