import streamlit as st

from markerscope.dashboard.views.map import drawing, placing, request, selection
from markerscope.dashboard.widgets.layout import answer, explained, need_cohort, open_page

workspace = open_page("Do patients group by outcome, or by site?")
cohort = need_cohort(workspace)
headline = st.container()

if made := request.current_map(workspace, cohort):
    with headline:
        answer(made.grouping.sentence, made.tone)
    # The map is drawn last, because it shows what the sections under it choose.
    picture = st.container()
    with explained():
        selection.show(workspace, cohort, made)
    placed = placing.show(workspace, made)
    with picture:
        drawing.show(workspace, made, placed)
    request.how_to_repeat(workspace, cohort, made)
