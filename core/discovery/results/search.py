"""The record of a model search."""

from dataclasses import dataclass

from markerscope.core.arrays import Floats
from markerscope.core.recipe import Family

FAMILY_WORDS: dict[Family, str] = {
    "logistic": "Logistic regression",
    "svm": "Linear SVM",
    "mlp": "Linear MLP",
    "unpenalised": "Plain logistic regression",
}


@dataclass(frozen=True, eq=False)
class Search:
    """Every configuration tried on the whole cohort. The best AUROC is optimistic: it is a maximum."""

    families: tuple[Family, ...]
    settings: tuple[str, ...]
    aucs: Floats
    sensitivities: Floats
    specificities: Floats
    """Configurations by decision thresholds."""
    best: int
