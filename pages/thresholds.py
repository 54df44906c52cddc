from functools import partial

from markerscope.core.evaluation.bands import bands
from markerscope.core.evaluation.optimism import outlook
from markerscope.dashboard.views.thresholds import results
from markerscope.dashboard.views.thresholds.tuning import controls, set_by_hand
from markerscope.dashboard.widgets.cutoffs import cutoff_handles
from markerscope.dashboard.widgets.layout import answer, lazy_tabs, open_page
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
    sections = {
        "Will they hold in new patients?": partial(results.holding, result, tuning, corrected),
        "Patients missed": partial(results.missed, result),
        "Figure and table to share": partial(results.for_sharing, result, tuning),
    }
    lazy_tabs(sections, "thresholds-tab")
    results.onward(workspace, choice, tuning)
