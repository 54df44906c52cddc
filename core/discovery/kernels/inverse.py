"""The inverse Hessian of the active markers, updated as they come and go. Spare cells are kept at zero."""

from markerscope.core.arrays import Floats, Ints
from markerscope.core.discovery.kernels.linear import LANES, combine, dots, kernel


@kernel
def padded(count: int) -> int:
    return (count + LANES - 1) // LANES * LANES


@kernel
def grow(
    inverse: Floats,
    start: int,
    stop: int,
    z: Floats,
    active: Ints,
    curvature: Floats,
    ridge: float,
    counting: Ints,
    weighted: Floats,
    cross: Floats,
    solved: Floats,
) -> None:
    """Border the inverse with the markers at `start` up to `stop`. The last three arrays are scratch."""
    for k in range(start, stop):
        marker, length = active[k], padded(k + 1)
        for i in range(z.shape[1]):
            weighted[i] = curvature[i] * z[marker, i]
        dots(z, active, k + 1, weighted, z.shape[1], cross)
        for a in range(k + 1):
            for b in range(k, length):
                inverse[a, b] = 0.0
        for b in range(k):
            inverse[k, b] = 0.0
        combine(inverse, counting, k, cross, length, solved)
        pivot = cross[k] + (ridge if k else 0.0)
        for a in range(k):
            pivot -= cross[a] * solved[a]
        # The floor keeps steps finite when a marker is a combination of the others.
        scale = 1 / max(pivot, 1e-8 * cross[k], 1e-300)
        solved[k] = -1.0
        for a in range(k + 1):
            factor = solved[a] * scale
            for b in range(length):
                inverse[a, b] += factor * solved[b]


@kernel
def shrink(inverse: Floats, count: int, leaving: int, column: Floats) -> None:
    """Take out the marker at `leaving`; the last of the `count` takes its place. `column` is scratch."""
    last, length = count - 1, padded(count)
    for b in range(length):
        column[b] = inverse[leaving, b]
    for a in range(count):
        factor = column[a] / column[leaving]
        for b in range(length):
            inverse[a, b] -= factor * column[b]
        inverse[a, leaving] = inverse[a, last]
        inverse[a, last] = 0.0
    for b in range(length):
        inverse[leaving, b] = inverse[last, b]
