from markerscope.dashboard.views.stability import chance, selection, splits
from markerscope.dashboard.widgets.layout import lazy_tabs, need_cohort, open_page

workspace = open_page("Would other patients agree?")
cohort = need_cohort(workspace, outcome=True)
sections = {
    "Are the markers stable?": lambda: selection.show(workspace, cohort),
    "Does a panel hold across splits?": lambda: splits.show(workspace, cohort),
    "Could chance do this?": lambda: chance.show(workspace),
}
lazy_tabs(sections, "stability-tab")
