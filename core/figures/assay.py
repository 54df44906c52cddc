"""Agreement between two assays."""

import plotly.graph_objects as go

from markerscope.core.evaluation.assay import Transfer
from markerscope.core.figures import theme


def correlation_figure(transfer: Transfer) -> go.Figure:
    """Each sample's score on both assays, around the line of equality."""
    unit, r = transfer.unit, transfer.agreement.r.value
    figure = theme.new_figure(
        f"Correlation: r = {r:.2f}",
        transfer.cohort,
        x=f"First assay ({unit})",
        y=f"New assay, mapped ({unit})",
    )
    low, high = transfer.first.min(), transfer.first.max()
    figure.add_shape(type="line", x0=low, y0=low, x1=high, y1=high, line=theme.GUIDE)
    return figure.add_scatter(x=transfer.first, y=transfer.second, **_points(transfer))


def bland_altman_figure(transfer: Transfer) -> go.Figure:
    """Each sample's difference against its mean, with the bias and the 95% limits of agreement."""
    unit, agreement = transfer.unit, transfer.agreement
    figure = theme.new_figure(
        "Bland-Altman plot", transfer.cohort, x=f"Mean of the two ({unit})", y=f"New minus first ({unit})"
    )
    levels = zip(("Bias", "Lower limit", "Upper limit"), (agreement.bias, *agreement.limits), strict=True)
    for name, level in levels:
        label = {"text": f"{name} {level:+z.2f}", "textposition": "end", "font": {"color": theme.GREY}}
        figure.add_shape(
            type="line", x0=0, x1=1, xref="paper", y0=level, y1=level, line=theme.GUIDE, label=label
        )
    means, differences = (transfer.first + transfer.second) / 2, transfer.second - transfer.first
    reach = 1.2 * max(abs(differences).max(), *map(abs, agreement.limits)) or 1
    return figure.add_scatter(x=means, y=differences, **_points(transfer)).update_yaxes(range=[-reach, reach])


def _points(transfer: Transfer) -> dict[str, object]:
    return {
        "name": "Samples",
        "mode": "markers",
        "marker": {"color": theme.SIGNATURE, "size": 7, "opacity": 0.75},
        "text": [theme.plain(name) for name in transfer.ids],
        "hovertemplate": "%{text}: %{x:.2f}, %{y:.2f}<extra></extra>",
        "showlegend": False,
    }
