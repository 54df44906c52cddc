import streamlit as st

from markerscope.dashboard.views.cohort import describe, findings, history, roles, shape
from markerscope.dashboard.widgets.layout import explained, need_cohort, open_page

workspace = open_page("Who is in this cohort, and what should worry me?")
cohort = need_cohort(workspace)
with st.container():
    findings.show(workspace, cohort)
    history.show(workspace, cohort)

sections = {
    "Patients": describe.baseline,
    "Missing values": describe.missing,
    "Sample size": describe.sample_size,
    "Roles": roles.show,
    "Shape": shape.show,
    "Import log": describe.import_log,
    "Table": describe.data,
}
first = "Patients" if workspace.originals[cohort.name].roles.outcome else "Roles"
tabs = st.tabs(list(sections), default=first, key="cohort-tab", on_change="rerun")
for tab, section in zip(tabs, sections.values(), strict=True):
    if tab.open:
        with tab, explained():
            section(workspace, cohort)
