"""The configurations of each kind of model, grouped in sweeps that one run of a solver fits together.

Every model scores the evidence for the event: its output less that of a model with no markers, so that
folds with different shares of events can be pooled.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product
from typing import Protocol

import numpy as np
from scipy.special import logit

from markerscope.core.arrays import Floats, Ints
from markerscope.core.discovery.kernels.network import train_network
from markerscope.core.discovery.logistic import Design, LinearModels
from markerscope.core.recipe import Family, Recipe

_PENALTY_WORDS = {0.0: "ridge", 0.5: "elastic-net", 1.0: "lasso"}
_WIDTHS, _RATES, _DECAYS = (2, 4, 8, 16, 32), (0.03, 0.05, 0.1, 0.2), (1e-4, 1e-3, 1e-2, 0.03, 0.1)
_EPOCHS = np.arange(30, 211, 20)
_WIDEST_SPREAD = 4.0
"""The SD of log odds to which a plain fit is scaled back: any more is an accident of separation."""
_STRONGEST_RIDGE = 3
"""Stronger penalties flatten some folds' scores and not others', which biases the pooled AUROC downwards."""


class Sweep(Protocol):
    @property
    def family(self) -> Family: ...

    def fit(self, design: Design) -> LinearModels: ...

    def describe(self, index: int) -> str: ...


@dataclass(frozen=True)
class PenaltySweep:
    family: Family
    penalties: Floats
    alpha: float = 0.0
    balanced: bool = False

    def fit(self, design: Design) -> LinearModels:
        hinge = self.family == "svm"
        models = design.fit(
            self.penalties, alpha=self.alpha, hinge=hinge, balanced=self.balanced, most=design.p + 1
        )
        share = 0.5 if self.balanced else design.prevalence
        return replace(models, intercepts=models.intercepts - (2 * share - 1 if hinge else logit(share)))

    def describe(self, index: int) -> str:
        weights = ", balanced classes" if self.balanced else ""
        return f"{_PENALTY_WORDS[self.alpha]} penalty {self.penalties[index]:.3g}{weights}"


@dataclass(frozen=True)
class PlainFit:
    family: Family = "unpenalised"

    def fit(self, design: Design) -> LinearModels:
        model = design.fit(np.zeros(1), alpha=0)
        standardised = model.coefficients[0] / design.inverse_sds[model.columns]
        spread = np.einsum("c,ci->i", standardised, design.z[model.columns, : design.n]).std()
        scale = _WIDEST_SPREAD / max(spread, _WIDEST_SPREAD)
        return LinearModels(
            model.columns, (model.intercepts - logit(design.prevalence)) * scale, model.coefficients * scale
        )

    def describe(self, index: int) -> str:
        return "no penalty"


@dataclass(frozen=True)
class NetworkSweep:
    hidden: int
    rate: float
    decay: float
    epochs: Ints
    seed: int
    family: Family = "mlp"

    def start(self, markers: int) -> Floats:
        """Glorot's uniform initial weights, laid out for `train_network`."""
        weights = np.random.default_rng(self.seed).uniform(-1, 1, (markers + 3, self.hidden))
        weights[:-2] *= np.sqrt(6 / (markers + self.hidden))
        weights[-2:] *= np.sqrt(6 / (self.hidden + 1))
        return weights

    def fit(self, design: Design) -> LinearModels:
        fits = train_network(
            design.z, design.y, design.weights(), self.start(design.p), self.rate, self.decay, self.epochs
        )
        fits[:, -1] -= logit(design.prevalence)
        return design.in_own_units(np.arange(design.p), np.roll(fits, 1, axis=1))

    def describe(self, index: int) -> str:
        training = f"rate {self.rate:g}, decay {self.decay:g}, {self.epochs[index]} epochs"
        return f"{self.hidden} hidden units, {training}"


def sweeps(recipe: Recipe, prevalence: float) -> list[Sweep]:
    """The recipe's configurations."""
    found: list[Sweep] = []
    for family in recipe.models:
        if family == "unpenalised":
            found.append(PlainFit())
        elif family == "mlp":
            found += _network_sweeps(recipe.configurations, recipe.seed)
        else:
            found += _penalty_sweeps(family, recipe, prevalence)
    return found


def _penalty_sweeps(family: Family, recipe: Recipe, prevalence: float) -> Iterator[Sweep]:
    """Penalties scale with the curvature of the loss at this prevalence."""
    kinds = list(product(_PENALTY_WORDS, (False, True))) if recipe.vary_penalty else [(0.0, False)]
    counts = map(len, np.array_split(np.arange(recipe.configurations), len(kinds)))
    for (alpha, balanced), count in zip(kinds, counts, strict=True):
        share = 0.5 if balanced else prevalence
        curvature = share * (1 - share) * (4 if family == "svm" else 1)
        top = 0.2 * curvature**0.5 / alpha if alpha else _STRONGEST_RIDGE * curvature
        # The middles of equal steps, so that a single configuration is a moderate one.
        penalties = np.geomspace(top, 1e-4 if alpha else 0.003 * curvature, 2 * count + 1)[1::2].copy()
        if count:
            yield PenaltySweep(family, penalties, alpha, balanced)


def _network_sweeps(count: int, seed: int) -> Iterator[Sweep]:
    grid = list(product(_WIDTHS, _RATES, _DECAYS))
    order = np.random.default_rng(0).permutation(len(grid)).tolist()
    for start, index in zip(range(0, count, len(_EPOCHS)), order, strict=False):
        hidden, rate, decay = grid[index]
        yield NetworkSweep(hidden, rate, decay, _EPOCHS[-min(count - start, len(_EPOCHS)) :], seed + index)
