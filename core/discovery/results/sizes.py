"""Held-out AUROC against the number of markers."""

from dataclasses import dataclass

import pandas as pd

from markerscope.core.cohort.cohort import Cohort
from markerscope.core.evaluation.roc import Auroc
from markerscope.core.recipe import Recipe


@dataclass(frozen=True, eq=False)
class SizeCurve:
    cohort: Cohort
    recipe: Recipe
    sizes: tuple[int, ...]
    held_out: tuple[Auroc, ...]
    apparent: tuple[float, ...]

    @property
    def enough(self) -> int:
        """The smallest size within half a standard error of the best."""
        best = max(self.held_out, key=lambda area: area.auc)
        bar = best.auc - best.variance**0.5 / 2
        return next(size for size, area in zip(self.sizes, self.held_out, strict=True) if area.auc >= bar)

    @property
    def sentence(self) -> str:
        if not any(area.beats_chance for area in self.held_out):
            return "No panel size is better than chance here."
        verdict = (
            f"A panel of {self.enough} does about as well as any larger one."
            if self.enough < self.sizes[-1]
            else f"The largest panel tried, of {self.enough}, does best."
        )
        return f"{verdict} Picking a size from this curve makes its AUROC a little optimistic."

    def table(self) -> pd.DataFrame:
        columns = {"Held-out AUROC": list(map(str, self.held_out)), "Apparent AUROC": self.apparent}
        return pd.DataFrame({"Markers": self.sizes, **columns})
