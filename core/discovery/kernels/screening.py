"""Finds the markers that may enter the model, without computing most gradients."""

import numpy as np

from markerscope.core.arrays import Floats, Ints
from markerscope.core.discovery.kernels.linear import dots, kernel


@kernel
def screen(
    z: Floats,
    residual: Floats,
    level: float,
    slot: Ints,
    anchor: Floats,
    anchor_gradient: Floats,
    counting: Ints,
    near: Ints,
    gradient: Floats,
) -> int:
    """List in `near`, with their gradients, inactive markers that include all whose gradient passes `level`.

    Write the residual as `share` times an earlier one, the anchor, plus a remainder. By Cauchy-Schwarz a
    gradient is at most `share` times its anchor value plus the remainder's length times the marker's. The
    bound is safe, and the anchor moves when it rules out too little.
    """
    p, width = z.shape[0] - 1, z.shape[1]
    along = anchor_length = length = 0.0
    for i in range(width):
        along += residual[i] * anchor[i]
        anchor_length += anchor[i] * anchor[i]
        length += residual[i] * residual[i]
    if along > 0 and p > 8 * width:
        share = along / anchor_length
        least = (level - np.sqrt(width * max(length - share * along, 0.0))) / share
        count = 0
        for j in range(p):
            near[count] = j
            count += (abs(anchor_gradient[j]) > least) & (slot[j] <= 0)
        if count < p // 6:
            dots(z, near, count, residual, width, gradient)
            return count
    for i in range(width):
        anchor[i] = residual[i]
    dots(z, counting, p, residual, width, anchor_gradient)
    count = 0
    for j in range(p):
        near[count], gradient[count] = j, anchor_gradient[j]
        count += (abs(anchor_gradient[j]) > 0.85 * level) & (slot[j] <= 0)
    return count
