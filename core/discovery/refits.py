"""One small logistic model fitted on many training sets, in one compiled loop."""

import numpy as np

from markerscope.core.arrays import Floats, Mask
from markerscope.core.discovery.kernels.linear import design, kernel, predict
from markerscope.core.discovery.kernels.solver import solve_path
from markerscope.core.discovery.logistic import TOLERANCE


def refit_scores(markers: Floats, events: Mask, training: Mask, *, ridge: float = 0.0) -> Floats:
    """Every patient's log odds under each fit (fits by patients).

    `markers` is markers by patients; `events` and `training` are fits by patients. `ridge` is the penalty on
    the summed loss, scikit-learn's 1 / C.
    """
    return _refit(markers, events, training, float(ridge), TOLERANCE)


@kernel
def _refit(markers: Floats, events: Mask, training: Mask, ridge: float, tolerance: float) -> Floats:
    fits, n = training.shape
    scores, everyone, rows, penalty = (
        np.empty((fits, n)),
        np.empty(n, np.int64),
        np.empty(n, np.int64),
        np.empty(1),
    )
    for fit in range(fits):
        count = 0
        for i in range(n):
            everyone[i] = rows[count] = i
            count += training[fit, i]
        z, means, inverse_sds = design(markers, rows[:count])
        y, weight = np.zeros(z.shape[1]), np.zeros(z.shape[1])
        for i in range(count):
            y[i], weight[i] = events[fit, rows[i]], 1 / count
        penalty[0] = ridge / count
        used, path = solve_path(
            z, y, weight, penalty, np.float64(0), np.bool_(False), tolerance, len(markers)
        )
        intercept, coefficients = np.empty(1), np.empty((1, len(used) - 1))
        intercept[0] = path[0, 0]
        for a in range(1, len(used)):
            coefficients[0, a - 1] = path[0, a] * inverse_sds[used[a]]
            intercept[0] -= coefficients[0, a - 1] * means[used[a]]
        predicted = predict(markers, everyone, used[1:], intercept, coefficients)
        for i in range(n):
            scores[fit, i] = predicted[0, i]
    return scores
