"""The result of a recipe on a cohort."""

from dataclasses import dataclass

from markerscope.core.cohort.cohort import Cohort
from markerscope.core.discovery.searched import Search
from markerscope.core.evaluation.comparison import Comparison, compare_all
from markerscope.core.evaluation.roc import Auroc, auroc
from markerscope.core.recipe import Harmonisation, Recipe, Scheme
from markerscope.core.scores import Scores
from markerscope.core.signature import Signature


@dataclass(frozen=True)
class Protocol:
    """The figure that a paper would print for this recipe."""

    name: str
    auc: float
    flaw: str
    """Why it is optimistic, as the end of a sentence that starts "It is higher because"."""


@dataclass(frozen=True, eq=False, repr=False)
class Discovery:
    recipe: Recipe
    held_out: Scores
    """Each patient's risk from models that never saw them, selection and tuning included.

    Its basis is "apparent" for a panel picked by hand on this cohort.
    """
    apparent: Scores
    """The final signature on the patients it was fitted to."""
    frequencies: dict[str, float]
    """The share of training folds that chose each marker, most often first."""
    signature: Signature
    scheme: Scheme
    harmonisation: Harmonisation
    """What the recipe's "auto" settings came to."""
    model: str
    search: Search
    protocol: Protocol | None

    def __repr__(self) -> str:
        return f"<Discovery of {', '.join(self.signature.markers)}: {self.held_out.basis} AUROC {self.auroc}>"

    @property
    def cohort(self) -> Cohort:
        return self.held_out.cohort

    @property
    def auroc(self) -> Auroc:
        """The headline."""
        return auroc(self.held_out)

    @property
    def comparisons(self) -> list[Comparison]:
        return compare_all(self.held_out)
