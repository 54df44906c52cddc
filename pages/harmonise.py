import streamlit as st

from markerscope.core.explore.preview import harmonise
from markerscope.dashboard import navigation
from markerscope.dashboard.views.harmonise import choices, pictures
from markerscope.dashboard.widgets.background import background
from markerscope.dashboard.widgets.layout import answer, need_cohort, open_page

workspace = open_page("Are the studies comparable?")
cohort = need_cohort(workspace)
if not cohort.markers:
    answer("This cohort has no markers to normalise or harmonise.", "caution")
    navigation.link("cohort", "Choose the markers")
    st.stop()

headline = st.container()
explanation = choices.show(workspace, cohort)
recipe = workspace.recipe
key = (cohort.hash, recipe.normalise, recipe.harmonise)
result = background(
    workspace,
    ("harmonise", *key),
    "Harmonising",
    lambda progress: harmonise(cohort, recipe, progress=progress),
)
if result:
    with headline:
        answer(result.summary)
    with explanation:
        choices.explain(result, recipe)
    pictures.show(workspace, result, key)
