"""Which cohort: a sample, a public one, or my files?"""

from markerscope.dashboard.settings import settings
from markerscope.dashboard.views.start import open_cohorts, own, ready_made
from markerscope.dashboard.widgets import charts
from markerscope.dashboard.widgets.layout import answer, open_page

workspace = open_page("Which cohort do you want to study?")
answer(
    "Open a cohort to find a small set of markers that predicts its outcome, and to see whether they beat "
    "the score that you use today."
)
if not settings().demo:
    own.files(workspace)
ready_made.samples(workspace)
if not settings().demo:
    ready_made.public(workspace)
    own.geo_series(workspace)
open_cohorts.show(workspace)
charts.preload()
