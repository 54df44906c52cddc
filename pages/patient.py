import streamlit as st

from markerscope.core.evaluation.patient import Assessment
from markerscope.dashboard.views import patient
from markerscope.dashboard.widgets.layout import open_page
from markerscope.dashboard.widgets.signatures import IN_USE, pick_signature

workspace = open_page("What is this patient's risk?")
headline = st.container()
signature = pick_signature(workspace, IN_USE, own=True)
if signature is None:
    st.stop()
entry, result = st.columns([2, 3], gap="large")
with entry:
    scoring = patient.scoring(workspace, signature, questions=result, headline=headline)
    if scoring is None:
        st.stop()
    row = patient.pick_row(scoring)
    assessment = Assessment(scoring, patient.pick_prevalence(signature))
with headline:
    patient.headline(assessment, row)
with result:
    patient.explanation(assessment, row)
patient.everyone(assessment)
