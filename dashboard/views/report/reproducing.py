"""Any of the analyses behind a report, as a recipe to run again."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from markerscope.core.discovery.result import Discovery
from markerscope.core.evaluation.cutoffs import Targets
from markerscope.core.scoring import Scoring
from markerscope.dashboard.reproduce import Reproduction, of_comparison, of_cutoffs, of_result
from markerscope.dashboard.views.report.contents import Held
from markerscope.dashboard.widgets.reproduce import reproduce
from markerscope.dashboard.workspace import Workspace


def show(workspace: Workspace, held: Held) -> None:
    subject, recipe = held.subject, workspace.recipe
    locked = subject.signature.cutoffs if isinstance(subject, Scoring) else None
    setting = held.setting.rule or held.cutoffs or locked or Targets()
    scripts: dict[str, Callable[[], Reproduction]] = {
        **({"Discovery": partial(of_result, subject)} if isinstance(subject, Discovery) else {}),
        "Comparison, added value and calibration": partial(of_comparison, subject, recipe),
        "Cut-offs": partial(of_cutoffs, subject, recipe, setting, held.setting.prevalence),
        **{held.names[key]: partial(of_result, analysis) for key, analysis in held.analyses.items()},
    }
    name = st.selectbox("Get the same numbers for", list(scripts), key="reproduce-which", width=520)
    reproduce(scripts[name](), "reproduce")
