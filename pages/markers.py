from markerscope.core.explore.markers import differing, summarise
from markerscope.dashboard.views.markers import details, overview
from markerscope.dashboard.widgets.layout import answer, need_cohort, open_page

workspace = open_page("Which markers differ?")
cohort = need_cohort(workspace, outcome=True)

if result := overview.compared(workspace, cohort):
    prepared, markers = result
    answer(summarise(markers, cohort), "neutral" if differing(markers).empty else "good")
    chosen = overview.show(cohort, markers)
    details.show(workspace, prepared, markers, chosen)
