"""Every run on this cohort, so that the number tried stays in view."""

import pandas as pd
import streamlit as st

from markerscope.core.cohort.cohort import Cohort
from markerscope.core.discovery import describe
from markerscope.core.discovery.result import Discovery
from markerscope.core.evaluation.roc import auroc
from markerscope.core.figures.forest import ForestRow, forest_figure
from markerscope.dashboard.widgets.charts import chart
from markerscope.dashboard.widgets.tables import table
from markerscope.dashboard.workspace import Workspace


def runs_on(workspace: Workspace, cohort: Cohort) -> list[Discovery]:
    """Runs before the cohort was reshaped count too."""
    return [run for run in workspace.runs if run.cohort.name == cohort.name or run.cohort.hash == cohort.hash]


def show(workspace: Workspace, current: Discovery) -> None:
    runs = dict(enumerate(runs_on(workspace, current.cohort), 1))
    st.write(
        f"You have tried {len(runs)} runs on this cohort. Picking the best of them makes its AUROC "
        "optimistic, so report the number tried and test the winner in another cohort."
        if len(runs) > 1
        else "This is the first run on this cohort. Later ones will be listed here."
    )
    rows = [
        ForestRow(
            f"Run {number}",
            run.auroc.auc,
            run.auroc.ci,
            "hand-picked" * run.hand_picked,
            run is current,
        )
        for number, run in runs.items()
    ]
    chart(
        forest_figure(
            rows, title="Held-out AUROC of each run", about=current.cohort, x="AUROC", reference=0.5
        ),
        "run-history",
    )
    frame = pd.DataFrame(
        {
            "Run": number,
            "Recipe": describe.label(run.recipe),
            "Held-out AUROC": str(run.auroc),
            "Apparent": round(auroc(run.apparent).auc, 3),
            "Patients": run.held_out.n,
            "Outcome": run.cohort.outcome_names[1],
            "Markers": ", ".join(run.signature.markers),
        }
        for number, run in runs.items()
    )
    table(frame, "runs")
    others = {
        number: run
        for number, run in runs.items()
        if run is not current and run.cohort.hash == current.cohort.hash
    }
    if others:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            number = st.selectbox("Go back to", list(others), format_func="Run {}".format, width=160)
            if st.button("Use this run"):
                workspace.recipe = others[number].recipe
                st.rerun()
