"""What follows from the cut-offs: how they will hold, whom they miss, and keeping them."""

import streamlit as st

from markerscope.core.evaluation.bands import Bands, bands
from markerscope.core.evaluation.optimism import Rates, corrected_rates, rates_table
from markerscope.core.figures.bands import bands_figure
from markerscope.core.scores import Scores
from markerscope.core.signature import Cutoffs, Signature
from markerscope.dashboard.views.thresholds.tuning import Tuning
from markerscope.dashboard.widgets import signatures
from markerscope.dashboard.widgets.charts import chart
from markerscope.dashboard.widgets.tables import table
from markerscope.dashboard.widgets.text import md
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
    table(patients, "patients-missed")


def for_sharing(result: Bands, tuning: Tuning) -> None:
    chart(bands_figure(result.scores, result.cutoffs), "bands-plot")
    table(result.table(), "bands")
    if tuning.locked and tuning.locked != result.cutoffs:
        st.caption("With the locked cut-offs:")
        table(bands(result.scores, tuning.locked, prevalence=tuning.prevalence).table(), "bands-locked")


def keep(workspace: Workspace, signature: Signature, cutoffs: Cutoffs, cohort: str) -> None:
    """A button that adds a copy of the signature, with these cut-offs, to the workspace."""
    if not st.button("Keep these cut-offs in a copy of the signature", icon=":material/lock:"):
        return
    note = f"{signature.origin.note} Cut-offs tuned on {cohort}.".strip()
    name = f"{signature.name}, tuned on {cohort}"
    copy = signature.but(name=name, cutoffs=cutoffs, origin=signature.origin.but(note=note))
    signatures.keep(workspace, copy, "tuned-signature")
    st.success(md(f'Kept as "{name}". Choose it on the Validate and Patient pages.'))
