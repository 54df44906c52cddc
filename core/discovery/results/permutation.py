"""A recipe's held-out AUROC against what it reaches on shuffled outcomes."""

from dataclasses import dataclass

from markerscope.core.arrays import Floats
from markerscope.core.cohort.cohort import Cohort
from markerscope.core.recipe import Recipe


@dataclass(frozen=True, eq=False, repr=False)
class Permutation:
    cohort: Cohort
    recipe: Recipe
    observed: float
    null: Floats
    hand_picked: bool = False

    def __repr__(self) -> str:
        return f"<Permutation: {self.sentence}>"

    @property
    def reached(self) -> int:
        return int((self.null >= self.observed).sum())

    @property
    def p(self) -> float:
        return (1 + self.reached) / (1 + len(self.null))

    @property
    def sentence(self) -> str:
        verdict = "Chance is unlikely to do this" if self.p <= 0.05 else "Chance could do this"
        within = " within each study" if self.cohort.studies is not None else ""
        caveat = " The hand-picking of the markers is not repeated, so this flatters them." * self.hand_picked
        return (
            f"{verdict}: with outcomes shuffled{within} and the whole recipe repeated, {self.reached:,} of "
            f"{len(self.null):,} runs reached the real AUROC of {self.observed:.3f} "
            f"(p = {self.p:.2g}).{caveat}"
        )
