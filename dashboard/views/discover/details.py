"""A discovery from other sides: by study, by way of splitting, by model and by panel size."""

import pandas as pd
import streamlit as st

import markerscope.core as ms
from markerscope.core.discovery.describe import SCHEME_WORDS
from markerscope.core.discovery.result import Discovery
from markerscope.core.discovery.results.search import FAMILY_WORDS
from markerscope.core.figures.discovery import search_figure, size_figure
from markerscope.core.figures.roc import roc_figure
from markerscope.dashboard.reproduce import of_result
from markerscope.dashboard.views.discover import history, signature
from markerscope.dashboard.widgets.charts import chart
from markerscope.dashboard.widgets.layout import explained, lazy_tabs
from markerscope.dashboard.widgets.reproduce import reproduce
from markerscope.dashboard.widgets.run import analysis, current_run
from markerscope.dashboard.widgets.tables import table
from markerscope.dashboard.widgets.text import md
from markerscope.dashboard.workspace import Workspace


def tabs(workspace: Workspace, run: Discovery) -> None:
    sections = {
        "The signature": lambda: signature.show(run),
        "Panel size": lambda: _sizes(workspace, run),
        "Model search": lambda: _search(run),
        **({"Ways to hold out": lambda: _schemes(workspace, run)} if run.cohort.roles.study else {}),
        "History": lambda: history.show(workspace, run),
        "Reproduce": lambda: reproduce(of_result(run), "discover"),
    }
    lazy_tabs(sections, "discover-tab")


def _schemes(workspace: Workspace, run: Discovery) -> None:
    st.write(
        "Random folds can look better by learning which study a patient is from. Holding out "
        "whole studies shows what a new hospital would see."
    )
    runs = {}
    for scheme, words in SCHEME_WORDS.items():
        with explained():
            other = run if scheme == run.scheme else current_run(workspace, run.recipe.but(cv=scheme))
            if other is None:
                return
            runs[words] = other
    chart(
        roc_figure(
            [other.held_out.but(name=words) for words, other in runs.items()],
            title="Three ways to hold patients out",
        ),
        "discover-schemes",
    )
    rows = [
        {
            "Held out": words,
            "AUROC": str(other.auroc),
            "Model": other.model,
            "Markers": ", ".join(other.signature.markers),
        }
        | ({"As the paper reports it": round(other.protocol.auc, 3)} if other.protocol else {})
        for words, other in runs.items()
    ]
    table(pd.DataFrame(rows), "schemes")


def _search(run: Discovery) -> None:
    tried = run.search
    st.write(
        f"Of {len(tried.aucs):,} tried, the choice was: {md(run.model)}. Each model is a dot at each of four "
        "cut-offs. These figures chose the model, so they are optimistic."
    )
    chart(search_figure(run), "discover-search")
    frame = pd.DataFrame(
        {
            "Model": [FAMILY_WORDS[family] for family in tried.families],
            "Settings": tried.settings,
            "Pooled AUROC": tried.aucs.round(4),
        }
    )
    table(
        frame.sort_values("Pooled AUROC", ascending=False, kind="stable"),
        "search",
        height=min(300, 38 + 35 * len(frame)),
    )


def _sizes(workspace: Workspace, run: Discovery) -> None:
    key = ("sizes", run.cohort.hash, run.recipe.to_json())
    if curve := analysis(
        workspace, key, "Trying other panel sizes", lambda **how: ms.size_curve(run.cohort, run.recipe, **how)
    ):
        st.write(curve.sentence)
        chart(size_figure(curve), "discover-sizes")
        table(curve.table().round(3), "sizes")
