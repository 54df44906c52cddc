"""Every setting of an analysis."""

from typing import Literal, Self

from pydantic import Field, model_validator

from markerscope.core.cohort.plan import Plan
from markerscope.core.stored import Stored

Normalisation = Literal["log", "cpm", "normexp", "quantile", "nanostring"]
Harmonisation = Literal["none", "coconut", "combat", "standardise"]
Imputation = Literal["median", "minimum", "neighbours"]
Selector = Literal["elastic-net", "correlation", "forward", "stability", "fixed"]
StabilityRule = Literal["top", "threshold", "quartile"]
Family = Literal["logistic", "svm", "mlp", "unpenalised"]
Scheme = Literal["random", "grouped", "loso"]

LARGEST_PANEL = 50


class Recipe(Stored):
    """The defaults are the default recipe; `presets` has the papers'. Saved files spell out every field."""

    format: Literal["markerscope.recipe"] = "markerscope.recipe"
    version: Literal[1] = 1
    name: str = "default"
    seed: int = Field(default=0, ge=0, lt=2**32)
    cohort: Plan | None = None
    """How to read and shape the data. Exported recipes carry it; analyses take the cohort as given."""

    with_scores: bool = False
    """Let the comparators and numeric covariates compete with the markers."""
    normalise: tuple[Normalisation, ...] = ()
    harmonise: Harmonisation | Literal["auto"] = "auto"
    max_missing: float = Field(default=0.7, ge=0, lt=1)
    """Markers with a greater share of missing values are dropped."""
    impute: Imputation = "median"
    log_skewed: bool = True
    """Take the log of markers with a long upper tail."""

    selector: Selector = "elastic-net"
    size: int = Field(default=6, ge=1, le=LARGEST_PANEL)
    """The most markers in the signature."""
    panel: tuple[str, ...] = ()
    """The markers of the fixed selector."""
    prespecified: bool = False
    """The panel, or the user's own list of candidates, was chosen without looking at this cohort."""
    subsamples: int = Field(default=100, ge=2, le=10_000)
    subsample_share: float = Field(default=0.75, ge=0.3, le=0.95)
    penalty_folds: int = Field(default=10, ge=3, le=20)
    """Folds that choose the penalty within each subsample."""
    keep: StabilityRule = "top"
    threshold: float = Field(default=0.75, ge=0, lt=1)
    """The threshold rule keeps markers that both methods chose in more than this share of subsamples."""

    models: tuple[Family, ...] = Field(default=("logistic",), min_length=1)
    configurations: int = Field(default=20, ge=1, le=1000)
    """For each kind of model."""
    vary_penalty: bool = False
    """Search lasso and elastic-net penalties and balanced class weights, besides plain ridge."""
    rank_by: Literal["deviance", "auroc"] = "deviance"

    cv: Scheme | Literal["auto"] = "auto"
    folds: int = Field(default=5, ge=2, le=20)
    repeats: int | None = Field(default=None, ge=1, le=100)
    """Of the outer cross-validation. Unset, it is ten for small cohorts and fewer for large."""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.selector == "fixed" and not self.panel:
            raise ValueError(
                "A fixed panel needs at least one marker: name them, or choose another selector."
            )
        if len(set(self.panel)) < len(self.panel) or len(set(self.models)) < len(self.models):
            raise ValueError("A recipe can't name a marker or a kind of model twice.")
        if "svm" in self.models and self.rank_by == "deviance":
            raise ValueError("An SVM gives no probabilities to rank by deviance: rank the models by AUROC.")
        return self
