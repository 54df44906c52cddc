"""Which cohorts to validate on."""

from collections.abc import Container, Iterable
from functools import partial

import streamlit as st

from markerscope.core.cohort.cohort import Cohort
from markerscope.core.cohort.shaping import apply_step
from markerscope.core.cohort.steps import KeepMarkers
from markerscope.core.errors import listed
from markerscope.core.recipe import Recipe
from markerscope.core.scoring.matching import has_markers, match_markers, shared_markers
from markerscope.core.scoring.training import seen_in_training
from markerscope.core.signature import Signature
from markerscope.dashboard import navigation
from markerscope.dashboard.settings import settings
from markerscope.dashboard.widgets.signatures import IN_USE, choose_discovered, hold
from markerscope.dashboard.widgets.text import md
from markerscope.dashboard.widgets.upload import Reading, upload_cohort
from markerscope.dashboard.workspace import Workspace
from markerscope.data_samples.catalogue import PUBLIC
from markerscope.data_samples.cohorts import open_named
from markerscope.data_samples.samples import SAMPLES


def offered(workspace: Workspace, signature: Signature) -> dict[str, Cohort]:
    """The open cohorts, and the samples made to validate the one that the signature was trained on."""
    sample = SAMPLES.get(signature.origin.cohort or "") if signature.origin.simulated else None
    names = [name for name in (sample.companions if sample else ()) if name not in workspace.cohorts]
    return workspace.cohorts | {name: workspace.memo(("sample", name), SAMPLES[name].build) for name in names}


def pick(workspace: Workspace, signature: Signature, cohorts: dict[str, Cohort]) -> list[Cohort]:
    """By default, every cohort with the markers and an outcome, other than the training one.

    Real patients and simulated ones are not pooled unasked.
    """
    names = [name for name, cohort in cohorts.items() if cohort.n]
    fitting = [name for name in names if has_markers(signature, cohorts[name])]
    origin, active = signature.origin, workspace.cohort
    simulated = origin.simulated if origin.kind == "discovered" or not active else active.simulated
    model = signature.model_key
    widget = f"validate-on-{hash((model, *names))}"

    def wanted(name: str) -> bool:
        if said := workspace.choices.get(f"validate {model} on {name}"):
            return said == "yes"
        cohort = cohorts[name]
        return name in fitting and cohort.simulated == simulated and cohort.hash != origin.cohort_hash

    def remember(chosen: Container[str], among: Iterable[str]) -> None:
        workspace.choices |= {
            f"validate {model} on {name}": "yes" if name in chosen else "no" for name in among
        }

    st.session_state[widget] = list(filter(wanted, names))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        chosen = st.multiselect(
            "Validate on",
            names,
            key=widget,
            on_change=lambda: remember(st.session_state[widget], names),
            placeholder="Choose cohorts" if names else "No cohort with an outcome is open",
        )
        adding = st.popover("Add a cohort", icon=":material/add:", type="secondary" if chosen else "primary")
        if signature.origin.kind != "discovered" and workspace.active in fitting:
            _offer_refit(workspace, signature, cohorts[str(workspace.active)])
    with adding:
        if cohort := _another():
            hold(IN_USE)
            added = [workspace.add(cohort, activate=False).name]
            remember(added, added)
            st.session_state["validate-additions"] = st.session_state.get("validate-additions", 0) + 1
            st.rerun()
    _offer_shared_markers(workspace, signature, [cohorts[name] for name in chosen if name not in fitting])
    return [cohorts[name] for name in chosen]


def _offer_shared_markers(workspace: Workspace, signature: Signature, lacking: list[Cohort]) -> None:
    """A way on when the new cohorts measured fewer markers than the training one."""
    training = workspace.cohorts.get(signature.origin.cohort or "")
    if not lacking or training is None or training.hash != signature.origin.cohort_hash:
        return
    shared = training.markers
    for cohort in lacking:
        shared = tuple(shared_markers(shared, cohort))
    hint = (
        f"Keeps only {listed(shared, 6)} as markers of {training.name}, and finds a signature among "
        "them. No new patient's outcome is read. Undo it on the Cohort page."
    )
    label = f"Discover again from the markers that they share ({len(shared):,})"
    if shared and st.button(label, icon=":material/refresh:", help=md(hint)):
        workspace.update(
            apply_step(
                training, KeepMarkers(markers=shared, name="the validation cohorts", prespecified=True)
            )
        )
        workspace.active = training.name
        if workspace.recipe.selector == "fixed":
            workspace.recipe = workspace.recipe.but(selector=Recipe().selector, panel=(), prespecified=False)
        choose_discovered(IN_USE, training.name)
        st.rerun()


def _another() -> Cohort | None:
    """The widgets get new keys after each addition, which empties them."""
    key = f"validate-add-{st.session_state.get('validate-additions', 0)}"
    if cohort := upload_cohort(key, "Your own files, with outcomes"):
        return cohort
    titles = {name: sample.title for name, sample in SAMPLES.items()}
    if not settings().demo:
        titles = {name: f"{entry.title} (downloads)" for name, entry in PUBLIC.items()} | titles
    name = st.selectbox("A public or sample cohort", titles, None, titles.__getitem__, key=f"{key}-named")
    return Reading(f"{key}-named", name, partial(open_named, name)).cohort() if name else None


def _offer_refit(workspace: Workspace, signature: Signature, cohort: Cohort) -> None:
    if signature.origin.assay:
        return
    hint = f"Fits new weights for these markers to {cohort.name}, with cross-validation. The model is then "
    if st.button("Refit", icon=":material/refresh:", help=md(hint + "yours, and not the authors'.")):
        columns = match_markers(signature.markers, cohort)
        # Markers that were chosen on these patients flatter any refit to them.
        unseen = not seen_in_training(signature, cohort, columns).any()
        workspace.recipe = workspace.recipe.but(
            selector="fixed", panel=(*columns.values(),), prespecified=unseen
        )
        st.switch_page(navigation.path("discover"))
