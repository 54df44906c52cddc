"""What a generator gives, and the draws that generators share."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from markerscope.core.arrays import Floats, Mask
from markerscope.core.cohort.cohort import Cohort
from markerscope.core.cohort.roles import Roles


@dataclass(frozen=True, eq=False)
class Truth:
    """What an analysis of a simulated cohort should find."""

    signature: tuple[str, ...]
    """The markers with the strongest link to the outcome."""
    effects: dict[str, float]
    """For each marker tied to `illness`, its slope in units of its own noise. The others have none."""
    illness: Floats
    """Each row's hidden severity, which drives the outcome, the markers and the comparators."""
    batch_shifts: dict[str, Floats] = field(default_factory=dict)
    """What each study adds to each marker."""


@dataclass(frozen=True, eq=False)
class Simulation:
    cohort: Cohort
    truth: Truth


def simulated_cohort(name: str, columns: dict[str, Any], roles: Roles) -> Cohort:
    table = pd.DataFrame(columns)
    table = table.astype(dict.fromkeys(table.select_dtypes("integer"), float)).copy()  # in one block
    return Cohort(name, table, roles, sources=(name,), credit="Simulated by markerscope.", simulated=True)


def highest(values: Floats, count: int) -> Mask:
    return np.argsort(np.argsort(-values)) < count


def blurred(values: Floats, correlation: float, rng: np.random.Generator) -> Floats:
    """A standard normal that has this correlation with the standard normal `values`."""
    return correlation * values + np.sqrt(1 - correlation**2) * rng.normal(size=len(values))


def with_gaps(values: Floats, share: float, rng: np.random.Generator) -> Floats:
    return np.where(rng.random(len(values)) < share, np.nan, values)


def yes_no(event: Mask, known: Mask | bool = True) -> pd.Series:
    return pd.Series(np.where(event, "yes", "no"), dtype="str").where(np.broadcast_to(known, len(event)))
