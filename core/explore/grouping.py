"""Whether neighbours on a map share their outcome, or their study, more often than chance would have it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from markerscope.core.arrays import Ints
from markerscope.core.explore.embedding import FEWEST_FOR_NEIGHBOURS, Embedding
from markerscope.core.explore.groups import first_samples, several_studies
from markerscope.core.explore.neighbours import nearest
from markerscope.core.progress import Progress, portion, silent

_NEIGHBOURS = 10
_SHUFFLES = 499
_FEWEST_EVENTS = 3
_SLIGHT = 0.2


@dataclass(frozen=True)
class Agreement:
    observed: float
    """The share of neighbours that agree."""
    chance: float
    p: float

    @property
    def found(self) -> bool:
        return self.p < 0.05

    @property
    def strength(self) -> float:
        """0 at chance and 1 when every neighbour agrees."""
        return (self.observed - self.chance) / (1 - self.chance) if self.chance < 1 else 0.0

    @property
    def clear(self) -> bool:
        return self.found and self.strength >= _SLIGHT

    @property
    def verb(self) -> str:
        if not self.found:
            return "do not clearly group"
        return "group" if self.clear else "group slightly"


@dataclass(frozen=True)
class Grouping:
    outcome: Agreement | None
    """Among the neighbours of patients with the event, those with it too. None with too few to tell."""
    study: Agreement | None
    sentence: str


def grouping(
    embedding: Embedding, *, chosen_with_outcome: bool = False, progress: Progress = silent
) -> Grouping:
    """Permutation tests on each patient's ten nearest neighbours, with one sample a patient.

    Outcomes are shuffled within study, so that a sicker site doesn't pass for grouping by outcome. Say when
    the map's markers were `chosen_with_outcome` on these patients: the test is then void, and isn't quoted.
    """
    cohort, rng = embedding.cohort, np.random.default_rng(embedding.settings.seed)
    studies = (
        np.zeros(len(cohort.table), dtype=int) if cohort.studies is None else pd.factorize(cohort.studies)[0]
    )
    on_map = np.isin(np.arange(len(cohort.table)), embedding.rows)
    outcome = study = None
    rows = first_samples(cohort, on_map & ~np.isnan(cohort.y))
    event = (cohort.y[rows] == 1).astype(int)
    if len(event) >= FEWEST_FOR_NEIGHBOURS and np.bincount(event, minlength=2).min() >= _FEWEST_EVENTS:
        near = _neighbours(embedding, rows)
        outcome = _agreement(near, event, studies[rows], rng, portion(progress, 0, 0.5), ignore=0)
    rows = first_samples(cohort, on_map & ~cohort.controls)
    if several_studies(cohort) and rows.sum() >= FEWEST_FOR_NEIGHBOURS:
        everyone = np.zeros(rows.sum(), dtype=int)
        study = _agreement(
            _neighbours(embedding, rows), studies[rows], everyone, rng, portion(progress, 0.5, 1)
        )
    return Grouping(outcome, study, _sentence(embedding, outcome, study, chosen_with_outcome))


def _neighbours(embedding: Embedding, rows: np.ndarray) -> Ints:
    points = embedding.coordinates[rows[embedding.rows]]
    # Identical patients would be told apart by row order, and tables are often sorted by outcome.
    jitter = np.random.default_rng(0).normal(scale=1e-5 * (points.std() or 1), size=points.shape)
    return nearest(points + jitter, min(_NEIGHBOURS, len(points) // 5))[0]


def _agreement(
    near: Ints, labels: Ints, strata: Ints, rng: np.random.Generator, progress: Progress, ignore: int = -1
) -> Agreement:
    """How often the neighbours of those not labelled `ignore` have the same label."""

    def share(labels: Ints) -> float:
        counted = labels != ignore
        return float((labels[near[counted]] == labels[counted, None]).mean())

    order, shuffled, shares = np.argsort(strata, kind="stable"), labels.copy(), np.empty(_SHUFFLES)
    for index in range(_SHUFFLES):
        progress(index / _SHUFFLES, "comparing with chance")
        shuffled[order] = labels[np.argsort(strata + rng.random(len(labels)))]
        shares[index] = share(shuffled)
    observed = share(labels)
    return Agreement(observed, float(shares.mean()), float(1 + (shares >= observed).sum()) / (1 + _SHUFFLES))


def _sentence(
    embedding: Embedding, outcome: Agreement | None, study: Agreement | None, circular: bool
) -> str:
    cohort, parts = embedding.cohort, []
    if circular:
        parts.append(
            "These markers were chosen with the outcome, so any grouping by outcome here is expected and is "
            "not evidence that they predict it."
        )
    elif outcome:
        parts.append(
            f"Patients {outcome.verb} by outcome: around those with “{cohort.outcome_names[1]}”, "
            f"{outcome.observed:.0%} of neighbours share it, against {outcome.chance:.0%} by chance "
            f"(p\u00a0=\u00a0{outcome.p:.2g})."
        )
    if study:
        parts.append(
            f"Patients {study.verb} by study: {study.observed:.0%} of neighbours come from the same one, "
            f"against {study.chance:.0%} by chance."
        )
    if parts:
        return " ".join(parts)
    shown = f"The map shows {len(embedding.rows):,} samples"
    if cohort.roles.outcome:
        return f"{shown}; too few have each outcome to tell whether they group by it."
    return f"{shown}, with similar ones close together. Set an outcome to see whether they group by it."
