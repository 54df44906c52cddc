"""Which gene sets to test."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from markerscope.core.cohort.readers.files import Upload
from markerscope.core.genes.sets import GeneSets, gene_ontology, read_gmt
from markerscope.dashboard.settings import settings
from markerscope.dashboard.widgets.background import background
from markerscope.dashboard.widgets.text import md
from markerscope.dashboard.workspace import Workspace
from markerscope.data_samples import reactome

GO, REACTOME, FILE = "Gene Ontology", "Reactome", "My GMT file"
_JOB = ("reactome",)


def pick(workspace: Workspace, row: DeltaGenerator) -> GeneSets | None:
    """The chosen library, or None while progress or a question is showing. The choice goes in `row`."""
    demo = settings().demo
    choice = row.segmented_control(
        "Gene sets",
        [GO] + [REACTOME] * (not demo or reactome.local_copy().is_file()) + [FILE] * (not demo),
        default=GO,
        required=True,
        size="large",
        key="pathways-library",
        persist_state="session",
        help="The Gene Ontology's biological processes come with markerscope. Reactome's pathways are "
        "downloaded once, when you ask. The test runs here: your genes are never sent anywhere.",
    )
    if choice == GO:
        return gene_ontology()
    return _reactome(workspace) if choice == REACTOME else _uploaded(workspace)


def _reactome(workspace: Workspace) -> GeneSets | None:
    job = workspace.jobs.get(_JOB)
    if job and job.error:
        if st.button("Try again"):
            del workspace.jobs[_JOB]
    elif not (job or reactome.local_copy().is_file()):
        offer = st.empty()
        if not offer.button("Download from reactome.org", type="primary", icon=":material/download:"):
            return None
        offer.empty()
    return background(
        workspace, _JOB, "Opening Reactome", lambda progress: reactome.reactome(progress=progress)
    )


def _uploaded(workspace: Workspace) -> GeneSets | None:
    file = st.file_uploader(
        "A GMT file: plain, gzipped or zipped",
        key="pathways-gmt",
        help="One set a line: its name, a description and then its genes, separated by tabs.",
    )
    if file:
        st.session_state["pathways-file"] = file.file_id, Upload(file.name, file.getvalue())
    if "pathways-file" not in st.session_state:
        return None
    identity, upload = st.session_state["pathways-file"]  # the uploader is empty after a change of page
    if not file:
        st.caption(md(f"Using {upload.name}, until you upload another."))
    return background(workspace, ("gmt", identity), "Reading gene sets", lambda _: read_gmt(upload))
