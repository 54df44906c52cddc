"""The user's own files, or a GEO series."""

import functools

import streamlit as st

from markerscope.dashboard.views.start import summary
from markerscope.dashboard.widgets.upload import Reading, forget, uploaded
from markerscope.dashboard.workspace import Workspace
from markerscope.data_samples.cohorts import open_named
from markerscope.data_samples.geo import is_accession


def files(workspace: Workspace) -> None:
    st.header("Open your own files", anchor=False)
    label = "A table as you saved it, a matrix with its sample sheet, or several studies"
    if reading := uploaded("start-upload", label):
        summary.show(workspace, reading)


def geo_series(workspace: Workspace) -> None:
    with st.form("start-geo-form", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        accession = st.text_input(
            "Or any GEO series", placeholder="GSE157103", max_chars=20, width=300, key="start-accession"
        ).strip()
        submitted = st.form_submit_button("Fetch from GEO", icon=":material/download:")
    if submitted or not accession:
        forget("start-geo")
    if is_accession(accession):
        summary.show(workspace, Reading("start-geo", accession, functools.partial(open_named, accession)))
    elif accession:
        st.error("Type GSE and the series’ number, such as GSE157103.", icon=":material/error:")
