"""The one solver: elastic-net paths for the logistic and squared hinge losses.

It minimises the weighted mean loss + penalty * (alpha * |b| + (1 - alpha) / 2 * b^2), as glmnet does. With
the active markers' signs fixed the problem is smooth, and conjugate gradients solve it in two or three
steps, because they start from a point extrapolated along the path and are preconditioned by an inverse
Hessian that is reused until it has cost more steps than a new one would.
"""

import numpy as np

from markerscope.core.arrays import Floats, Ints
from markerscope.core.discovery.kernels.inverse import grow, padded, shrink
from markerscope.core.discovery.kernels.linear import combine, dots, kernel
from markerscope.core.discovery.kernels.losses import derivatives
from markerscope.core.discovery.kernels.screening import screen

_MOST_STEPS = 2000
_NO_LOSS_LEFT = 1e-9
"""Separated data has no finite optimum without a penalty: stop when a step gains less than this."""


@kernel
def solve_path(
    z: Floats,
    y: Floats,
    weight: Floats,
    penalties: Floats,
    alpha: float,
    hinge: bool,
    tolerance: float,
    most: int,
) -> tuple[Ints, Floats]:
    """The rows of the design `z` that were ever used, and their coefficients (penalties by rows).

    The first is the intercept's. `weight` sums to one and is zero on padding. Penalties fall evenly on a log
    scale. A fit ends when no coefficient moves by `tolerance`, and the path once `most` markers are active.
    """
    p, width = z.shape[0] - 1, z.shape[1]
    room = padded(min(p, 2 * most + 16) + 1)
    counting = np.empty(max(p, room), np.int64)
    for j in range(len(counting)):
        counting[j] = j
    # `slot` is 0 for a marker never used, else its column in `path`, negated while it is inactive.
    slot, near, used = np.zeros(p + 1, np.int64), np.empty(p + 1, np.int64), np.empty(p + 1, np.int64)
    active = np.empty(room, np.int64)
    path, inverse = np.zeros((room, len(penalties))), np.empty((room, room))
    by_marker, by_active, by_patient = np.zeros((2, p + 1)), np.zeros((8, room)), np.zeros((7, width))
    near_gradient, anchor_gradient = by_marker[0], by_marker[1]
    beta, before, sign, descent = by_active[0], by_active[1], by_active[2], by_active[3]
    newton, direction, cross, solved = by_active[4], by_active[5], by_active[6], by_active[7]
    eta, residual, curvature, held_curvature = by_patient[0], by_patient[1], by_patient[2], by_patient[3]
    change, anchor, scratch = by_patient[4], by_patient[5], by_patient[6]

    prevalence = 0.0
    for i in range(width):
        prevalence += weight[i] * y[i]
    prevalence = min(max(prevalence, 1e-9), 1 - 1e-9)
    beta[0] = before[0] = 2 * prevalence - 1 if hinge else np.log(prevalence / (1 - prevalence))
    active[0] = used[0] = p
    # From a literal, numba would compile each kernel that these are passed to a second time.
    k, near_count, inverted = 1 + 0 * p, 0 * p, 0 * p
    used_count, debt, held_ridge, done = 1, 0, 0.0, 0

    while done < len(penalties) and (k <= most or alpha == 0):
        lasso, ridge = alpha * penalties[done], (1 - alpha) * penalties[done]
        for a in range(k):
            guess = 2 * beta[a] - before[a] if done > 1 else beta[a]
            before[a] = beta[a]
            beta[a] = guess if guess * sign[a] >= 0 else 0.0
        combine(z, active, k, beta, width, eta)
        derivatives(eta, y, weight, hinge, residual, curvature)
        dots(z, near, near_count, residual, width, near_gradient)
        converged, steps = False, 0

        while steps < _MOST_STEPS:
            if converged or (done == 0 and steps == 0):
                near_count = screen(
                    z, residual, lasso, slot, anchor, anchor_gradient, counting, near, near_gradient
                )
            # The strongest violators enter, a limited number at a time unless there is no lasso penalty.
            entered, bar = 0, lasso * (1 + 1e-6) + 1e-14
            while k < room and k <= p and (entered < 8 or alpha == 0):
                best, strongest = -1, bar
                for c in range(near_count):
                    if abs(near_gradient[c]) > strongest and slot[near[c]] <= 0:
                        best, strongest = c, abs(near_gradient[c])
                if best < 0:
                    break
                marker = near[best]
                if slot[marker] == 0:
                    used[used_count], slot[marker] = marker, used_count
                    used_count += 1
                slot[marker] = abs(slot[marker])
                active[k], beta[k], before[k] = marker, 0.0, 0.0
                sign[k] = np.sign(near_gradient[best]) if lasso > 0 else 0.0
                k, entered = k + 1, entered + 1
            if converged and entered == 0:
                break

            converged, last_gain, in_a_row = False, 0.0, 0
            while not converged and steps < _MOST_STEPS:
                steps += 1
                if inverted == 0 or 3 * debt > k:
                    for i in range(width):
                        held_curvature[i] = curvature[i]
                    inverted, held_ridge, debt, last_gain = 0, ridge, 0, 0.0
                if inverted < k:
                    grow(
                        inverse,
                        inverted,
                        k,
                        z,
                        active,
                        held_curvature,
                        held_ridge,
                        counting,
                        scratch,
                        cross,
                        solved,
                    )
                    inverted = k

                dots(z, active, k, residual, width, descent)
                for a in range(1, k):
                    descent[a] -= lasso * sign[a] + ridge * beta[a]
                combine(inverse, counting, k, descent, padded(k), newton)
                gain = carried = 0.0
                for a in range(k):
                    gain += descent[a] * newton[a]
                    carried += descent[a] * direction[a]
                momentum = gain / last_gain if gain < last_gain and abs(carried) < gain else 0.0
                slope, last_gain = gain + momentum * carried, gain
                for a in range(k):
                    direction[a] = newton[a] + momentum * direction[a]
                combine(z, active, k, direction, width, change)

                # Newton's step along the line, cut short where a coefficient would change sign.
                bend = pull = largest = 0.0
                for a in range(1, k):
                    bend += ridge * direction[a] * direction[a]
                    pull += (lasso * sign[a] + ridge * beta[a]) * direction[a]
                penalty_bend = bend
                for i in range(width):
                    bend += curvature[i] * change[i] * change[i]
                if not (slope > 0 and bend > 0):
                    converged = debt == 0
                    inverted = inverted if converged else 0
                    continue
                length, leaving = slope / bend, 0
                for a in range(k):
                    largest = max(largest, abs(direction[a]))
                    if sign[a] * (beta[a] + length * direction[a]) < 0:
                        length, leaving = -beta[a] / direction[a], a
                move = length
                while length > 0:
                    for i in range(width):
                        eta[i] += move * change[i]
                    derivatives(eta, y, weight, hinge, residual, curvature)
                    uphill = pull + length * penalty_bend
                    for i in range(width):
                        uphill -= residual[i] * change[i]
                    if uphill <= 0.5 * slope or length * largest < 1e-12:
                        break
                    length, leaving = length / 2, 0
                    move = -length
                for a in range(k):
                    beta[a] += length * direction[a]

                if leaving:
                    shrink(inverse, k, leaving, solved)
                    slot[active[leaving]] *= -1
                    k, inverted, last_gain = k - 1, k - 1, 0.0
                    active[leaving], beta[leaving] = active[k], beta[k]
                    before[leaving], sign[leaving] = before[k], sign[k]
                else:
                    converged = length * largest < tolerance
                    converged |= penalties[done] == 0 and length * slope < _NO_LOSS_LEFT * tolerance**0.5
                    in_a_row += 1
                    debt += 1 if in_a_row > 1 and not converged else 0

        if used_count > len(path):
            longer = np.zeros((2 * used_count, len(penalties)))
            for column in range(len(path)):
                for step in range(done):
                    longer[column, step] = path[column, step]
            path = longer
        for a in range(k):
            path[slot[active[a]], done] = beta[a]
        done += 1

    coefficients = np.empty((done, used_count))
    for step in range(done):
        for column in range(used_count):
            coefficients[step, column] = path[column, step]
    return used[:used_count], coefficients
