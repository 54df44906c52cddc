"""Logistic regression for inference: standard errors, separation, Firth's penalty and Rubin's rules."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, ndtr, stdtr, stdtrit

from markerscope.core.arrays import Floats, Mask

_STEPS, _FIRTH_STEPS, _TOLERANCE = 30, 200, 1e-8


@dataclass(frozen=True)
class Fit:
    coefficients: Floats
    variances: Floats
    deviance: float
    """Penalised, for a fit by Firth's method."""
    converged: bool
    """A plain fit that did not converge has no maximum: the predictors separate the outcomes."""


def fit(
    X: Floats,
    event: Mask,
    *,
    offset: Floats | float = 0.0,
    firth: bool = False,
    start: Floats | None = None,
    fixed: int | None = None,
) -> Fit:
    """Newton's method. `X` holds the intercept's column too, and the term `fixed` stays at its start.

    Firth's (1993) penalty gives finite estimates under separation (Heinze and Schemper 2002).
    """
    terms = X.shape[1]
    coefficients = np.zeros(terms) if start is None else start
    free = np.arange(terms) != fixed
    deviance, gradient, information = _state(X, event, X @ coefficients + offset, firth)
    for _ in range(_FIRTH_STEPS if firth else _STEPS):
        scale = np.sqrt(np.diag(information))
        if not scale.all() or np.linalg.cond(information / np.outer(scale, scale)) > 1e13:
            break
        step = np.zeros(terms)
        step[free] = np.linalg.solve(information[np.ix_(free, free)], gradient[free])
        if np.abs(X @ step).max() < _TOLERANCE:
            plain = _state(X, event, X @ coefficients + offset, False)[2] if firth else information
            return Fit(coefficients, np.diag(np.linalg.inv(plain)), deviance, True)
        no_worse = deviance + 1e-9 * (1 + abs(deviance))
        while (trial := _state(X, event, X @ (coefficients + step) + offset, firth))[0] > no_worse:
            step /= 2
        coefficients, (deviance, gradient, information) = coefficients + step, trial
    return Fit(coefficients, np.full(terms, np.nan), deviance, False)


def _state(X: Floats, event: Mask, linear: Floats, firth: bool) -> tuple[float, Floats, Floats]:
    """The deviance, and the gradient and curvature for the next step."""
    risk, safety = expit(linear), expit(-linear)
    weighted = X * (risk * safety)[:, None]
    information, residual = X.T @ weighted, np.where(event, safety, -risk)
    deviance = 2 * np.logaddexp(0, np.where(event, -linear, linear)).sum()
    if firth:
        sign, log_determinant = np.linalg.slogdet(information)
        deviance = deviance - log_determinant if sign > 0 else np.inf
        leverage = ((weighted @ np.linalg.pinv(information, hermitian=True)) * X).sum(axis=1)
        residual = residual + leverage * (0.5 - risk)
        # Without the penalty's own curvature, the term of a one-patient category overshoots for ever.
        information = X.T @ (weighted * (1 + leverage)[:, None])
    return float(deviance), X.T @ residual, information


@dataclass(frozen=True)
class Pooled:
    """One value for each term."""

    estimate: Floats
    se: Floats
    df: Floats
    low: Floats
    high: Floats
    p: Floats


def pool(fits: Sequence[Fit], n: int) -> Pooled:
    """Rubin's rules with Barnard and Rubin's (1999) degrees of freedom. One fit gets Wald's interval."""
    coefficients = np.array([one.coefficients for one in fits])
    m, terms = coefficients.shape
    estimate, variance = coefficients.mean(axis=0), np.mean([one.variances for one in fits], axis=0)
    df = np.full(terms, np.inf)
    if m > 1:
        between = (1 + 1 / m) * coefficients.var(axis=0, ddof=1)
        variance = variance + between
        lost, complete = between / variance, n - terms
        observed = (complete + 1) / (complete + 3) * complete * (1 - lost)
        df = 1 / (lost**2 / (m - 1) + 1 / observed)
    se = np.sqrt(variance)
    half = stdtrit(df, 0.975) * se
    return Pooled(estimate, se, df, estimate - half, estimate + half, 2 * stdtr(df, -np.abs(estimate) / se))


def profile(designs: Sequence[Floats], event: Mask, fits: Sequence[Fit], term: int) -> tuple[float, ...]:
    """The 95% limits and p for one term of Firth fits, from their penalised likelihood profiles.

    Wald's interval fails under separation. Imputations are combined as in Heinze, Ploner and Beyea (2013).
    """
    from scipy.optimize import brentq

    def below(value: float) -> float:
        roots = []
        for X, best in zip(designs, fits, strict=True):
            start = np.where(np.arange(X.shape[1]) == term, value, best.coefficients)
            excess = fit(X, event, firth=True, start=start, fixed=term).deviance - best.deviance
            roots.append(np.sign(value - best.coefficients[term]) * np.sqrt(max(excess, 0)))
        return float(ndtr(roots).mean())

    def limit(side: int) -> float:
        target = 0.5 + 0.475 * side
        near = float(np.mean([one.coefficients[term] for one in fits]))
        reach = 2 * side * float(np.sqrt(fits[0].variances[term]))
        while side * (below(near + reach) - target) < 0:
            near += reach
        return brentq(lambda value: below(value) - target, near, near + reach, xtol=1e-4)

    at_zero = below(0)
    return limit(-1), limit(1), 2 * min(at_zero, 1 - at_zero)
