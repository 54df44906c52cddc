"""A signature across validation studies."""

import numpy as np
import plotly.graph_objects as go

from markerscope.core.evaluation.validation import Validation
from markerscope.core.figures import theme
from markerscope.core.figures.forest import ForestRow, forest_figure
from markerscope.core.figures.roc import roc_figure

_MOST_NAMED = 6


def validation_forest(validation: Validation) -> go.Figure:
    """Each study's AUROC and their summary, below the figure from training."""
    origin, unknown = validation.signature.origin, (np.nan, np.nan)
    rows = []
    if origin.auc is not None:
        rows.append(
            ForestRow(f"Training, {origin.basis}", origin.auc, origin.ci or unknown, colour=theme.GREY)
        )
    for part in (part for part in validation.parts if part.scores.n):
        label = part.name if part.external else f"{part.name} (apparent)"
        area, ci = (part.auroc.auc, part.auroc.ci) if part.auroc else (np.nan, unknown)
        colour = theme.SIGNATURE if part.external else theme.GREY
        rows.append(ForestRow(label, area, ci, f"n = {part.scores.n:,}", colour=colour))
    if summary := validation.summary:
        note = f"I² {summary.logit.i2:.0%}"
        rows.append(ForestRow("Random effects", summary.auc, summary.ci, note, summary=True))
    lowest = np.nanmin([0.45, *(end for row in rows for end in (row.estimate, row.ci[0]))])
    return forest_figure(
        rows,
        title="AUROC in each study",
        about=validation.together or validation.parts[0].scores.but(name=validation.signature.name),
        x="AUROC, with 95% interval",
        reference=0.5,
        limits=(lowest - 0.02, 1.01),
    )


def validation_roc(validation: Validation) -> go.Figure | None:
    """The curve of all new patients together, over each study's. None without both outcomes."""
    if validation.together is None:
        return None
    parts = [part.scores for part in validation.parts if part.external and part.auroc]
    if len(parts) == 1 and parts[0].n == validation.together.n:
        return roc_figure(parts)
    figure = roc_figure([validation.together.but(name="All together"), *parts], title="ROC curves")
    if len(parts) > _MOST_NAMED:
        for trace in figure.data[1:]:
            trace.update(line={"color": theme.tint(theme.GREY, 0.5), "width": 1}, showlegend=False)
    figure.data[0].zorder = 1
    return figure
