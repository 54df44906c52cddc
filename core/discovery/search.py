"""Ranks model configurations on pooled cross-validated predictions, with selection inside each fold."""

from collections.abc import Iterator

import numpy as np

from markerscope.core.arrays import Floats, Ints
from markerscope.core.discovery.families import Sweep
from markerscope.core.discovery.folds import Labels
from markerscope.core.discovery.logistic import Design
from markerscope.core.discovery.ranking import row_aucs
from markerscope.core.discovery.results.search import Search
from markerscope.core.discovery.selectors import MarkerSelector
from markerscope.core.progress import Tick

_THRESHOLDS = np.array([-0.5, 0.0, 0.5, 1.0])
"""Decision thresholds for drawing a search, in SDs of a configuration's scores above their mean."""


def pooled_predictions(
    markers: Floats, labels: Labels, folds: Ints, selector: MarkerSelector, sweeps: list[Sweep], tick: Tick
) -> Iterator[Floats]:
    """For each sweep, the held-out evidence (configurations by patients)."""
    parts = []
    for fold in range(folds.max() + 1):
        tick()
        train, test = np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
        panel = markers[selector.choose(markers, labels, train, tick)]
        parts.append((panel, Design(panel, labels.event, train), test))
    back = np.argsort(np.concatenate([test for *_, test in parts]))
    for sweep in sweeps:
        tick()
        yield np.hstack([sweep.fit(design).predict(panel, test) for panel, design, test in parts]).take(
            back, axis=1
        )


def summarise(sweeps: list[Sweep], predictions: list[tuple[Floats, Floats, Floats]], best: int) -> Search:
    tried = [
        (sweep, index)
        for sweep, (aucs, _, _) in zip(sweeps, predictions, strict=True)
        for index in range(len(aucs))
    ]
    aucs, sensitivities, specificities = map(np.concatenate, zip(*predictions, strict=True))
    families, settings = (
        tuple(sweep.family for sweep, _ in tried),
        tuple(sweep.describe(i) for sweep, i in tried),
    )
    return Search(families, settings, aucs, sensitivities, specificities, best)


def operating_points(evidence: Floats, labels: Labels) -> tuple[Floats, Floats, Floats]:
    """Each configuration's AUROC, and its sensitivity and specificity at a few thresholds."""
    bars = evidence.mean(axis=1)[:, None] + evidence.std(axis=1)[:, None] * _THRESHOLDS
    cases, others = (evidence[:, None, side] for side in (labels.event, ~labels.event))
    found, cleared = (cases >= bars[..., None]).mean(axis=2), (others < bars[..., None]).mean(axis=2)
    return row_aucs(evidence, labels.event), found, cleared
