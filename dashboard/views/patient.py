"""The sections of the Patient page."""

import numpy as np
import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from markerscope.core.cohort.cohort import Cohort
from markerscope.core.evaluation.patient import Assessment, one_patient, training_range
from markerscope.core.figures.patient import contribution_figure
from markerscope.core.report.patient import patient_page
from markerscope.core.scoring import Scoring
from markerscope.core.scoring.matching import has_markers
from markerscope.core.scoring.reading import needs_whole_sample
from markerscope.core.scoring.sites import training_sites
from markerscope.core.signature import Signature
from markerscope.dashboard.settings import settings
from markerscope.dashboard.widgets.charts import chart
from markerscope.dashboard.widgets.columns import pick_column
from markerscope.dashboard.widgets.layout import Tone, answer
from markerscope.dashboard.widgets.scoring import applied
from markerscope.dashboard.widgets.tables import table
from markerscope.dashboard.widgets.text import md
from markerscope.dashboard.widgets.upload import upload_cohort
from markerscope.dashboard.workspace import Workspace

TYPE, UPLOAD, OPEN = "Type values", "Upload rows", "Open cohort"
_TONES: dict[str, Tone] = {"low": "good", "high": "caution"}


def scoring(
    workspace: Workspace, signature: Signature, *, questions: DeltaGenerator, headline: DeltaGenerator
) -> Scoring | None:
    """The patients that the user typed, uploaded or has open, scored. Failing that, `headline` says why."""
    active = workspace.cohort
    fits = active is not None and has_markers(signature, active)
    sources = [TYPE, *[UPLOAD] * (not settings().demo), *[OPEN] * fits]
    source = st.segmented_control(
        "Patients",
        sources,
        default=OPEN if fits else TYPE,
        required=True,
        key=f"patient-source-{len(sources)}-{fits}",
        persist_state="session",
    )
    if source == UPLOAD:
        cohort = upload_cohort(
            "patient-upload", "A row for each patient; no outcomes needed", need_outcome=False
        )
    else:
        cohort = active if source == OPEN else _typed(signature)
    if cohort is None:
        with headline:
            answer("Give a patient's values to see their result, and what raises and lowers it.")
        return None
    scope = {TYPE: "typed", UPLOAD: f"upload-{cohort.table_hash}", OPEN: cohort.table_hash}[source]
    with questions:
        result = applied(workspace, signature, cohort, scope=scope)
    if result is None:
        with headline:
            answer("Scoring has stopped at the question below.")
    return result


def _typed(signature: Signature) -> Cohort | None:
    if needs_whole_sample(signature):
        st.info("This signature normalises over a sample's whole table of markers, so upload that instead.")
        return None
    logged, pooled = bool(signature.normalisation), bool(training_sites(signature))
    values = {}
    for place, term in enumerate(signature.terms):
        if place % 2 == 0:
            pair = st.columns(2, vertical_alignment="bottom")
        with pair[place % 2]:
            values[term.name] = st.number_input(
                md(term.name),
                value=None,
                format="%g",
                placeholder=None if pooled else training_range(term, logged=logged),
                key=f"patient-value-{term.name}",
                persist_state="session",
            )
    st.caption("Use the units of the training files. Leave a value empty if it wasn't measured.")
    return one_patient(values) if any(value is not None for value in values.values()) else None


def pick_row(scoring: Scoring) -> int:
    cohort = scoring.cohort
    if len(cohort.table) == 1:
        return 0
    names = pd.Series(cohort.ids)
    repeat = names.groupby(names).cumcount() + 1
    labels = names.mask(names.duplicated(keep=False), names + ", sample " + repeat.astype("str")).tolist()
    first = labels[int(np.argmax(~cohort.controls & ~np.isnan(scoring.total)))]
    return labels.index(pick_column("Patient", labels, f"patient-row-{cohort.hash}", default=first))


def pick_prevalence(signature: Signature) -> float | None:
    if signature.prevalence is None:
        return None
    percent = st.number_input(
        "Prevalence in your patients (%)",
        0.01,
        99.99,
        None,
        1.0,
        "%g",
        key=f"patient-prevalence-{signature.key}",
        placeholder=f"{100 * signature.prevalence:.3g}, as in training",
        persist_state="session",
        help="How many patients like this one have the event where you work. The risk moves with it; the "
        "band doesn't.",
    )
    return percent and percent / 100


def headline(assessment: Assessment, row: int) -> None:
    doubtful = np.isnan(assessment.scores[row]) or assessment.unproven
    answer(assessment.sentence(row), "caution" if doubtful else _TONES.get(assessment.bands[row], "neutral"))


def explanation(assessment: Assessment, row: int) -> None:
    if np.isnan(assessment.scoring.total[row]):
        return
    if flags := assessment.flags[row]:
        st.warning(md(" ".join(flags)), icon=":material/warning:")
    if not np.isnan(assessment.scores[row]):
        chart(contribution_figure(assessment, row), "contributions")
    numbers = {
        "Value": st.column_config.NumberColumn(format="%.5g"),
        "Contribution": st.column_config.NumberColumn(
            format="%+.2f", help="The marker's weight times its value, centred and scaled as in training."
        ),
    }
    markers = assessment.explanation(row).drop(columns="Flag")  # the warning above has them
    table(markers, "patient-markers", column_config=numbers)
    if notes := assessment.notes:
        st.caption(md(" ".join(notes)))
    roles = assessment.scoring.cohort.roles
    with st.container(horizontal=True, vertical_alignment="bottom"):
        label = None
        if len(assessment.ids) == 1 and not (roles.id or roles.patient):
            label = st.text_input("Name or number for the page", key="patient-label", width=240)
        st.download_button(
            "Printable page",
            lambda: patient_page(assessment, row, label=label),
            "patient.html",
            "text/html",
            on_click="ignore",
            type="primary",
            icon=":material/print:",
        )


def everyone(assessment: Assessment) -> None:
    if len(assessment.ids) == 1:
        return
    st.subheader(f"All {len(assessment.ids):,} rows", anchor=False)
    rows = assessment.table().dropna(axis="columns", how="all")
    formats = {"risk": "percent", "prevalence": "percent", "score": "%.2f"}
    config = {name.title(): st.column_config.NumberColumn(format=style) for name, style in formats.items()}
    table(rows.rename(columns=str.title), "patients", column_config=config)
