"""The smallest cohort to develop a risk model in (Riley et al. 2020, BMJ 368:m441), as in pmsampsize."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import log_expit, logit, ndtri, roots_hermitenorm

from markerscope.core.errors import UserError

CRITERIA = (
    "Little overfitting: coefficients need little shrinkage",
    "Little optimism: apparent R² is within 0.05 of the true one",
    "The overall risk is known to within 5 points",
)


@dataclass(frozen=True)
class SampleSize:
    by_criterion: tuple[int, int, int]
    """The patients needed for each of `CRITERIA`."""
    prevalence: float
    r2: float
    """Cox and Snell's."""
    max_r2: float
    shrinkage: float

    @property
    def n(self) -> int:
        return max(self.by_criterion)

    @property
    def events(self) -> int:
        return math.ceil(round(self.n * self.prevalence, 9))


def riley(
    *,
    parameters: int,
    prevalence: float,
    auc: float | None = None,
    r2: float | None = None,
    nagelkerke: float | None = None,
    shrinkage: float = 0.9,
) -> SampleSize:
    """Give the model's expected performance as one of `auc`, `r2` (Cox and Snell's) or `nagelkerke`.

    `parameters` is every candidate that the data is asked about. Counting only the markers that end up in
    a signature gives a lower bound, which holds if they were chosen in advance.
    """
    _require(parameters >= 1, "A model needs at least one parameter.")
    _require(0 < prevalence < 1, f"The prevalence must lie between 0 and 1, not {prevalence:g}.")
    _require(0 < shrinkage < 1, f"The shrinkage must lie between 0 and 1, not {shrinkage:g}.")
    _require([auc, r2, nagelkerke].count(None) == 2, "Give exactly one of auc, r2 and nagelkerke.")
    entropy = -prevalence * math.log(prevalence) - (1 - prevalence) * math.log1p(-prevalence)
    max_r2 = -math.expm1(-2 * entropy)
    if auc is not None:
        _require(0.5 < auc < 1, f"The expected AUROC must lie between 0.5 and 1, not {auc:g}.")
        r2 = -math.expm1(-2 * (entropy - _log_loss(auc, prevalence)))
    elif r2 is None:
        r2 = round((nagelkerke or 0) * max_r2, 3)  # pmsampsize rounds here
    most = min(max_r2, shrinkage)
    _require(0 < r2 < most, f"Cox and Snell's R² must lie between 0 and {most:.3f} here, not {r2:g}.")
    for_optimism = r2 / (r2 + 0.05 * max_r2)
    first, second = (
        math.ceil(parameters / ((s - 1) * math.log1p(-r2 / s))) for s in (shrinkage, for_optimism)
    )
    third = math.ceil((1.96 / 0.05) ** 2 * prevalence * (1 - prevalence))
    return SampleSize((first, second, third), prevalence, r2, max_r2, max(shrinkage, for_optimism))


def _log_loss(auc: float, prevalence: float) -> float:
    """The expected loss of the true model, when the score is normal in each class with the same variance."""
    gap = np.sqrt(2) * ndtri(auc)
    nodes, weights = roots_hermitenorm(96)
    log_odds = logit(prevalence) + gap * nodes
    loss = prevalence * log_expit(log_odds + gap**2 / 2) + (1 - prevalence) * log_expit(gap**2 / 2 - log_odds)
    return float(-loss @ weights / weights.sum())


def _require(holds: bool, message: str) -> None:
    if not holds:
        raise UserError(message)
