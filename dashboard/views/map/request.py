"""Which map to make, and making it."""

from collections.abc import Hashable
from dataclasses import dataclass

import streamlit as st

from markerscope.core.cohort.cohort import Cohort
from markerscope.core.explore.embedding import METHODS, Embedding, MapSettings, Method, embed
from markerscope.core.explore.grouping import Grouping, grouping
from markerscope.core.progress import Progress, portion
from markerscope.core.scoring.matching import match_markers
from markerscope.dashboard.reproduce import of_call
from markerscope.dashboard.widgets.background import background
from markerscope.dashboard.widgets.columns import pick_columns
from markerscope.dashboard.widgets.layout import Tone
from markerscope.dashboard.widgets.reproduce import reproduce
from markerscope.dashboard.widgets.signatures import pick_signature
from markerscope.dashboard.workspace import Workspace

_ALL, _PANEL, _SIGNATURE = "All markers", "A panel", "A signature"


@dataclass(frozen=True)
class Map:
    key: tuple[Hashable, ...]
    """All that the map depends on."""
    embedding: Embedding
    grouping: Grouping
    chosen_with_outcome: bool
    panel: tuple[str, ...] | None
    """None for all the markers."""

    @property
    def tone(self) -> Tone:
        study = self.grouping.study
        return "caution" if self.chosen_with_outcome or (study and study.clear) else "neutral"


def current_map(workspace: Workspace, cohort: Cohort) -> Map | None:
    """Draw the controls. None while a choice or the work is pending."""
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        method = st.segmented_control(
            "Method",
            METHODS,
            default="tsne",
            required=True,
            size="large",
            format_func=METHODS.__getitem__,
            key="map-method",
            persist_state="session",
            help="t-SNE and UMAP put similar patients side by side; the size of a cluster and the gap "
            "between two mean nothing. PCA keeps large distances, but may hide small groups.",
        )
        source = st.segmented_control(
            "Made from",
            [_ALL, _PANEL, _SIGNATURE],
            default=_ALL,
            required=True,
            size="large",
            key="map-source",
            persist_state="session",
        )
        settings = _settings(method)
    markers, circular = None, False
    if source == _PANEL:
        markers = tuple(pick_columns("Markers of the panel", cohort.markers, f"map-panel-{cohort.hash}"))
        if len(markers) < 2:
            st.caption("Choose at least two markers.")
            return None
    elif source == _SIGNATURE:
        if (signature := pick_signature(workspace, "map-signature", own=True)) is None:
            return None
        markers = tuple(match_markers(signature.markers, cohort).values())
        circular = signature.origin.kind == "discovered"
    recipe = workspace.recipe
    key = (cohort.hash, recipe.normalise, recipe.harmonise, markers, circular, settings)

    def work(progress: Progress) -> Map:
        options = settings.model_dump()
        embedding = embed(
            cohort, markers=markers, recipe=recipe, progress=portion(progress, 0, 0.95), **options
        )
        found = grouping(embedding, chosen_with_outcome=circular, progress=portion(progress, 0.95, 1))
        return Map(key, embedding, found, circular, markers)

    return background(workspace, ("map", *key), "Drawing the map", work)


def how_to_repeat(workspace: Workspace, cohort: Cohort, made: Map) -> None:
    folded = st.expander("Reproduce this map", key="map-reproduce", on_change="rerun")
    if folded.open:
        options = made.embedding.settings.model_dump() | ({"markers": list(made.panel)} if made.panel else {})
        arguments = ", ".join(f"{name}={value!r}" for name, value in options.items())
        call = f"ms.embed(cohort, recipe=recipe, {arguments})"
        with folded:
            reproduce(of_call(cohort, workspace.recipe, call, "print(result.table())"), "map-script")


def _settings(method: Method) -> MapSettings:
    settings = MapSettings(method=method)
    if method == "pca":
        return settings
    with st.popover("Settings", icon=":material/tune:"):
        if method == "tsne":
            perplexity = st.slider(
                "Perplexity",
                2,
                100,
                30,
                key="map-perplexity",
                persist_state="session",
                help="Roughly how many neighbours each patient is kept close to.",
            )
            settings = settings.but(perplexity=perplexity)
        else:
            neighbours = st.slider(
                "Neighbours",
                3,
                100,
                15,
                key="map-neighbours",
                persist_state="session",
                help="Fewer show fine detail; more show the overall shape.",
            )
            spacing = st.slider(
                "Minimum distance",
                0.0,
                1.0,
                0.1,
                0.05,
                key="map-spacing",
                persist_state="session",
                help="How tightly similar patients may be packed.",
            )
            settings = settings.but(neighbours=neighbours, min_dist=spacing)
        seed = st.number_input(
            "Seed",
            0,
            2**32 - 1,
            0,
            key="map-seed",
            persist_state="session",
            help="The same seed gives the same map. Trust only the groups that survive a change of seed.",
        )
    return settings.but(seed=seed)
