"""Moving a signature to another assay."""

import streamlit as st

from markerscope.core.cohort.cohort import Cohort
from markerscope.core.evaluation.assay import Transfer, map_assay
from markerscope.core.evaluation.pairing import second_assays
from markerscope.core.figures.assay import bland_altman_figure, correlation_figure
from markerscope.core.scoring.matching import has_markers
from markerscope.core.scoring.replicates import assay_columns
from markerscope.core.signature import Signature
from markerscope.dashboard.widgets.charts import chart
from markerscope.dashboard.widgets.layout import answer
from markerscope.dashboard.widgets.scoring import applied
from markerscope.dashboard.widgets.signatures import IN_USE, download, keep
from markerscope.dashboard.widgets.tables import table
from markerscope.dashboard.widgets.text import md
from markerscope.dashboard.widgets.upload import upload_cohort
from markerscope.dashboard.workspace import Workspace

_SAME_TABLE = "Further columns of that table"
_DIRECTIONS = {"Work it out": None, "More marker": True, "Less marker": False}


def show(workspace: Workspace, signature: Signature, cohorts: dict[str, Cohort]) -> None:
    headline = st.container()
    names = [name for name, cohort in cohorts.items() if has_markers(signature, cohort)]
    paired = [name for name in names if any(assay_columns(signature.markers, cohorts[name]))]
    key = f"assay-{hash((signature.key, *cohorts))}"
    row = st.container(horizontal=True, vertical_alignment="bottom")
    first = row.selectbox(
        "Samples on the first assay",
        names,
        names.index(paired[-1]) if paired else None,
        key=f"{key}-first",
        persist_state="session",
        help="The assay that the signature already works on. No outcomes are needed.",
    )
    second = row.selectbox(
        "The same samples on the new assay",
        [_SAME_TABLE, *(name for name in cohorts if name != first)],
        key=f"{key}-{first}-second",
        persist_state="session",
        help="Columns such as DEFA4_LAMP_1 and DEFA4_LAMP_2, or another table with the same sample ids. "
        "Replicates are numbered columns, or repeated rows.",
    )
    direction = row.selectbox("A lower reading means", _DIRECTIONS, key=f"{key}-direction", width=170)
    with row.popover("Add a table", icon=":material/add:"):
        upload = upload_cohort(f"{key}-upload", "Readings from either assay", need_outcome=False)
        if upload and workspace.add(upload, activate=False).name not in cohorts:
            st.rerun()
    if first is None:
        with headline:
            answer("Choose samples that were measured on both assays, to see whether the scores agree.")
        return
    scoring, other = (
        applied(workspace, signature, cohorts[first], scope=f"assay-{first}"),
        cohorts.get(second),
    )
    if scoring is None:
        return
    assays = list(second_assays(scoring, other))
    assay = st.selectbox("Columns of the new assay", assays, width=300) if len(assays) > 1 else None
    result = map_assay(scoring, other, assay=assay, lower_is_more=_DIRECTIONS[direction])
    with headline:
        answer(result.sentence, result.tone)
    _results(workspace, result)


def _results(workspace: Workspace, result: Transfer) -> None:
    left, right = st.columns(2)
    with left:
        chart(correlation_figure(result), "assay-correlation")
    with right:
        chart(bland_altman_figure(result), "assay-bland-altman")
    left, right = st.columns([2, 3])
    with left:
        st.markdown(f"**Agreement of bands** (weighted kappa {result.bands.kappa:.2f})")
        counts = result.bands.counts.rename(index=str.title, columns=lambda band: f"New: {band}")
        table(counts.rename_axis("First assay"), "assay-bands")
    with right:
        st.markdown(
            "**Mapping**", help="The signature's value is the intercept plus the slope times the reading."
        )
        table(result.markers.round(3), "assay-mapping")
    fair = "Each sample is judged with a mapping fitted to the others, so the bias is near zero by design."
    st.caption(md(" ".join([*result.notes, fair])))
    with st.container(horizontal=True):
        st.button(
            "Lock for the new assay",
            icon=":material/lock:",
            type="primary",
            help="Adds a signature that takes the new assay's readings, with the same cut-offs.",
            on_click=keep,
            args=(workspace, result.signature, IN_USE),
        )
        download(result.signature, "assay", "Download for the new assay")
