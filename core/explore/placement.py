"""Puts new patients on an existing map, which doesn't move."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from markerscope.core.arrays import Floats, Mask
from markerscope.core.cohort.cohort import Cohort
from markerscope.core.errors import UserError, listed
from markerscope.core.explore.embedding import Embedding, first_two, measured_enough
from markerscope.core.explore.neighbours import smallest
from markerscope.core.preprocess.harmonise import Harmoniser, resolved_method
from markerscope.core.preprocess.normalise import apply_frozen, normalise
from markerscope.core.progress import Progress, silent
from markerscope.core.recipe import Recipe
from markerscope.core.scoring.matching import shared_markers

_NEIGHBOURS = 10
_BLOCK = 256
_MEDIAN_STEPS = 30
_AS_GIVEN = Recipe(harmonise="none")


@dataclass(frozen=True, eq=False)
class Placement:
    """One entry for each row of `cohort`."""

    cohort: Cohort
    coordinates: Floats
    """NaN for a sample that lacks over half of the map's markers."""
    nearest: np.ndarray
    """The id of the most similar sample on the map."""
    unlike: Mask
    """Further from the average than any sample on the map: its place means little."""
    notes: tuple[str, ...]

    @property
    def placed(self) -> Mask:
        return ~np.isnan(self.coordinates[:, 0])

    def table(self) -> pd.DataFrame:
        x, y = self.coordinates.T
        return pd.DataFrame(
            {"id": self.cohort.ids, "x": x, "y": y, "nearest": self.nearest, "unlike": self.unlike}
        )


def place(
    embedding: Embedding, cohort: Cohort, *, reference: Cohort | None = None, progress: Progress = silent
) -> Placement:
    """Where each sample of `cohort` falls. No sample's place depends on the others.

    On a PCA map it is the exact projection. On the others it is the weighted geometric median of the ten most
    similar samples' places, after Kobak and Berens (2019), so it lands among them even when unlike them all.

    Values from a site that the map has not seen are taken as they are, unless `reference` gives samples from
    that site by which to put them on the map's scale.
    """
    progress(0, "matching markers")
    values, notes = _on_map_scale(embedding, cohort, reference)
    rows = np.flatnonzero(measured_enough(values))
    if not len(rows):
        raise UserError(
            f"No sample of {cohort.name} has values for half of the {len(embedding.markers):,} markers on "
            "the map. Map a panel that both cohorts have."
        )
    coordinates, nearest = np.full((len(values), 2), np.nan), np.full(len(values), None, dtype=object)
    for start in range(0, len(rows), _BLOCK):
        progress(start / len(rows), f"{start:,} of {len(rows):,} samples")
        block = rows[start : start + _BLOCK]
        coordinates[block], nearest[block] = _positions(embedding, embedding.space.transform(values[block]))
    own = embedding.cohort.matrix(embedding.markers)[embedding.rows]
    unlike = (_oddness(embedding, values) > _oddness(embedding, own).max() * (1 + 1e-9)) & measured_enough(
        values
    )
    if len(rows) < len(values):
        left = np.delete(cohort.ids, rows)
        notes.append(f"Not placed, for lacking over half of the markers ({len(left):,}): {listed(left, 4)}.")
    return Placement(cohort, coordinates, nearest, unlike, tuple(notes))


def _positions(embedding: Embedding, features: Floats) -> tuple[Floats, np.ndarray]:
    # cdist works pair by pair, so that not even rounding depends on the other rows.
    from scipy.spatial.distance import cdist

    count = min(_NEIGHBOURS, len(embedding.rows))
    found, squared = smallest(cdist(features, embedding.features, "sqeuclidean"), count)
    nearest = embedding.cohort.ids[embedding.rows[found[:, 0]]]
    if embedding.settings.method == "pca":
        return first_two(features), nearest
    # Unlike a mean, a median doesn't fall in the empty space between two clusters. Weiszfeld's iteration.
    anchors, weights = embedding.coordinates[found], 1 / (squared[..., None] + 1e-12)
    pull = weights
    for _ in range(_MEDIAN_STEPS):
        position = (pull * anchors).sum(axis=1) / pull.sum(axis=1)
        pull = weights / (np.linalg.norm(anchors - position[:, None], axis=2, keepdims=True) + 1e-9)
    return position, nearest


def _oddness(embedding: Embedding, values: Floats) -> Floats:
    """Each row's mean squared distance from the map's average, over the markers that it has."""
    squares = (embedding.space.standardised(values) ** 2).sum(axis=1)
    return squares / np.maximum((~np.isnan(values)).sum(axis=1), 1)


def _on_map_scale(embedding: Embedding, cohort: Cohort, reference: Cohort | None) -> tuple[Floats, list[str]]:
    """The map's markers in `cohort`, preprocessed as the map's own samples were, and notes on that."""
    recipe = embedding.recipe or _AS_GIVEN
    source, frozen = normalise(embedding.source, recipe.normalise)
    harmoniser = Harmoniser(resolved_method(source, recipe))
    harmoniser.fit(source.matrix(), studies=source.studies, controls=source.controls)
    wanted = pd.Index(source.markers).get_indexer(list(embedding.markers))
    is_marker = wanted >= 0
    harmoniser = Harmoniser.thaw(harmoniser.freeze(wanted[is_marker]))

    values, absent = _matched(embedding, apply_frozen(cohort, frozen))
    notes = [f"Markers that {cohort.name} lacks ({len(absent):,}): {listed(absent, 4)}."] if absent else []
    if reference is not None:
        samples = _matched(embedding, apply_frozen(reference, frozen))[0][:, is_marker]
        harmoniser = harmoniser.for_new_site().adopt(
            samples, studies=reference.studies, controls=reference.controls
        )
    if harmoniser.method != "none":
        studies = np.full(len(values), "") if cohort.studies is None else cohort.studies
        known = np.isin(studies, harmoniser.studies)
        if known.any():
            cells = np.ix_(known, is_marker)
            values[cells] = harmoniser.transform(values[cells], studies=studies[known])
        if not known.all():
            notes.append(
                f"Samples from a site that the map has not seen are placed unadjusted ({(~known).sum():,}), "
                "so their place may reflect the laboratory."
            )
    return values, notes


def _matched(embedding: Embedding, cohort: Cohort) -> tuple[Floats, list[str]]:
    """The map's markers under whatever names they have in `cohort`, and those that it lacks."""
    columns = shared_markers(embedding.markers, cohort)
    present = list(columns)
    absent = [name for name in embedding.markers if name not in columns]
    if len(absent) > len(present):
        raise UserError(
            f"{cohort.name} has only {len(present):,} of the {len(embedding.markers):,} markers on the map; "
            f"it lacks {listed(absent)}. Map a panel that both cohorts have."
        )
    values = np.full((len(cohort.table), len(embedding.markers)), np.nan)
    values[:, pd.Index(embedding.markers).get_indexer(present)] = cohort.matrix(list(columns.values()))
    return values, absent
