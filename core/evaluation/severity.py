"""Does a score rise with the grade of severity?"""

from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtr

from markerscope.core.arrays import Mask
from markerscope.core.cohort.cohort import Cohort
from markerscope.core.cohort.roles import Roles
from markerscope.core.errors import UserError
from markerscope.core.evaluation.proportions import Estimate, Z, p_phrase
from markerscope.core.evaluation.risks import versions
from markerscope.core.evaluation.roc import auroc
from markerscope.core.evaluation.subgroups import groups_of
from markerscope.core.scores import Scores

_MOST_GRADES = 12


@dataclass(frozen=True)
class Severity:
    scores: Scores
    column: str
    grades: dict[str, Mask]
    """The rows in each, mildest first."""
    correlation: Estimate
    """Spearman's, positive when the score is worse at higher grades."""
    p: float
    pairs: dict[tuple[str, str], Scores]
    """For each pair of grades, the score with the higher grade as the event."""

    @property
    def sentence(self) -> str:
        verb = "worsens" if self.correlation.low > 0 else "does not clearly worsen"
        return (
            f"{self.scores.name} {verb} as {self.column} rises: Spearman's correlation "
            f"{self.correlation.text('.2f')}, {p_phrase(self.p)}, in {self.scores.n:,} patients."
        )

    def to_dict(self) -> dict[str, Any]:
        areas = {names: auroc(pair) for names, pair in self.pairs.items()}
        pairs = [{"grades": names, "n": one.n, "auc": one.auc, "ci": one.ci} for names, one in areas.items()]
        rho, *ci = self.correlation
        return {
            "column": self.column,
            "n": self.scores.n,
            "spearman": rho,
            "ci": ci,
            "p": self.p,
            "pairs": pairs,
        }

    def table(self) -> pd.DataFrame:
        return pd.DataFrame(
            {
                "Grades": pair.name,
                "In the higher": pair.events,
                "In the lower": pair.n - pair.events,
                "AUROC (95% interval)": str(auroc(pair)),
            }
            for pair in self.pairs.values()
        )


def by_severity(scores: Scores, column: str | None = None) -> Severity:
    """The score across the grades of `column`, by default the cohort's severity. Controls stay out.

    The correlation's interval is Bonett and Wright's (2000). A finely graded column is drawn in quarters.
    """
    cohort = scores.cohort
    column = column or cohort.roles.severity
    if not column:
        raise UserError(f"{cohort.name} has no severity column. Name one.")
    cohort.require([column])
    grade = cohort.table[column]
    if isinstance(grade.dtype, pd.CategoricalDtype) and grade.cat.ordered:
        grade = grade.cat.codes.where(grade.notna())
    elif not pd.api.types.is_numeric_dtype(grade):
        raise UserError(f"The grades of {column} have no order. Use numbers, or make it the severity column.")
    scores = scores.within(grade.notna().to_numpy())
    grades = groups_of(cohort, column, scores.used, parts=4)
    if not 1 < len(grades) <= _MOST_GRADES or scores.n < 4 or not np.ptp(scores.values[scores.used]):
        raise UserError(
            f"{scores.n} patients in {len(grades)} grades have both {scores.name} and {column}. It needs at "
            f"least 4 patients whose scores differ, in 2 to {_MOST_GRADES} grades."
        )
    repeats = versions(scores)
    ranks = pd.DataFrame(scores.sign * repeats.T).rank()
    rho = float(ranks.corrwith(grade[scores.used].rank().reset_index(drop=True)).mean())
    inside = float(np.clip(rho, -1 + 1e-15, 1 - 1e-15))
    half = Z * np.sqrt((1 + rho**2 / 2) / (scores.n - 3))
    low, high = np.tanh(np.arctanh(inside) + np.array([-half, half])).tolist()
    p = float(2 * stdtr(scores.n - 2, -abs(inside) * np.sqrt((scores.n - 2) / (1 - inside**2))))
    pairs = {names: _pair(scores, grades, *names) for names in combinations(grades, 2)}
    return Severity(scores, column, grades, Estimate(rho, low, high), p, pairs)


def _pair(scores: Scores, grades: dict[str, Mask], milder: str, worse: str) -> Scores:
    rows = grades[milder] | grades[worse]
    table = pd.DataFrame({"grade": np.where(grades[worse][rows], worse, milder)})
    roles = Roles(outcome="grade", event=worse)
    return scores.but(
        name=f"{worse} against {milder}",
        cohort=Cohort(scores.cohort.name, table, roles, simulated=scores.cohort.simulated),
        values=scores.values[rows],
        repeats=None if scores.repeats is None else scores.repeats[:, rows],
        prevalence=None,
    )
