"""The headline figures and the signature itself."""

import streamlit as st

from markerscope.core.discovery.describe import SCHEME_WORDS
from markerscope.core.discovery.result import Discovery
from markerscope.core.evaluation.roc import auroc
from markerscope.core.evaluation.subgroups import subgroups
from markerscope.core.figures.discovery import frequency_figure
from markerscope.core.figures.forest import ForestRow, forest_figure
from markerscope.core.figures.roc import roc_figure
from markerscope.dashboard import navigation
from markerscope.dashboard.views.discover.history import runs_on
from markerscope.dashboard.widgets.charts import chart
from markerscope.dashboard.widgets.layout import answer
from markerscope.dashboard.widgets.tables import table
from markerscope.dashboard.widgets.text import md
from markerscope.dashboard.workspace import Workspace

_AUROC = (
    "The chance that a patient with the event scores higher than one without: 0.5 is a coin toss, 1 is "
    "perfect. Here, each patient is scored by a model that was built without them."
)


def headline(workspace: Workspace, run: Discovery) -> None:
    answer(run.sentence, "good" if run.auroc.beats_chance and not run.hand_picked else "caution")
    tried = len(runs_on(workspace, run.cohort))
    with st.container(horizontal=True):
        st.metric(
            "Hand-picked AUROC (optimistic)" if run.hand_picked else "Held-out AUROC",
            f"{run.auroc.auc:.3f}",
            help=_AUROC,
        )
        if run.protocol:
            st.metric(
                "As the paper reports it (optimistic)",
                f"{run.protocol.auc:.3f}",
                help=f"{run.protocol.name}.",
            )
        st.metric(
            "Apparent AUROC (optimistic)",
            f"{auroc(run.apparent).auc:.3f}",
            help="The signature on the patients it was built from.",
        )
        st.metric(
            "Runs tried",
            tried,
            help="On this cohort. The best of many runs is optimistic too: say how many you tried.",
        )
    st.caption(md(" ".join([f"{SCHEME_WORDS[run.scheme]}.", *run.caveats, run.gap])))


def show(run: Discovery) -> None:
    left, right = st.columns(2)
    with left:
        apparent = run.apparent.but(name="Same patients")
        chart(
            roc_figure([run.held_out, apparent], title="On new patients, and on those it was built from"),
            "discover-roc",
        )
    with right:
        chart(frequency_figure(run), "discover-markers")
    if column := run.cohort.roles.study:
        _by_study(run, column)
    formats = {
        "Odds ratio per SD": st.column_config.NumberColumn(
            format="%.2f",
            help="How the odds of the event change when the marker rises by one standard deviation.",
        ),
        "Chosen in folds": st.column_config.ProgressColumn(format="percent", min_value=0, max_value=1),
    }
    table(run.table().round({"Chosen in folds": 2}), "signature-markers", column_config=formats)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.download_button(
            "Download the signature",
            run.signature.to_json,
            "signature.json",
            "application/json",
            on_click="ignore",
            icon=":material/download:",
        )
        navigation.link("compare", "Compare it with the usual score")
        navigation.link("validate", "Lock it and test it in other cohorts")


def _by_study(run: Discovery, column: str) -> None:
    """Each study's AUROC beside the pooled one, which can owe something to differences between studies."""
    found = subgroups(run.held_out, column)
    rows = [
        ForestRow(name, area.auc, area.ci, f"{area.events} of {area.n}") for name, area in found.areas.items()
    ]
    rows.append(
        ForestRow(
            "All, pooled", run.auroc.auc, run.auroc.ci, f"{run.auroc.events} of {run.auroc.n}", summary=True
        )
    )
    chart(
        forest_figure(
            rows, title="Study by study", about=run.held_out, x="AUROC", reference=0.5, limits=(0, 1)
        ),
        "discover-studies",
    )
    if lacking := len(found.groups) - len(found.areas):
        st.caption(
            f"{lacking} of {len(found.groups)} studies have one outcome only. They count in the pooled "
            "figure, and have none of their own."
        )
