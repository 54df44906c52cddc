import streamlit as st

from markerscope.dashboard.views.discover import details, recipe, signature
from markerscope.dashboard.widgets.layout import need_cohort, open_page
from markerscope.dashboard.widgets.run import current_run

workspace = open_page("Which few markers predict it?")
cohort = need_cohort(workspace, outcome=True)
lead = st.container()
recipe.choose(workspace, cohort)
with lead:
    run = current_run(workspace)
    if run:
        signature.headline(workspace, run)
if run:
    details.tabs(workspace, run)
