from markerscope.dashboard.views.discover import details, history, recipe, signature
from markerscope.dashboard.widgets.layout import answer, lazy_tabs, need_cohort, open_page
from markerscope.dashboard.widgets.run import current_run

workspace = open_page("Which few markers predict it?")
cohort = need_cohort(workspace, outcome=True)
recipe.choose(workspace, cohort)
if run := current_run(workspace):
    answer(run.sentence, "good" if run.auroc.beats_chance and not run.recipe.hand_picked else "caution")
    signature.headline(workspace, run)
    sections = {
        "The signature": lambda: signature.show(run),
        "Panel size": lambda: details.sizes(workspace, run),
        "Model search": lambda: details.search(run),
        **({"Ways to hold out": lambda: details.schemes(workspace, run)} if cohort.roles.study else {}),
        "History": lambda: history.show(workspace, run),
    }
    lazy_tabs(sections, "discover-tab")
