"""Are the patients who have a comparator like those who don't?"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from markerscope.core.arrays import Mask
from markerscope.core.evaluation.comparison import Comparison
from markerscope.core.evaluation.roc import auroc
from markerscope.core.explore.group_tests import fisher, mann_whitney
from markerscope.core.scores import Scores

_FEWEST, _MOST_CATEGORIES, _MOST_NAMED = 5, 30, 3
_NOTABLE = 0.5
"""In standard deviations: smaller gaps are not worth a warning, however many patients show them."""


def unlike_the_rest(scores: Scores, comparison: Comparison) -> str | None:
    """A warning when the patients in `comparison` differ from the others who have `scores`.

    The outcome, the covariates, other outcomes, the severity, the study and the score are each tested, with
    Bonferroni's correction.
    """
    shared = comparison.score.used[scores.used]
    if min(shared.sum(), (~shared).sum()) < _FEWEST:
        return None
    traits = _distinct(_traits(scores))
    found: dict[str, list[tuple[float, str]]] = {}
    for column, label, values in traits:
        gap, p = _difference(values, shared)
        if p < 0.05 / len(traits):
            found.setdefault(column, []).append((gap, _in_words(label, values[shared], values[~shared])))
    if not found:
        return None
    differences = "; ".join(max(gaps)[1] for gaps in list(found.values())[:_MOST_NAMED])
    return (
        f"The {comparison.score.n:,} patients with {comparison.comparator.name} are unlike the other "
        f"{(~shared).sum():,} ({differences}), so the result may not hold for the rest. {scores.name} has an "
        f"AUROC of {comparison.of_score.auc:.2f} on them and {auroc(scores).auc:.2f} on all {scores.n:,}."
    )


def _distinct(traits: Iterator[tuple[str, str, pd.Series]]) -> list[tuple[str, str, pd.Series]]:
    """Without those that restate an earlier one, as a second column of the outcome does."""
    kept: dict[bytes, tuple[str, str, pd.Series]] = {}
    for trait in traits:
        kept.setdefault(
            pd.factorize(trait[2])[0].tobytes() if trait[2].dtype == "boolean" else trait[1].encode(), trait
        )
    return list(kept.values())


def _difference(values: pd.Series, shared: Mask) -> tuple[float, float]:
    """The gap between mean ranks in standard deviations, and its p if it is notable."""
    known = values.notna().to_numpy()
    ranks, inside = values[known].rank().to_numpy(dtype=np.float64), shared[known]
    if min(inside.sum(), (~inside).sum()) < _FEWEST or not np.ptp(ranks):
        return 0, 1
    gap = abs(ranks[inside].mean() - ranks[~inside].mean()) / ranks.std()
    if gap < _NOTABLE:
        return gap, 1
    if values.dtype == "boolean":
        return gap, fisher(np.bincount(2 * inside + (ranks > ranks.min()), minlength=4).reshape(2, 2)).p
    return gap, mann_whitney(ranks[inside], ranks[~inside]).p


def _in_words(label: str, ours: pd.Series, theirs: pd.Series) -> str:
    if ours.dtype == "boolean":
        return f"{label} in {ours.mean():.0%} against {theirs.mean():.0%}"
    return f"median {label} {ours.median():.3g} against {theirs.median():.3g}"


def _traits(scores: Scores) -> Iterator[tuple[str, str, pd.Series]]:
    """Column, label and values (numbers, or membership of a category) of the used rows."""
    cohort, roles, used = scores.cohort, scores.cohort.roles, scores.used
    yield str(roles.outcome), cohort.outcome_names[1], pd.Series(cohort.y[used] == 1, dtype="boolean")
    columns = [*roles.covariates, *roles.other_outcomes, roles.severity, roles.study]
    for column in dict.fromkeys(filter(None, columns)):
        values = cohort.table[column][used]
        if pd.api.types.is_numeric_dtype(values) and values.nunique() > 2 and column != roles.study:
            yield column, column, values
        elif values.nunique() <= _MOST_CATEGORIES:
            labels = cohort.labels(column)[used]
            categories = sorted(labels.dropna().unique())
            for category in categories[1:] if len(categories) == 2 else categories:
                member = (labels == category).astype("boolean").mask(labels.isna())
                yield column, f"{column}: {category}", member
    yield scores.name, scores.name, pd.Series(scores.values[used])
