import streamlit as st

from markerscope.dashboard.views.report import contents, document, reproducing
from markerscope.dashboard.widgets.layout import lazy_tabs, open_page
from markerscope.dashboard.widgets.score_picker import choose

workspace = open_page("What do I send to a journal?")
if choice := choose(workspace, "report"):
    held, cohort = contents.Held.of(workspace, choice), choice.scores.cohort
    lead = st.container()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        title = st.text_input(
            "Title",
            key=f"report-title-{cohort.name}",
            placeholder="Automatic",
            persist_state="session",
            width=300,
        )
        included = contents.pick(held)
    patients = st.toggle(
        "Include each patient's id, outcome and score",
        key=f"report-patients-{cohort.hash}",
        help="Without this, the report holds only summaries.",
    )
    with lead:
        if report := document.built(workspace, held, included, title.strip(), patients=patients):
            document.offer(report, cohort.name, patients=patients)
    contents.suggest(held)
    sections = {
        "Preview": lambda: document.preview(report) if report else None,
        "Reproduce": lambda: reproducing.show(workspace, held),
        "Reporting checklist": lambda: document.checklist(report) if report else None,
    }
    lazy_tabs(sections, "report-tab")
