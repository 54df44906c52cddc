"""Enriched gene sets, and the genes behind them."""

import textwrap
from collections import Counter

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from markerscope.core.cohort.cohort import Cohort
from markerscope.core.errors import listed
from markerscope.core.explore.enrichment import Enrichment
from markerscope.core.explore.markers import FALSE_DISCOVERY_RATE
from markerscope.core.figures import theme

_MOST_GENES = 40


def enrichment_figure(result: Enrichment, *, about: Cohort | None = None, most: int = 12) -> go.Figure:
    """The leading sets by p-value. `about` is the cohort that the genes came from, if any."""
    terms = result.distinct.head(most)
    figure = _rows_figure(f"Leading sets in {result.sets.name}", about, terms, "Evidence (−log10 p)")
    enriched = terms["q"] < FALSE_DISCOVERY_RATE
    kinds = (
        (f"Enriched (q < {FALSE_DISCOVERY_RATE})", enriched, theme.BLUE),
        ("Could be chance", ~enriched, theme.GREY),
    )
    for name, rows, colour in kinds:
        part = terms[rows]
        figure.add_bar(
            x=-np.log10(part["p"].clip(lower=1e-300)),
            y=np.flatnonzero(rows),
            orientation="h",
            width=0.6,
            name=name,
            marker={"color": colour},
            text=[f"{row.overlap} of {row.size}" for row in part.itertuples()],
            textposition="outside",
            cliponaxis=False,
            hovertext=[
                f"{theme.plain(row.name)}<br>{theme.plain(listed(row.genes, 10))}<br>"
                f"p = {row.p:.2g}, q = {row.q:.2g}"
                for row in part.itertuples()
            ],
            hoverinfo="text",
        )
    legend = {"orientation": "h", "x": 1, "xanchor": "right", "y": 1, "yanchor": "bottom"}
    return figure.update_layout(barmode="overlay", showlegend=True, legend=legend, margin={"r": 50})


def membership_figure(result: Enrichment, *, about: Cohort | None = None, most: int = 12) -> go.Figure:
    """A dot for each gene in each leading set, so that sets which rest on the same genes show."""
    terms = result.distinct.head(most)
    counts = Counter(gene for genes in terms["genes"] for gene in genes)
    shown = [gene for gene, _ in counts.most_common(_MOST_GENES)]
    title = "The genes behind each set" + f" ({len(shown)} most shared)" * (len(counts) > len(shown))
    figure = _rows_figure(title, about, terms, "Gene")
    dots = [
        (shown.index(gene), row)
        for row, genes in enumerate(terms["genes"])
        for gene in genes
        if gene in shown
    ]
    x, y = np.array(dots).T
    colours = np.where(terms["q"].to_numpy()[y] < FALSE_DISCOVERY_RATE, theme.BLUE, theme.GREY)
    figure.add_scatter(x=x, y=y, mode="markers", marker={"size": 11, "color": colours}, hoverinfo="x+y")
    ticks = {"tickvals": list(range(len(shown))), "ticktext": [theme.plain(gene) for gene in shown]}
    return figure.update_layout(xaxis=ticks | {"showgrid": True}, yaxis={"showgrid": True})


def _rows_figure(title: str, about: Cohort | None, terms: pd.DataFrame, x: str) -> go.Figure:
    figure = theme.new_figure(title, about, x=x, height=150 + 34 * len(terms))
    labels = [
        "<br>".join(map(theme.plain, textwrap.wrap(name, 44, max_lines=2, placeholder=" …")))
        for name in terms["name"]
    ]
    rows = {"tickvals": list(range(len(terms))), "ticktext": labels, "range": [len(terms) - 0.5, -0.5]}
    return figure.update_layout(yaxis=rows | {"showgrid": False, "tickfont": {"size": 12}})
