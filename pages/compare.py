from functools import partial

from markerscope.core.evaluation.verdict import judge
from markerscope.dashboard.views.compare import curves, questions, settings
from markerscope.dashboard.widgets.layout import answer, lazy_tabs, open_page
from markerscope.dashboard.widgets.score_picker import choose

workspace = open_page("Does it beat the usual score?")
if chosen := choose(workspace, "compare"):
    choice = settings.outcome(workspace, chosen)
    settings.comparators(workspace, choice)
    scores = choice.scores
    judgement = workspace.memo(("judgement", scores.key), lambda: judge(scores))
    answer(judgement.sentence, judgement.tone)
    sections = {
        "Head to head": partial(curves.show, judgement, choice),
        "Does it add?": partial(questions.added, workspace, judgement),
        "Is it independent?": partial(questions.independent, workspace, scores),
        "Are its risks right?": partial(questions.calibrated, workspace, scores),
        "By severity": partial(questions.graded, workspace, scores),
        "By subgroup": partial(questions.grouped, workspace, scores),
    }
    lazy_tabs(sections, "compare-tab")
