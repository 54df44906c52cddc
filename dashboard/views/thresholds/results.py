"""What follows from the cut-offs: how they will hold, whom they miss, and keeping them."""

import streamlit as st

from markerscope.core.evaluation.bands import Bands, bands
from markerscope.core.evaluation.optimism import Rates, corrected_rates, rates_table
from markerscope.core.figures.bands import bands_figure
from markerscope.core.scores import Scores
from markerscope.dashboard import navigation
from markerscope.dashboard.views.thresholds.tuning import Tuning
from markerscope.dashboard.widgets import signatures
from markerscope.dashboard.widgets.charts import chart
from markerscope.dashboard.widgets.score_picker import Choice
from markerscope.dashboard.widgets.tables import table
from markerscope.dashboard.workspace import Workspace


def correction(workspace: Workspace, scores: Scores, tuning: Tuning) -> dict[str, Rates] | None:
    """None for locked cut-offs, which were not tuned here."""
    if tuning.cutoffs == tuning.locked and tuning.rule is None:
        return None
    seed = workspace.recipe.seed
    return workspace.memo(
        ("corrected", scores.key, tuning, seed),
        lambda: corrected_rates(scores, tuning.cutoffs, tuning.rule, prevalence=tuning.prevalence, seed=seed),
    )


def holding(result: Bands, tuning: Tuning, corrected: dict[str, Rates] | None) -> None:
    scores = result.scores
    locked = bands(scores, tuning.locked, prevalence=tuning.prevalence) if tuning.locked else None
    rates = rates_table(locked=locked, tuned=result if corrected else None, corrected=corrected)
    table(rates, "cut-off-rates", height="content")
    if not corrected:
        st.caption(
            "These cut-offs were locked with the signature. Move a handle to set tuned ones beside them."
        )
    else:
        st.caption(
            "Cut-offs flatter the patients that they were tuned on. The corrected column is what to expect "
            "in new patients, found by tuning again on nine tenths and testing on the rest. It is at least "
            "as uncertain as the column beside it. NPV is the share of those cleared who have no event, and "
            "PPV the share of those flagged who have it."
        )


def missed(result: Bands) -> None:
    patients = result.missed()
    if patients.empty:
        st.write("No patient with the event falls in the low band.")
        return
    st.caption("They had the event and fall in the low band. The furthest from the cut-off is first.")
    risk = {result.scores.name: st.column_config.NumberColumn(format="percent")}
    table(patients, "patients-missed", column_config=risk if result.scores.is_risk else None)


def for_sharing(result: Bands, tuning: Tuning) -> None:
    chart(bands_figure(result.scores, result.cutoffs), "bands-plot")
    table(result.table(), "bands")
    if tuning.locked and tuning.locked != result.cutoffs:
        st.caption("With the locked cut-offs:")
        table(bands(result.scores, tuning.locked, prevalence=tuning.prevalence).table(), "bands-locked")


def onward(workspace: Workspace, choice: Choice, tuning: Tuning) -> None:
    """Buttons that carry the signature, with these cut-offs, to the Patient or Validate page."""
    if (signature := choice.signature) is None:
        return
    cohort = choice.scores.cohort.name
    with st.container(horizontal=True):
        patient = st.button("Use these cut-offs on a patient", icon=":material/person:", type="primary")
        validate = st.button("Test them in another cohort", icon=":material/verified:")
    if not (patient or validate):
        return
    if choice.apparent:
        signatures.choose_discovered(signatures.IN_USE, cohort)
    else:
        if tuning.cutoffs != signature.cutoffs:
            origin = signature.origin.but(note=f"{signature.origin.note} Cut-offs tuned on {cohort}.".strip())
            name = f"{signature.name}, tuned on {cohort}"
            signature = signature.but(name=name, cutoffs=tuning.cutoffs, origin=origin)
        signatures.keep(workspace, signature, signatures.IN_USE)
    st.switch_page(navigation.path("patient" if patient else "validate"))
