"""Odds ratios, subgroups and grades of severity."""

import numpy as np
import plotly.graph_objects as go

from markerscope.core.evaluation.adjustment import Adjustment
from markerscope.core.evaluation.roc import auroc
from markerscope.core.evaluation.severity import Severity
from markerscope.core.evaluation.subgroups import Subgroups
from markerscope.core.figures import theme
from markerscope.core.figures.forest import ForestRow, forest_figure
from markerscope.core.figures.roc import roc_figure

_MOST_POINTS = 2000


def odds_figure(result: Adjustment) -> go.Figure:
    colours = [theme.SKY, theme.SIGNATURE, *[theme.GREY] * (len(result.ratios) - 1)]
    rows = [
        ForestRow(one.label, one.estimate.value, (one.estimate.low, one.estimate.high), colour=colour)
        for one, colour in zip((result.unadjusted, *result.ratios), colours, strict=True)
    ]
    title = "Odds ratios, by Firth's method" if result.separated else "Odds ratios"
    return forest_figure(rows, title=title, about=result.scores, x="Odds ratio", reference=1, log=True)


def subgroups_figure(result: Subgroups) -> go.Figure:
    rows = []
    for name, group in result.groups.items():
        area, note = result.areas.get(name), f"{group.events:,} events in {group.n:,}"
        rows.append(
            ForestRow(name, area.auc if area else np.nan, area.ci if area else (np.nan, np.nan), note)
        )
    overall = auroc(result.scores)
    note = f"{overall.events:,} events in {overall.n:,}"
    rows.append(ForestRow("All patients", overall.auc, overall.ci, note, summary=True))
    return forest_figure(
        rows, title=f"AUROC by {result.column}", about=result.scores, x="AUROC", reference=0.5
    )


def pairs_figure(result: Severity, grade: str | None = None) -> go.Figure:
    """A ROC curve for each pair of grades, or for the pairs that include `grade`."""
    title = "Each pair of grades"
    pairs = [pair for names, pair in result.pairs.items() if grade is None or grade in names]
    heading = theme.new_figure(title, result.scores).layout.title
    return roc_figure(pairs).update_traces(line_width=2).update_layout(title=heading)


def severity_figure(result: Severity) -> go.Figure:
    scores = result.scores
    figure = theme.new_figure(f"Score by {result.column}", scores, x=result.column, y=scores.name, height=460)
    crowded = scores.n > _MOST_POINTS
    for name, rows in result.grades.items():
        values = scores.values[rows]
        figure.add_box(
            y=np.quantile(values, np.linspace(0, 1, 401)) if crowded else values,
            name=f"{theme.plain(name)}<br>n = {rows.sum():,}",
            boxpoints=False if crowded else "all",
            pointpos=0,
            jitter=0.5,
            marker={"color": theme.SIGNATURE, "size": 4, "opacity": 0.55},
            fillcolor=theme.tint(theme.SIGNATURE, 0.12),
            line={"width": 1.5},
            hoverinfo="y",
        )
    return figure.update_layout(showlegend=False, yaxis={"tickformat": ".0%" if scores.is_risk else None})
