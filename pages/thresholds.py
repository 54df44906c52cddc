from functools import partial

import streamlit as st

from markerscope.core.evaluation.bands import bands
from markerscope.core.evaluation.optimism import outlook
from markerscope.dashboard.views.thresholds import results
from markerscope.dashboard.views.thresholds.tuning import controls, set_by_hand
from markerscope.dashboard.widgets.cutoffs import cutoff_handles
from markerscope.dashboard.widgets.layout import answer, open_page
from markerscope.dashboard.widgets.score_picker import choose

workspace = open_page("Where do rule-out and rule-in go?")
if choice := choose(workspace, "thresholds"):
    scores = choice.scores
    tuning = controls(workspace, choice)
    result = bands(scores, tuning.cutoffs, prevalence=tuning.prevalence)
    corrected = results.correction(workspace, scores, tuning)
    sentence, doubtful = outlook(result, corrected)
    answer(sentence, "caution" if doubtful else "neutral")
    cutoff_handles(
        workspace,
        result,
        own_prevalence=tuning.prevalence is not None,
        locked=tuning.locked,
        on_release=partial(set_by_hand, workspace, scores),
    )
    names = ["Will they hold in new patients?", "Patients missed", "Figure and table to share"]
    holding, missed, sharing = st.tabs(names, key="thresholds-tab", on_change="rerun")
    if holding.open:
        with holding:
            results.holding(result, tuning, corrected)
    if missed.open:
        with missed:
            results.missed(result)
    if sharing.open:
        with sharing:
            results.for_sharing(result, tuning)
    if choice.signature:
        results.keep(workspace, choice.signature, tuning.cutoffs, scores.cohort.name)
