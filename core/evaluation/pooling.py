"""Random-effects meta-analysis, with the conventions of R's metafor."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import chdtrc, expit, logit, ndtr, ndtri, stdtr, stdtrit

from markerscope.core.arrays import Floats
from markerscope.core.errors import UserError
from markerscope.core.evaluation.roc import Auroc
from markerscope.core.evaluation.small_samples import expected_variance, is_small, score_interval

PREDICTING = 5


@dataclass(frozen=True, eq=False)
class Pooled:
    k: int
    effect: float
    se: float
    ci: tuple[float, float]
    prediction: tuple[float, float]
    """Where the true effect in a further study should fall."""
    p: float
    tau2: float
    i2: float
    """The share of the variation, from 0 to 1, that chance doesn't explain."""
    q: float
    q_p: float
    weights: Floats
    """One for each effect given, summing to 1; zero for those left out."""


def pool(
    effects: ArrayLike,
    variances: ArrayLike,
    *,
    method: Literal["REML", "DL"] = "REML",
    knapp_hartung: bool = False,
) -> Pooled:
    """The mean of effects that differ between studies, with 95% intervals.

    An effect without a positive, finite variance is left out. One study gives its own interval, and NaN for
    heterogeneity. With fewer than about five studies the variance between them is poorly known.
    """
    y, v = np.asarray(effects, dtype=float), np.asarray(variances, dtype=float)
    usable = np.isfinite(y) & np.isfinite(v) & (v > 0)
    y, v, k = y[usable], v[usable], int(usable.sum())
    if not k:
        raise UserError("No study has an estimate with a variance, so there is nothing to pool.")
    tau2 = _between_variance(y, v, method) if k > 1 else 0.0
    w, fixed = 1 / (v + tau2), 1 / v
    effect = float(np.average(y, weights=w))
    variance, quantile = 1 / w.sum(), ndtri(0.975)
    p = 2 * ndtr(-abs(effect) / np.sqrt(variance))
    if knapp_hartung and k > 1 and np.ptp(y) > 0:
        variance *= np.sum(w * (y - effect) ** 2) / (k - 1)
        quantile, p = stdtrit(k - 1, 0.975), 2 * stdtr(k - 1, -abs(effect) / np.sqrt(variance))
    half, wide = float(quantile * np.sqrt(variance)), float(quantile * np.sqrt(variance + tau2))
    q = q_p = i2 = np.nan
    if k > 1:
        q = float(np.sum(fixed * (y - np.average(y, weights=fixed)) ** 2))
        typical = (k - 1) * fixed.sum() / (fixed.sum() ** 2 - np.sum(fixed**2))
        q_p, i2 = float(chdtrc(k - 1, q)), float(tau2 / (tau2 + typical))
    else:
        tau2 = wide = np.nan
    weights = np.zeros(len(usable))
    weights[usable] = w / w.sum()
    ci, prediction = (effect - half, effect + half), (effect - wide, effect + wide)
    return Pooled(k, effect, float(np.sqrt(variance)), ci, prediction, float(p), tau2, i2, q, q_p, weights)


def _between_variance(y: Floats, v: Floats, method: str) -> float:
    # PyMARE leaves one of its own files open as it loads.
    warnings.filterwarnings("ignore", "unclosed file.*pymare", ResourceWarning)
    from pymare.estimators import DerSimonianLaird, VarianceBasedLikelihoodEstimator

    estimator = (
        VarianceBasedLikelihoodEstimator(method="REML", small_sample_correction="wald")
        if method == "REML"
        else DerSimonianLaird(small_sample_correction="wald")
    )
    return float(estimator.fit(y=y, v=v, X=np.ones((len(y), 1))).params_["tau2"].item())


@dataclass(frozen=True, eq=False)
class PooledAuroc:
    auc: float
    ci: tuple[float, float]
    prediction: tuple[float, float] | None
    """The true AUROC of a further study. It needs `PREDICTING` studies that are not small."""
    logit: Pooled


def pool_aurocs(aurocs: Sequence[Auroc], *, knapp_hartung: bool = False) -> PooledAuroc:
    """AUROCs pooled by REML on the logit scale.

    A small study's own logit and variance would pull the summary towards 0.5. It enters by the tangent to the
    logit at the studies' mean, with the variance expected there. When all are small, the summary is their
    weighted mean, with a score interval.

    The prediction interval has t on k - 2 degrees of freedom (Higgins, Thompson and Spiegelhalter 2009),
    where metafor's default, and so `pool`, has z.
    """
    areas, small = np.array([each.auc for each in aurocs]), [is_small(each) for each in aurocs]
    sizes = [each.events * (each.n - each.events) / (each.n + 1) for each in aurocs]
    centre = _off_the_edge(float(np.average(areas, weights=sizes)), sum(each.n for each in aurocs))
    effects, variances = np.array([_on_logit_scale(each, centre) for each in aurocs]).T
    pooled = pool(effects, variances, knapp_hartung=knapp_hartung)
    auc, low, high = expit([pooled.effect, *pooled.ci]).tolist()
    if all(small):
        auc, between = float(np.average(areas, weights=pooled.weights)), np.nan_to_num(pooled.tau2)
        between *= (centre * (1 - centre)) ** 2
        low, high = score_interval(
            auc, lambda area: pooled.weights**2 @ [expected_variance(one, area) + between for one in aurocs]
        )
    prediction = None
    if small.count(False) >= PREDICTING:
        half = stdtrit(pooled.k - 2, 0.975) * np.sqrt(pooled.se**2 + pooled.tau2)
        prediction = float(expit(pooled.effect - half)), float(expit(pooled.effect + half))
    return PooledAuroc(auc, (low, high), prediction, pooled)


def _on_logit_scale(result: Auroc, centre: float) -> tuple[float, float]:
    if is_small(result):
        slope = 1 / (centre * (1 - centre))
        return logit(centre) + slope * (result.auc - centre), slope**2 * expected_variance(result, centre)
    area, variance = result.auc, result.variance
    if not (variance > 1e-15 and 0 < area < 1):
        # Perfect separation has no DeLong variance, and leaving the study out would bias the summary.
        area = _off_the_edge(area, result.n)
        variance = expected_variance(result, area)
    return logit(area), variance / (area * (1 - area)) ** 2


def _off_the_edge(area: float, n: int) -> float:
    """Moved half a patient towards 0.5."""
    return (area * n + 0.5) / (n + 1)
