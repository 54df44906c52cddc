"""Many fits in one compiled call. Small fits then cost no Python, and threads don't queue for its lock."""

import numpy as np

from markerscope.core.arrays import Floats, Ints, Mask
from markerscope.core.discovery.kernels.linear import design, in_own_units, kernel, predict
from markerscope.core.discovery.kernels.losses import LOGISTIC
from markerscope.core.discovery.kernels.solver import solve_path


@kernel
def held_out_paths(
    markers: Floats,
    rows: Ints,
    events: Mask,
    training: Mask,
    penalties: Floats,
    lengths: Ints,
    alphas: Floats,
    tolerance: float,
    most: int,
    out: Floats,
) -> None:
    """Fit logistic paths on each training set, and write the log odds of the patients that it leaves out.

    `events` and `training` are fits by `rows` of `markers`. Path `a` has the first `lengths[a]` of
    `penalties[a]`; one that ends early repeats its last model. `out` is fits by paths by penalties by rows.
    If its first axis has length one, all the fits write there, as the folds of a cross-validation do.
    """
    n = len(rows)
    inside, outside, places = np.empty(n, np.int64), np.empty(n, np.int64), np.empty(n, np.int64)
    labels = np.empty(n)
    for fit in range(len(training)):
        count = 0
        for i in range(n):
            inside[count], labels[count] = rows[i], events[fit, i]
            outside[i - count], places[i - count] = rows[i], i
            count += training[fit, i]
        z, means, inverse_sds = design(markers, inside[:count])
        y, weight = np.zeros(z.shape[1]), np.zeros(z.shape[1])
        for i in range(count):
            y[i], weight[i] = labels[i], 1 / count
        for a in range(len(alphas)):
            used, path = solve_path(
                z, y, weight, penalties[a, : lengths[a]], alphas[a], LOGISTIC, tolerance, most
            )
            intercepts, coefficients = in_own_units(used[1:], path, means, inverse_sds)
            scores = predict(markers, outside[: n - count], used[1:], intercepts, coefficients)
            for step in range(lengths[a]):
                for i in range(n - count):
                    out[min(fit, len(out) - 1), a, step, places[i]] = scores[min(step, len(scores) - 1), i]
