from functools import partial

import streamlit as st

from markerscope.dashboard.views.validate import assay, cohorts, results
from markerscope.dashboard.widgets.layout import lazy_tabs, open_page
from markerscope.dashboard.widgets.signatures import IN_USE, pick_signature

workspace = open_page("Does it hold in other cohorts?")
headline = st.container()
signature = pick_signature(workspace, IN_USE, own=True)
if signature is None:
    st.stop()
offered = cohorts.offered(workspace, signature)
validation = results.validated(workspace, signature, cohorts.pick(workspace, signature, offered), headline)

sections = results.sections(validation) if validation else {"Studies": results.nothing_yet}
lazy_tabs(sections | {"Another assay": partial(assay.show, workspace, signature, offered)}, "validate-tab")
