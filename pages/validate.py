import streamlit as st

from markerscope.dashboard.views.validate import assay, cohorts, results
from markerscope.dashboard.widgets.layout import explained, open_page
from markerscope.dashboard.widgets.signatures import pick_signature

workspace = open_page("Does it hold in other cohorts?")
headline = st.container()
signature = pick_signature(workspace, "signature", own=True)
if signature is None:
    st.stop()
offered = cohorts.offered(workspace, signature)
validation = results.validated(workspace, signature, cohorts.pick(workspace, signature, offered), headline)

sections = {
    "Studies": results.studies,
    "Comparators": results.comparators,
    "Locked cut-offs": results.cutoffs,
}
*tabs, other_assay = st.tabs([*sections, "Another assay"], key="validate-tab", on_change="rerun")
for tab, show in zip(tabs, sections.values(), strict=True):
    if tab.open and validation:
        with tab, explained():
            show(validation)
if other_assay.open:
    with other_assay, explained():
        assay.show(workspace, signature, offered)
