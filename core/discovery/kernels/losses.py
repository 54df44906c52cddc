"""First and second derivatives of the two losses."""

from typing import cast

import numpy as np

from markerscope.core.arrays import Floats
from markerscope.core.discovery.kernels.linear import kernel

LOGISTIC = cast(bool, np.False_)
"""For `hinge` within a kernel. A literal False would make numba compile its callee a second time."""


@kernel
def derivatives(
    eta: Floats, y: Floats, weight: Floats, hinge: bool, residual: Floats, curvature: Floats
) -> None:
    """Fill in minus the weighted slope, and the weighted curvature, of the logistic or squared hinge loss."""
    if hinge:
        for i in range(len(eta)):
            side = 2 * y[i] - 1
            shortfall = max(1 - side * eta[i], 0.0)
            residual[i] = 2 * weight[i] * side * shortfall
            curvature[i] = 2 * weight[i] if shortfall > 0 else 1e-6 * weight[i]
        return
    for i in range(len(eta)):
        # exp(-eta) as a series for exp(-eta / 256), squared eight times. Unlike libm's, it vectorises;
        # its relative error is below 1e-12.
        t = min(max(eta[i], -36.0), 36.0) * (-1 / 256)
        odds = 1 / 720 + t * (1 / 5040 + t * (1 / 40320 + t * (1 / 362880)))
        odds = 1 + t * (1 + t * (1 / 2 + t * (1 / 6 + t * (1 / 24 + t * (1 / 120 + t * odds)))))
        for _ in range(8):
            odds *= odds
        risk = 1 / (1 + odds)
        residual[i] = weight[i] * (y[i] - risk)
        curvature[i] = weight[i] * risk * risk * odds
