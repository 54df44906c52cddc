"""Which signature to use: a discovered, locked, loaded, typed or published one."""

import re

import streamlit as st

from markerscope.core.cohort.cohort import Cohort
from markerscope.core.discovery.result import Discovery
from markerscope.core.recipe import Recipe
from markerscope.core.scoring.describe import describe
from markerscope.core.scoring.matching import has_markers
from markerscope.core.scoring.typed import parse_weights, weighted_sum
from markerscope.core.signature import Cutoffs, Signature
from markerscope.dashboard import session
from markerscope.dashboard.settings import settings
from markerscope.dashboard.widgets.layout import explained
from markerscope.dashboard.widgets.run import current_run
from markerscope.dashboard.widgets.text import md
from markerscope.dashboard.workspace import Workspace
from markerscope.data_samples.published import PUBLISHED

IN_USE = "signature"
"""The picker that Validate, Patient and Pathways share."""
_DISCOVERED, _LOCKED = "Discovered in ", "Locked: "


def pick_signature(workspace: Workspace, key: str, *, own: bool = False) -> Signature | None:
    """The chosen signature, or None while a progress bar shows. A choice outlasts changes of page and cohort.

    With `own`, the open cohort's discovered signature is the default, and is found if need be.
    """
    cohort = workspace.cohort
    runs = _runs(workspace)
    offered = {_LOCKED + name: signature for name, signature in workspace.signatures.items()}
    offered |= {label: _with_tuned_cutoffs(workspace, run) for label, run in runs.items()}
    offered |= {f"Published: {signature.name}": signature for signature in PUBLISHED.values()}
    mine = _DISCOVERED + cohort.name if cohort and cohort.roles.outcome and cohort.markers else None
    labels = [*[mine] * bool(own and mine and mine not in offered), *offered]
    chosen = workspace.choices.get(key, "")
    if chosen not in labels:
        usable = [label for label in offered if cohort is None or _fits(workspace, offered[label], cohort)]
        locked = [label for label in reversed(usable) if label.startswith(_LOCKED)]
        # Of two cohorts with the same markers, the larger is more likely the training one.
        found = sorted((label for label in usable if label in runs), key=lambda label: -runs[label].cohort.n)
        ranked = [*locked, *found, *[mine] * bool(mine), *usable, *labels]
        chosen = next(label for label in ranked if label and (own or label != mine))

    st.session_state[f"{key}-shown"] = chosen
    widget = f"{key}-{hash((chosen, *labels))}"
    row = st.container(horizontal=True, vertical_alignment="bottom")
    row.selectbox(
        "Signature",
        labels,
        labels.index(chosen),
        key=widget,
        on_change=lambda: _choose(key, st.session_state[widget]),
        width=400,
    )
    signature = offered.get(chosen)
    with row:
        if signature and chosen in runs:
            st.button(
                "Lock",
                key=f"{key}-lock",
                icon=":material/lock:",
                help="Keeps it, with its cut-offs, as it is now, whatever you change or close later.",
                on_click=keep,
                args=(workspace, signature, key),
            )
        if signature:
            download(signature, key)
        with st.popover("Add a signature", icon=":material/add:"):
            _add(workspace, key)
    if signature is None:
        if current_run(workspace):
            st.rerun()
        return None
    st.caption(md(describe(signature)))
    return signature


def choose_discovered(key: str, cohort: str) -> None:
    """Make the picker `key` show the signature discovered in this cohort."""
    _choose(key, _DISCOVERED + cohort)


def hold(key: str) -> None:
    """Make the picker stay on what it shows, even if that was only its default."""
    _choose(key, st.session_state[f"{key}-shown"])


def keep(workspace: Workspace, signature: Signature, key: str) -> None:
    """Add a signature to the workspace without replacing another, and choose it in the picker `key`."""
    name, number = signature.name, 1
    while workspace.signatures.get(name, signature.but(name=name)) != signature.but(name=name):
        number += 1
        name = f"{signature.name} ({number})"
    workspace.signatures[name] = signature.but(name=name)
    _choose(key, _LOCKED + name)


def download(signature: Signature, key: str, label: str = "Download") -> None:
    st.download_button(
        label,
        signature.to_json,
        re.sub(r"\W+", "-", signature.name).strip("-").lower()[:60] + ".json",
        "application/json",
        key=f"{key}-download",
        on_click="ignore",
        icon=":material/download:",
        help="One readable JSON file. It holds no patient rows.",
    )


def _choose(key: str, label: str) -> None:
    session.current().choices[key] = label


def _runs(workspace: Workspace) -> dict[str, Discovery]:
    """The run of each cohort as it now is, with its current recipe. The open cohort's comes first."""
    names = sorted(workspace.cohorts, key=lambda name: name != workspace.active)
    runs = (
        workspace.run_of(workspace.recipes.get(name, Recipe()), workspace.cohorts[name]) for name in names
    )
    return {_DISCOVERED + name: run for name, run in zip(names, runs, strict=True) if run}


def _with_tuned_cutoffs(workspace: Workspace, run: Discovery) -> Signature:
    tuned = workspace.cutoffs.get(run.held_out.key)
    return run.signature.but(cutoffs=tuned) if tuned else run.signature


def _fits(workspace: Workspace, signature: Signature, cohort: Cohort) -> bool:
    """Whether to offer it unasked. Real patients and simulated ones are kept apart."""
    if signature.origin.kind == "discovered" and signature.origin.simulated != cohort.simulated:
        return False
    return workspace.memo(("has markers", signature.key, cohort.hash), lambda: has_markers(signature, cohort))


def _add(workspace: Workspace, key: str) -> None:
    if not settings().demo:
        file = st.file_uploader("Load a signature file", type="json", key=f"{key}-file")
        if file and st.session_state.get(f"{key}-loaded") != file.file_id:
            with explained():
                loaded = Signature.from_json(file.getvalue().decode("utf-8-sig", errors="replace"))
                keep(workspace, loaded, key)
                st.session_state[f"{key}-loaded"] = file.file_id
                st.rerun()
    with st.form(f"{key}-typed", border=False, enter_to_submit=False), explained():
        name = st.text_input("Or type one in", "Typed signature", help="A name for it.")
        text = st.text_area(
            "Markers and weights",
            placeholder="CRP 0.012\nlymphocytes -0.8",
            help="One marker a line, then its weight. A positive weight means that higher is worse.",
        )
        standardise = st.checkbox(
            "Standardise each marker within its study",
            help="For scores such as the mean of some genes minus the mean of others.",
        )
        with st.container(horizontal=True):
            intercept = st.number_input("Intercept", value=0.0, format="%g")
            percent = st.number_input(
                "Prevalence (%)",
                0.01,
                99.99,
                None,
                format="%g",
                help="For a logistic model, the share of its training patients who had the event: it then "
                "gives risks. Leave it empty for a bare score.",
            )
        with st.container(horizontal=True):
            hint = "Optional. A score, or for a logistic model a risk between 0 and 1."
            low = st.number_input("Rule out below", value=None, format="%g", help=hint)
            high = st.number_input("Rule in from", value=None, format="%g", help=hint)
        if st.form_submit_button("Add", type="primary"):
            given = [value for value in (low, high) if value is not None]
            typed = weighted_sum(
                name,
                parse_weights(text),
                standardise=standardise,
                intercept=intercept,
                prevalence=percent and percent / 100,
                cutoffs=Cutoffs(rule_out=given[0], rule_in=given[-1]) if given else None,
            )
            keep(workspace, typed, key)
            st.rerun()
