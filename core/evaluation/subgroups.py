"""Does a score work equally well in different kinds of patient?"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from markerscope.core.arrays import Mask
from markerscope.core.cohort.cohort import Cohort
from markerscope.core.errors import UserError
from markerscope.core.evaluation.delong import placements
from markerscope.core.evaluation.proportions import p_phrase
from markerscope.core.evaluation.risks import versions
from markerscope.core.evaluation.roc import Auroc, auroc
from markerscope.core.evaluation.stratified import auc_within
from markerscope.core.scores import Scores

MOST_GROUPS = 60
_MOST_NUMBERS = 8


def groups_of(cohort: Cohort, column: str, rows: Mask, *, parts: int = 3) -> dict[str, Mask]:
    """The rows in each category, in order. A number with many values is cut into equal `parts`."""
    cohort.require([column])
    values = cohort.table[column].where(rows)
    if (
        pd.api.types.is_numeric_dtype(values)
        and values.nunique() > _MOST_NUMBERS
        and column != cohort.roles.study
    ):
        edges = np.unique(values.quantile(np.arange(1, parts) / parts))
        part = np.where(values.isna(), -1, np.searchsorted(edges, values))
        members = (part == number for number in np.unique(part[part >= 0]))
        return {_span(values[inside]): inside for inside in members}
    if values.nunique() > MOST_GROUPS and column != cohort.roles.study:
        raise UserError(
            f"{column} has {values.nunique():,} values: choose a column with at most {MOST_GROUPS}."
        )
    labels = cohort.labels(column).where(rows)
    order = labels.iloc[values.reset_index(drop=True).dropna().sort_values().index].unique()
    return {label: (labels == label).to_numpy() for label in order}


def _span(values: pd.Series) -> str:
    return " to ".join(dict.fromkeys(f"{end:.10g}" for end in (values.min(), values.max())))


@dataclass(frozen=True)
class Subgroups:
    scores: Scores
    column: str
    groups: dict[str, Scores]
    areas: dict[str, Auroc]
    """For the groups that have both outcomes."""
    p: float
    """For the hypothesis that the AUROC is the same in all of them."""

    @property
    def differ(self) -> bool:
        return self.p < 0.05

    @property
    def within(self) -> float:
        """The AUROC when patients are only compared inside their group, weighted as by van Elteren (1960)."""
        codes = np.select([part.used for part in self.groups.values()], range(len(self.groups)), -1)
        scores = self.scores.within(codes >= 0)
        event, groups = scores.cohort.y[scores.used] == 1, codes[scores.used]
        return float(np.mean([auc_within(scores.sign * row, event, groups) for row in versions(scores)]))

    @property
    def sentence(self) -> str:
        if len(self.areas) < 2:
            return f"Fewer than two groups of {self.column} have both outcomes, so they can't be compared."
        areas = [area.auc for area in self.areas.values()]
        return (
            f"The AUROC of {self.scores.name} {'differs' if self.differ else 'does not clearly differ'} by "
            f"{self.column}: it runs from {min(areas):.2f} to {max(areas):.2f} ({p_phrase(self.p)})."
        )

    def to_dict(self) -> dict[str, Any]:
        groups = [
            {"name": name, "n": group.n, "events": group.events}
            | (
                {"auc": area.auc, "ci": area.ci}
                if (area := self.areas.get(name))
                else {"auc": None, "ci": None}
            )
            for name, group in self.groups.items()
        ]
        return {"column": self.column, "groups": groups, "within": self.within, "p": self.p}

    def table(self) -> pd.DataFrame:
        return pd.DataFrame(
            {
                "Group": name,
                "Patients": group.n,
                "Events": group.events,
                "AUROC (95% interval)": str(self.areas.get(name, "–")),
            }
            for name, group in self.groups.items()
        )


def subgroups(scores: Scores, column: str) -> Subgroups:
    """The AUROC in each group of `column`, and Cochran's test of their equality.

    Looking through many columns will find a difference by chance.
    """
    rows = groups_of(scores.cohort, column, scores.used)
    groups = {name: scores.within(members) for name, members in rows.items()}
    areas = {name: auroc(group) for name, group in groups.items() if 0 < group.events < group.n}
    return Subgroups(scores, column, groups, areas, _equality(scores, list(areas.values())))


def _equality(scores: Scores, areas: list[Auroc]) -> float:
    """Each group's variance is what the whole cohort implies at its size; a small group's own can be zero."""
    if len(areas) < 2:
        return np.nan
    values, event = scores.observed()
    placed = placements(values, event)
    area, events, n = np.array([(one.auc, one.events, one.n) for one in areas]).T
    overall, others = placed[event].mean(), n - events
    spread = (
        overall * (1 - overall) + (others - 1) * placed[event].var() + (events - 1) * placed[~event].var()
    )
    if not spread.all():
        return 1.0
    weights = events * others / spread
    return float(chdtrc(len(areas) - 1, weights @ (area - np.average(area, weights=weights)) ** 2))
