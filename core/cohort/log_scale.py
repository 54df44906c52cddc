"""Puts counts and intensities on a log scale, each study once."""

import numpy as np

from markerscope.core.cohort import vocabulary as v
from markerscope.core.cohort.cohort import LOGGED
from markerscope.core.cohort.draft import Draft, counted, text_columns
from markerscope.core.errors import listed

PARTLY_LOGGED = "log2_of_one_file"
"""In place of `LOGGED` when only some studies were, since later steps may undo a log only if all had it."""
_HIGHEST_LOG = 100
_USUAL_LOG, _FEWEST_TO_JUDGE = 25, 10


def log_if_linear(draft: Draft, values: np.ndarray, column: str | None) -> np.ndarray:
    """One table may stack a study of counts on a study of logs. `column` names the studies, if known."""
    columns = (
        [column] if column in draft.table.columns else v.Names(text_columns(draft.table)[:200]).like(v.STUDY)
    )
    studies = draft.table.groupby(columns[0], dropna=False).indices if columns else {}
    logs = [
        name
        for name, rows in studies.items()
        if len(rows) >= _FEWEST_TO_JUDGE and not (values[rows[:50]] > _USUAL_LOG).any()
    ]
    others = np.setdiff1d(np.arange(len(values)), [row for name in logs for row in studies[name]])
    if not (logs and _is_linear(values[others])):
        return log_values(draft, values) if _is_linear(values) else values
    values = values.copy()
    values[others] = log_values(draft, values[others])
    message = f"{draft.log[-1].message} Left {listed(logs)}, whose values are logs already."
    draft.log[-1] = draft.log[-1].but(code=PARTLY_LOGGED, message=message)
    return values


def log_like_the_others(drafts: list[Draft]) -> None:
    """A file with too few genes to be judged alone is logged if another with those genes was."""
    logged = [
        {name for line in draft.log if line.code == LOGGED for name in line.columns} for draft in drafts
    ]
    genes = set().union(*logged)
    for draft, own in zip(drafts, logged, strict=True):
        if own or not genes.intersection(draft.genes):
            continue
        if _is_linear(values := draft.table[draft.genes].to_numpy(dtype=np.float64)):
            draft.table[draft.genes] = log_values(draft, values)
            draft.log[-1] = draft.log[-1].but(columns=draft.genes)


def _is_linear(values: np.ndarray) -> bool:
    """No log2 value or PCR cycle number comes near 100, and the top hundredth of counts pass it."""
    some = values[:: max(len(values) // 50, 1)]
    some = some[~np.isnan(some)]
    return bool(some.size and np.quantile(some, 0.99) > _HIGHEST_LOG)


def log_values(draft: Draft, values: np.ndarray) -> np.ndarray:
    """In place: the draft's table is about to be replaced, and a transcriptome is too large to copy."""
    counts = not (values[:50] % 1 > 0).any()
    negative = int(np.count_nonzero(values < 0))
    values.setflags(write=True)
    if negative:
        np.maximum(values, 0, out=values)
    values += 1
    message = f"Put the {'counts' if counts else 'intensities'} on a log scale, as log2(x + 1)."
    message += f" Took {counted(negative, 'negative value')} as 0." * bool(negative)
    message += " Samples are not yet scaled to one depth: choose how under Harmonise." * counts
    draft.note(LOGGED, message)
    return np.log2(values, out=values)
