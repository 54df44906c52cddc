"""One study of a validation."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from markerscope.core.arrays import Mask
from markerscope.core.errors import listed
from markerscope.core.evaluation.cutoffs import band_names
from markerscope.core.evaluation.proportions import Estimate, share
from markerscope.core.evaluation.roc import Auroc, auroc
from markerscope.core.evaluation.small_samples import FEW, is_small, with_safe_interval
from markerscope.core.scores import Scores
from markerscope.core.signature import Cutoffs


@dataclass(frozen=True, eq=False)
class Part:
    """One cohort, or one study of it."""

    name: str
    scores: Scores
    """External; or apparent, and outside every summary, when all its patients were in training."""
    training: int
    repeated: int
    unscored: int
    """Patients left out: seen in training, counted in an earlier cohort, or lacking too many values."""

    @cached_property
    def auroc(self) -> Auroc | None:
        return with_safe_interval(auroc(self.scores)) if 0 < self.scores.events < self.scores.n else None

    @property
    def external(self) -> bool:
        return self.scores.basis == "external"

    @property
    def remark(self) -> str:
        if not self.external:
            return "Training patients: optimistic, and not pooled"
        counts = {"in training": self.training, "counted already": self.repeated, "unscored": self.unscored}
        left = [f"{count:,} {why}" for why, count in counts.items() if count]
        lone = ["One outcome only, so no AUROC"] * (self.auroc is None and self.scores.n > 0)
        few = [f"Under {FEW} of one outcome, so rough"] * bool(self.auroc and is_small(self.auroc))
        return "; ".join([*lone, *few, *[f"Left out: {listed(left)}"] * bool(left)])

    def rates(self, cutoffs: Cutoffs) -> tuple[Estimate, Estimate]:
        """Sensitivity at rule-out and specificity at rule-in."""
        band, event = band_names(self.scores.values[self.scores.used], cutoffs), self._event
        found, cleared = (band[event] != "low").sum(), (band[~event] != "high").sum()
        return share(int(found), int(event.sum())), share(int(cleared), int((~event).sum()))

    def to_dict(self, cutoffs: Cutoffs | None) -> dict[str, Any]:
        result: dict[str, Any] = {"name": self.name, "n": self.scores.n, "events": self.scores.events}
        result |= {"auc": self.auroc and self.auroc.auc, "ci": self.auroc and self.auroc.ci}
        result |= {"basis": self.scores.basis, "overlap": self.training, "note": self.remark}
        if cutoffs:
            rates = (rate.value for rate in self.rates(cutoffs))
            result |= zip(("rule_out_sensitivity", "rule_in_specificity"), rates, strict=True)
        return result

    @property
    def _event(self) -> Mask:
        return self.scores.cohort.y[self.scores.used] == 1
