"""A map of a cohort in two dimensions."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import Literal

import numpy as np
import pandas as pd
from pydantic import Field

from markerscope.core.arrays import Floats, Ints, Mask
from markerscope.core.cohort.cohort import Cohort
from markerscope.core.errors import UserError, listed
from markerscope.core.explore.features import FeatureSpace, varying
from markerscope.core.explore.tsne import tsne_layout
from markerscope.core.explore.umap_worker import umap_layout
from markerscope.core.preprocess.prepared import prepared
from markerscope.core.progress import Progress, silent
from markerscope.core.recipe import Recipe
from markerscope.core.stored import Frozen

Method = Literal["tsne", "umap", "pca"]
METHODS: dict[Method, str] = {"tsne": "t-SNE", "umap": "UMAP", "pca": "PCA"}

FEWEST_FOR_NEIGHBOURS = 10
"""With fewer samples there are no neighbourhoods to keep, and the map is a PCA."""


class MapSettings(Frozen):
    method: Method = "tsne"
    perplexity: float = Field(default=30, ge=2, le=500)
    neighbours: int = Field(default=15, ge=3, le=500)
    min_dist: float = Field(default=0.1, ge=0, le=1)
    seed: int = Field(default=0, ge=0, lt=2**32)


@dataclass(frozen=True, eq=False, repr=False)
class Embedding:
    cohort: Cohort
    """With its markers as mapped: after the recipe's preprocessing, if there was a recipe."""
    settings: MapSettings
    """As used: a small cohort lowers the perplexity or changes the method, and `notes` says so."""
    markers: tuple[str, ...]
    rows: Ints
    """The positions in the cohort's table of the samples on the map."""
    coordinates: Floats
    space: FeatureSpace
    features: Floats
    notes: tuple[str, ...]
    """What was done to the data or left out, in sentences."""
    source: Cohort
    recipe: Recipe | None
    """With `source`, the cohort as given, lets new patients be preprocessed in the same way."""

    def __repr__(self) -> str:
        return f"<Embedding: {self.name} of {len(self.rows)} samples on {len(self.markers)} markers>"

    @property
    def name(self) -> str:
        return METHODS[self.settings.method]

    @property
    def axes(self) -> tuple[str, str]:
        if self.settings.method != "pca":
            return f"{self.name} 1", f"{self.name} 2"
        first, second = first_two(self.space.explained[None])[0]
        return f"PC1 ({first:.0%} of variance)", f"PC2 ({second:.0%} of variance)"

    def table(self) -> pd.DataFrame:
        """Each sample's id and coordinates."""
        axes = dict(zip(self.axes, self.coordinates.T, strict=True))
        return pd.DataFrame({"id": self.cohort.ids[self.rows], **axes})


def embed(
    cohort: Cohort,
    *,
    method: Method = "tsne",
    markers: Sequence[str] | None = None,
    recipe: Recipe | None = None,
    perplexity: float = 30,
    neighbours: int = 15,
    min_dist: float = 0.1,
    seed: int = 0,
    progress: Progress = silent,
) -> Embedding:
    """Map the samples by t-SNE, UMAP or PCA of their markers, without looking at the outcome.

    With a `recipe`, the markers are first normalised and harmonised as it says.
    `perplexity` is t-SNE's setting; `neighbours` and `min_dist` are UMAP's. On those two maps only nearness
    means anything: the size of a cluster and the gap between two don't. A map of markers that were chosen
    with the outcome separates the outcomes even in noise.
    """
    settings = MapSettings.checked(
        {
            "method": method,
            "perplexity": perplexity,
            "neighbours": neighbours,
            "min_dist": min_dist,
            "seed": seed,
        }
    )
    names = np.array(list(dict.fromkeys(cohort.markers if markers is None else markers)), dtype=object)
    progress(0, "preparing markers")
    source, cohort = cohort, cohort if recipe is None else prepared(cohort, recipe)
    values = cohort.matrix(names.tolist())
    rows, columns, notes = _usable(cohort, values, names)
    space, features = FeatureSpace.fit(values[np.ix_(rows, columns)])
    if skewed := int((~np.isnan(space.offsets)).sum()):
        notes.append(f"Skewed markers put on a log scale: {skewed:,}.")
    settings = _fitted_to(settings, len(features), notes)
    if settings.method == "tsne":
        layout = tsne_layout(features, perplexity=settings.perplexity, seed=seed, progress=progress)
    elif settings.method == "umap":
        layout = umap_layout(
            features, neighbours=settings.neighbours, min_dist=min_dist, seed=seed, progress=progress
        )
    else:
        layout = first_two(features)
    used, kept = tuple(names[columns]), np.flatnonzero(rows)
    return Embedding(cohort, settings, used, kept, layout, space, features, tuple(notes), source, recipe)


def warm_up() -> None:
    """Load t-SNE ahead of the first map. Call it on a background thread."""
    import_module("openTSNE")


def first_two(features: Floats) -> Floats:
    """The first two columns; the second is zero when there is only one."""
    return np.pad(features[:, :2], ((0, 0), (0, max(0, 2 - features.shape[1]))))


def measured_enough(values: Floats) -> Mask:
    """The rows with at least half of their values. The rest would be placed by what was filled in."""
    return 2 * np.isnan(values).sum(axis=1) <= values.shape[1]


def _usable(cohort: Cohort, values: Floats, names: np.ndarray) -> tuple[Mask, Mask, list[str]]:
    """The rows and columns that a map can use, and notes on the rest."""
    if not len(names):
        raise UserError(f"{cohort.name} has no markers to map. Choose at least one numeric column.")
    present = (~np.isnan(values)).sum(axis=0)
    common = 2 * present >= max(present.max(), 1)
    rows = measured_enough(values[:, common])
    if rows.sum() < 3:
        raise UserError(
            f"A map needs at least 3 samples with values for half of the markers, and {cohort.name} has "
            f"{rows.sum()}. Add samples, or choose markers that more of them have."
        )
    columns = common & varying(values[rows])
    if not columns.any():
        raise UserError(
            f"There is nothing to map: no two samples differ in {listed(names)}. Choose other markers."
        )
    left_out = {
        "Markers left out as mostly missing": names[~common],
        "Markers left out as constant": names[common & ~columns],
        "Samples left out for lacking over half of the markers": cohort.ids[~rows],
    }
    notes = [f"{why} ({len(which):,}): {listed(which, 4)}." for why, which in left_out.items() if len(which)]
    if missing := int(np.isnan(values)[np.ix_(rows, columns)].sum()):
        share = missing / (rows.sum() * columns.sum())
        notes.append(f"Missing values put at the marker's mean: {missing:,} ({share:.1%}).")
    return rows, columns, notes


def _fitted_to(settings: MapSettings, count: int, notes: list[str]) -> MapSettings:
    """The settings that `count` samples can bear. Changes are added to `notes`."""
    if settings.method != "pca" and count < FEWEST_FOR_NEIGHBOURS:
        name = METHODS[settings.method]
        notes.append(
            f"{name} needs at least {FEWEST_FOR_NEIGHBOURS} samples, so these {count} are shown by PCA."
        )
        return settings.but(method="pca")
    if settings.method == "tsne" and settings.perplexity > (most := (count - 1) // 3):
        notes.append(f"Perplexity lowered to {most} to suit {count} samples.")
        return settings.but(perplexity=most)
    if settings.method == "umap" and settings.neighbours > (most := count - 1):
        notes.append(f"Neighbours lowered to {most} to suit {count} samples.")
        return settings.but(neighbours=most)
    return settings
