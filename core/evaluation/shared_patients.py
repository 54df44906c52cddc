"""Are the patients who have a comparator like those who don't?"""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.special import ndtr

from markerscope.core.evaluation.comparison import Comparison
from markerscope.core.evaluation.roc import auroc
from markerscope.core.scores import Scores

_FEWEST, _MOST_CATEGORIES, _MOST_NAMED = 5, 30, 3
_NOTABLE = 0.5
"""In standard deviations: smaller gaps are not worth a warning, however many patients show them."""


def unlike_the_rest(scores: Scores, comparison: Comparison) -> str | None:
    """A warning when the patients in `comparison` differ from the others who have `scores`.

    The outcome, the score, the severity, the study, other outcomes and the covariates are each given a rank
    test, with Bonferroni's correction.
    """
    shared = comparison.score.used[scores.used]
    if min(shared.sum(), (~shared).sum()) < _FEWEST:
        return None
    traits = list(_traits(scores))
    gaps = {}
    for source, label, values in traits:
        known = values.notna().to_numpy()
        ranks, inside = values[known].rank(), shared[known]
        if min(inside.sum(), (~inside).sum()) < _FEWEST or not ranks.std():
            continue
        gap = abs(ranks[inside].mean() - ranks[~inside].mean()) / ranks.std()
        p = 2 * ndtr(-gap * np.sqrt(inside.sum() * (~inside).mean()))
        if gap >= _NOTABLE and p < 0.05 / len(traits) and gap > gaps.get(source, (0, ""))[0] + 1e-9:
            ours, theirs = values[shared], values[~shared]
            gaps[source] = (
                gap,
                (
                    f"{label} in {ours.mean():.0%} against {theirs.mean():.0%}"
                    if values.dtype == "boolean"
                    else f"median {label} {ours.median():.3g} against {theirs.median():.3g}"
                ),
            )
    if not gaps:
        return None
    differences = "; ".join(text for _, text in list(gaps.values())[:_MOST_NAMED])
    return (
        f"The {comparison.score.n:,} patients with {comparison.comparator.name} are unlike the other "
        f"{(~shared).sum():,} ({differences}). {scores.name} has an AUROC of {comparison.of_score.auc:.2f} on "
        f"them and {auroc(scores).auc:.2f} on all {scores.n:,}, so the result may not hold for the rest."
    )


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
