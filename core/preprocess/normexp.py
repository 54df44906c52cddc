"""Normal-exponential background correction for microarray intensities."""

import numpy as np

from markerscope.core.arrays import Floats

_BINS = 2000
"""Larger arrays are fitted on the means of this many equal slices of their sorted values."""


def normexp(intensities: Floats) -> Floats:
    """One array's expected signal, given that it is exponential and that normal noise was added to it.

    Fitted by maximum likelihood (Silver, Ritchie and Smyth 2009, Biostatistics 10:352). It misleads on a
    small panel, or on an array whose unexpressed probes were removed: there is then no background to see.
    """
    from scipy.optimize import minimize

    values = np.sort(intensities[~np.isnan(intensities)])
    if not len(values) or values[0] == values[-1]:
        return intensities
    origin = np.quantile(values, 0.05)
    unit = np.quantile(values, 0.25) - values[0] or values.std()
    edges = np.linspace(0, len(values), min(len(values), _BINS) + 1).astype(int)
    points = (np.add.reduceat(values, edges[:-1]) / np.diff(edges) - origin) / unit
    weights = np.diff(edges) / len(values)
    start = [0.0, -1.0, np.log(max(weights @ points, 0.1))]
    bounds = [(None, None), (-10, 20), (-10, 30)]
    # The default, L-BFGS-B, spends ten times as long waking BLAS threads.
    fit = minimize(_loss, start, (points, weights), "SLSQP", jac=True, bounds=bounds, tol=1e-12)
    mean = origin + unit * fit.x[0]
    sd, signal = unit * np.exp(fit.x[1:])
    z = (intensities - mean) / sd - sd / signal
    return sd * np.maximum(z + _mills(z), 0)


def _loss(parameters: Floats, points: Floats, weights: Floats) -> tuple[float, Floats]:
    """The negative log likelihood and its gradient in the noise's mean, its log sd and the log signal."""
    from scipy.special import log_ndtr

    sd, signal = np.exp(parameters[1:])
    above, rate = points - parameters[0], sd / signal
    z = above / sd - rate
    mills = _mills(z)
    likelihood = -parameters[2] - above / signal + rate**2 / 2 + log_ndtr(z)
    slopes = [
        1 / signal - mills / sd,
        rate**2 - mills * (above / sd + rate),
        above / signal - 1 - rate**2 + mills * rate,
    ]
    return -float(weights @ likelihood), -(np.array(slopes) @ weights)


def _mills(z: Floats) -> Floats:
    """The normal density over the normal distribution function."""
    from scipy.special import erfcx

    return np.sqrt(2 / np.pi) / erfcx(-z / np.sqrt(2))
