"""A perceptron with one hidden layer and identity activation, trained by full-batch Adam."""

import numpy as np

from markerscope.core.arrays import Floats, Ints
from markerscope.core.discovery.kernels.linear import combine, dots, kernel
from markerscope.core.discovery.kernels.losses import LOGISTIC, derivatives


@kernel
def train_network(
    z: Floats, y: Floats, weight: Floats, start: Floats, rate: float, decay: float, stops: Ints
) -> Floats:
    """The equivalent linear model, a weight for each row of `z`, after each number of epochs in `stops`.

    `start` has a row of first-layer weights for each row of `z`, the last being the hidden biases, then the
    output weights, then the output bias in its first cell. The layers multiply out to one linear model, so
    an epoch reads the data once whatever the width. `decay` is the ridge penalty on both layers' weights.
    """
    k, width = z.shape
    hidden = start.shape[1]
    net, slope = start.copy(), np.zeros((k + 2, hidden))
    mean, square = np.zeros((k + 2, hidden)), np.zeros((k + 2, hidden))
    rows, beta, descent = np.empty(k, np.int64), np.empty(k), np.empty(k)
    eta, residual, curvature = np.empty(width), np.empty(width), np.empty(width)
    out, stop, fade_mean, fade_square = np.empty((len(stops), k)), 0, 1.0, 1.0
    for a in range(k):
        rows[a] = a
    for epoch in range(stops[-1] + 1):
        dots(net, rows, k, net[k], hidden, beta)
        beta[k - 1] += net[k + 1, 0]
        if epoch == stops[stop]:
            for a in range(k):
                out[stop, a] = beta[a]
            stop += 1
        combine(z, rows, k, beta, width, eta)
        derivatives(eta, y, weight, LOGISTIC, residual, curvature)
        dots(z, rows, k, residual, width, descent)
        for h in range(hidden):
            slope[k, h] = decay * net[k, h]
        for a in range(k):
            shrinkage = decay if a < k - 1 else 0.0
            for h in range(hidden):
                slope[a, h] = shrinkage * net[a, h] - descent[a] * net[k, h]
                slope[k, h] -= descent[a] * net[a, h]
        slope[k + 1, 0] = -descent[k - 1]
        fade_mean, fade_square = 0.9 * fade_mean, 0.999 * fade_square
        step = rate * np.sqrt(1 - fade_square) / (1 - fade_mean)
        for a in range(k + 2):
            for h in range(hidden):
                mean[a, h] += 0.1 * (slope[a, h] - mean[a, h])
                square[a, h] += 0.001 * (slope[a, h] * slope[a, h] - square[a, h])
                net[a, h] -= step * mean[a, h] / (np.sqrt(square[a, h]) + 1e-8)
    return out
