"""Which genes to test, and against which."""

from dataclasses import dataclass

import streamlit as st

from markerscope.core.cohort.cohort import Cohort
from markerscope.core.errors import listed
from markerscope.core.explore.markers import differing
from markerscope.core.genes.lists import all_among, measured_genes, split_genes, without_times
from markerscope.dashboard.views.markers.overview import compared
from markerscope.dashboard.widgets.signatures import IN_USE, pick_signature
from markerscope.dashboard.widgets.text import md
from markerscope.dashboard.workspace import Workspace

DIFFERING, SIGNATURE, TYPED = "Markers that differ", "A signature", "Typed"
_TEXT = "pathways-typed"
_TRAUMA_GENES = "AMD1, C3AR1, FLI1, GIMAP4, GPI, GPR84, HLA-A29.1, LOC643373, MYLIP, VAT1, MANBA, SRXN1"


@dataclass(frozen=True)
class GeneList:
    genes: tuple[str, ...]
    cohort: Cohort | None = None
    """The cohort from whose markers the genes were picked."""


def pick(workspace: Workspace) -> GeneList | None:
    """The chosen genes, or None while progress or a question is showing."""
    cohort = workspace.cohort
    comparable = cohort is not None and 0 < cohort.events < cohort.n and bool(cohort.markers)
    row = st.container(horizontal=True, vertical_alignment="bottom")
    source = row.segmented_control(
        "Genes",
        [DIFFERING] * comparable + [SIGNATURE, TYPED],
        default=DIFFERING if comparable and _measured(workspace) else TYPED,
        required=True,
        size="large",
        key=f"pathways-source-{cohort and cohort.hash}",
        persist_state="session",
    )
    if source == TYPED:
        return _typed(workspace)
    if source == DIFFERING and cohort:
        with row:
            return _differing(workspace, cohort)
    return _signature(workspace)


def pick_background(workspace: Workspace, chosen: GeneList) -> tuple[str, ...] | None:
    """The measured genes, or None for all the genes of the library."""
    if not (measured := _measured(workspace)):
        return None
    own = chosen.cohort is not None or all_among(chosen.genes, measured)
    options = [f"{len(measured):,} measured genes", "All genes"]
    against = st.segmented_control(
        "Compared with",
        options,
        default=options[0 if own else 1],
        required=True,
        size="large",
        key=f"pathways-background-{len(measured)}-{own}",
        persist_state="session",
        help="A fair test compares the list with the genes that could have been on it. Against all genes, "
        "any list from blood, or from a themed panel, looks enriched for its source's biology.",
    )
    return measured if against == options[0] else None


def _measured(workspace: Workspace) -> tuple[str, ...]:
    cohort = workspace.cohort
    return (
        workspace.memo(("measured-genes", cohort.hash), lambda: (*measured_genes(cohort),)) if cohort else ()
    )


def _typed(workspace: Workspace) -> GeneList:
    text = st.text_area(
        "Symbols, aliases, Entrez or Ensembl ids",
        key=_TEXT,
        persist_state="session",
        height=68,
        placeholder="C3AR1, GPI, GPR84",
    )
    if not text:
        if workspace.cohort and not _measured(workspace):
            st.caption(
                "Most of this cohort's markers are not named as genes, so they are not tested unasked."
            )
        example = {_TEXT: _TRAUMA_GENES}
        st.button("Try the trauma paper's 12 genes", on_click=st.session_state.update, args=(example,))
    return GeneList(tuple(split_genes(text)))


def _signature(workspace: Workspace) -> GeneList | None:
    if not (signature := pick_signature(workspace, IN_USE, own=True)):
        return None
    cohort = workspace.cohort
    if cohort and signature.origin.cohort_hash == cohort.hash:
        return GeneList((*without_times(cohort, signature.markers),), cohort)
    return GeneList(signature.markers)


def _differing(workspace: Workspace, cohort: Cohort) -> GeneList | None:
    if (comparison := compared(workspace, cohort)) is None:
        return None
    found = comparison[1]
    direction = st.segmented_control(
        "With the event",
        ["Either", "Higher", "Lower"],
        default="Either",
        required=True,
        size="large",
        key="pathways-direction",
    )
    found = found[
        {"Either": found["p"].notna(), "Higher": found["auc"] > 0.5, "Lower": found["auc"] < 0.5}[direction]
    ]
    if found.empty:
        st.caption("No marker differs in that way.")
        return None
    clear = len(differing(found))
    count = st.number_input(
        "How many",
        1,
        len(found),
        min(clear or 10, 200, max(len(cohort.markers) // 3, 1), len(found)),
        key=f"pathways-count-{cohort.hash}-{len(found)}-{clear}",
        width=140,
        help="Those with the smallest p-values on the Markers page.",
    )
    doubt = f" Only {clear:,} of them pass a 5% false discovery rate." if clear < count else ""
    st.caption(md(f"{listed(found.index[:count], 8)}.{doubt}"), width="stretch")
    return GeneList((*without_times(cohort, found.index[:count]),), cohort)
