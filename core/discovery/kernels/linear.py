"""Small linear algebra on designs.

A design holds one standardised marker in each row, and a last row of ones for the intercept. Its patients
are padded with zeros to a multiple of the vector width, which matters when there are only forty of them.
"""

import numpy as np
from numba import njit

from markerscope.core.arrays import Floats, Ints

kernel = njit(cache=True, nogil=True, error_model="numpy", fastmath={"reassoc", "contract", "nsz", "arcp"})
exact_kernel = njit(cache=True, nogil=True, error_model="numpy")
"""For sums whose order must not vary, so that identical patients stay tied."""

LANES = 8


@kernel
def design(markers: Floats, rows: Ints) -> tuple[Floats, Floats, Floats]:
    """The design for some patients of `markers` (markers by patients), with the means and 1 / SDs used.

    The SD divides by n, as glmnet's does. A constant marker becomes zeros.
    """
    p, n = markers.shape[0], len(rows)
    width = (n + LANES - 1) // LANES * LANES
    out, means, inverse_sds = np.empty((p + 1, width)), np.empty(p), np.empty(p)
    for j in range(p):
        first, total, squares = markers[j, rows[0]], 0.0, 0.0
        for i in range(n):
            out[j, i] = markers[j, rows[i]] - first
        for i in range(n):
            total += out[j, i]
            squares += out[j, i] * out[j, i]
        shift = total / n
        variance = squares / n - shift * shift
        inverse = 1 / np.sqrt(variance) if variance > 1e-26 * first * first else 0.0
        for i in range(n):
            out[j, i] = (out[j, i] - shift) * inverse
        for i in range(n, width):
            out[j, i] = 0.0
        means[j], inverse_sds[j] = first + shift, inverse
    for i in range(width):
        out[p, i] = i < n
    return out, means, inverse_sds


@kernel
def dots(matrix: Floats, rows: Ints, count: int, vector: Floats, length: int, out: Floats) -> None:
    """out[a] = matrix[rows[a]] . vector for the first `count` rows, four at a time."""
    last = count - 1
    for a in range(0, count, 4):
        b, c, d = min(a + 1, last), min(a + 2, last), min(a + 3, last)
        ra, rb, rc, rd = rows[a], rows[b], rows[c], rows[d]
        sa = sb = sc = sd = 0.0
        for i in range(length):
            sa += matrix[ra, i] * vector[i]
            sb += matrix[rb, i] * vector[i]
            sc += matrix[rc, i] * vector[i]
            sd += matrix[rd, i] * vector[i]
        out[d], out[c], out[b], out[a] = sd, sc, sb, sa


@kernel
def combine(matrix: Floats, rows: Ints, count: int, weights: Floats, length: int, out: Floats) -> None:
    """out = the weighted sum of the first `count` rows, four at a time."""
    last = count - 1
    for i in range(length):
        out[i] = 0.0
    for a in range(0, count, 4):
        ra, rb, rc, rd = rows[a], rows[min(a + 1, last)], rows[min(a + 2, last)], rows[min(a + 3, last)]
        wa = weights[a]
        wb = weights[a + 1] if a + 1 < count else 0.0
        wc = weights[a + 2] if a + 2 < count else 0.0
        wd = weights[a + 3] if a + 3 < count else 0.0
        for i in range(length):
            out[i] += wa * matrix[ra, i] + wb * matrix[rb, i] + wc * matrix[rc, i] + wd * matrix[rd, i]


@kernel
def in_own_units(columns: Ints, path: Floats, means: Floats, inverse_sds: Floats) -> tuple[Floats, Floats]:
    """Undo a design's standardising. Each row of `path` has an intercept, then a weight for each column."""
    intercepts, coefficients = np.empty(len(path)), np.empty((len(path), len(columns)))
    for model in range(len(path)):
        intercept = path[model, 0]
        for a in range(len(columns)):
            coefficients[model, a] = path[model, a + 1] * inverse_sds[columns[a]]
            intercept -= coefficients[model, a] * means[columns[a]]
        intercepts[model] = intercept
    return intercepts, coefficients


@exact_kernel
def predict(markers: Floats, rows: Ints, columns: Ints, intercepts: Floats, coefficients: Floats) -> Floats:
    """Linear scores (models by `rows`) from `coefficients` (models by `columns`)."""
    picked = np.empty((len(columns), len(rows)))
    for a in range(len(columns)):
        for i in range(len(rows)):
            picked[a, i] = markers[columns[a], rows[i]]
    out = np.empty((len(intercepts), len(rows)))
    for model in range(len(intercepts)):
        for i in range(len(rows)):
            out[model, i] = intercepts[model]
        for a in range(len(columns)):
            coefficient = coefficients[model, a]
            if coefficient != 0:
                for i in range(len(rows)):
                    out[model, i] += coefficient * picked[a, i]
    return out
