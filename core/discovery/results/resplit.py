"""Test AUROCs over many random splits."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from markerscope.core.arrays import Floats
from markerscope.core.cohort.cohort import Cohort
from markerscope.core.recipe import Recipe

PANEL = "Panel"


@dataclass(frozen=True, eq=False)
class SplitModel:
    """One logistic model's test AUROC in each split that has both outcomes on both sides."""

    name: str
    patients: int
    real: Floats
    null: Floats
    """With the outcomes permuted. Empty for a nested analysis."""

    @property
    def auc(self) -> float:
        return float(self.real.mean())

    @property
    def null_auc(self) -> float:
        return float(self.null.mean()) if len(self.null) else np.nan

    @property
    def interval(self) -> tuple[float, float]:
        """The middle 95% of splits. It is not a confidence interval: the splits share their patients."""
        low, high = np.quantile(self.real, [0.025, 0.975]).tolist()
        return low, high

    @property
    def p(self) -> float:
        """The share of permuted splits that reach the real mean, counting the real data as one of them."""
        return float(1 + (self.null >= self.auc).sum()) / (1 + len(self.null)) if len(self.null) else np.nan

    def to_dict(self) -> dict[str, Any]:
        figures = {key: getattr(self, key) for key in ("name", "auc", "interval", "null_auc", "p")}
        return figures | {"n": self.patients, "sd": float(self.real.std()), "splits": len(self.real)}


@dataclass(frozen=True, eq=False, repr=False)
class Resplit:
    cohort: Cohort
    recipe: Recipe
    repeats: int
    markers: tuple[str, ...]
    """Empty for a nested analysis, where each split chooses its own."""
    models: tuple[SplitModel, ...]
    """The panel, the panel with each comparator, each comparator, then each marker."""

    def __repr__(self) -> str:
        return f"<Resplit: {self.sentence}>"

    @property
    def panel(self) -> SplitModel:
        return self.models[0]

    @property
    def sentence(self) -> str:
        panel = self.panel
        average = f"averages an AUROC of {panel.auc:.3f} over {len(panel.real):,} splits"
        if not self.markers:
            return f"Chosen afresh within each training set, the panel {average}."
        return (
            f"The panel {average}, against {panel.null_auc:.3f} with shuffled outcomes (p = {panel.p:.2g}). "
            "That is optimistic if its markers were chosen on these patients."
        )

    def beside(self, protocol: "Resplit") -> str:
        """This nested result, against the paper's protocol for a panel chosen on all the patients."""
        return (
            f"Markers chosen without seeing the test patients average an AUROC of {self.panel.auc:.3f}. The "
            f"paper's protocol gives this panel {protocol.panel.auc:.3f}, which flatters it if these same "
            "patients helped to choose it."
        )

    def table(self) -> pd.DataFrame:
        rows = [
            {
                "Model": model.name,
                "Patients": model.patients,
                "Mean AUROC": model.auc,
                "Middle 95% of splits": "{:.2f} to {:.2f}".format(*model.interval),
                "Shuffled": model.null_auc,
                "p": model.p,
            }
            for model in self.models
        ]
        return pd.DataFrame(rows).dropna(axis=1, how="all")
