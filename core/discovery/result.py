"""The result of a recipe on a cohort."""

from dataclasses import dataclass

from markerscope.core.cohort.cohort import Cohort
from markerscope.core.recipe import Recipe
from markerscope.core.scores import Scores
from markerscope.core.signature import Signature


@dataclass(frozen=True, eq=False)
class Discovery:
    recipe: Recipe
    held_out: Scores
    """Each patient's risk from models that never saw them, selection and tuning included."""
    apparent: Scores
    """The final signature on the patients it was fitted to."""
    frequencies: dict[str, float]
    """The share of training folds that chose each marker."""
    signature: Signature

    @property
    def cohort(self) -> Cohort:
        return self.held_out.cohort
