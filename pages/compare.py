import streamlit as st

from markerscope.core.evaluation.verdict import judge
from markerscope.dashboard.views.compare import curves, questions, settings
from markerscope.dashboard.widgets.layout import answer, explained, open_page
from markerscope.dashboard.widgets.score_picker import choose

workspace = open_page("Does it beat the usual score?")
if choice := choose(workspace, "compare"):
    choice = settings.outcome(workspace, choice)
    settings.comparators(workspace, choice)
    judgement = workspace.memo(("judgement", choice.scores.key), lambda: judge(choice.scores))
    answer(judgement.sentence, judgement.tone)
    sections = {
        "Head to head": lambda: curves.show(judgement, choice),
        "Does it add?": lambda: questions.added(workspace, judgement),
        "Is it independent?": lambda: questions.independent(workspace, choice.scores),
        "Are its risks right?": lambda: questions.calibrated(workspace, choice.scores),
        "By severity": lambda: questions.graded(workspace, choice.scores),
        "By subgroup": lambda: questions.grouped(workspace, choice.scores),
    }
    tabs = st.tabs(list(sections), key="compare-tab", on_change="rerun")
    for tab, show in zip(tabs, sections.values(), strict=True):
        if tab.open:
            with tab, explained():
                show()
