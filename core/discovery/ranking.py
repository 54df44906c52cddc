"""AUROCs of many score vectors at once, without the variance that `evaluation.delong` adds."""

import numpy as np

from markerscope.core.arrays import Floats, Mask
from markerscope.core.discovery.kernels.linear import exact_kernel


def row_aucs(scores: Floats, event: Mask, among: Mask | None = None) -> Floats:
    """The AUROC of each row, NaN where it lacks an outcome.

    `event` is one row for all; or, with `among` marking the patients to judge, both are shaped like `scores`.
    """
    if among is None:
        sides = [scores.compress(side, axis=1) for side in (event, ~event)]
    else:
        sides = [np.where(side & among, scores, np.inf) for side in (event, ~event)]
    for side in sides:
        side.sort(axis=1)
    return _ordered_pairs(*sides)


@exact_kernel
def _ordered_pairs(cases: Floats, controls: Floats) -> Floats:
    """Rows are sorted, with infinity in unused cells."""
    out = np.empty(len(cases))
    for row in range(len(cases)):
        size, count, below, not_above, total = controls.shape[1], 0, 0, 0, 0
        while size and controls[row, size - 1] == np.inf:
            size -= 1
        while count < cases.shape[1] and cases[row, count] < np.inf:
            while below < size and controls[row, below] < cases[row, count]:
                below += 1
            not_above = max(not_above, below)
            while not_above < size and controls[row, not_above] == cases[row, count]:
                not_above += 1
            total += below + not_above
            count += 1
        out[row] = total / (2 * count * size) if count * size else np.nan
    return out
