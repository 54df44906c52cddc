"""The result of a recipe on a cohort."""

import math
from dataclasses import dataclass

import pandas as pd

from markerscope.core.cohort.cohort import Cohort
from markerscope.core.discovery.results.search import Search
from markerscope.core.evaluation.comparison import Comparison, compare_all
from markerscope.core.evaluation.roc import Auroc, auroc, study_caveat
from markerscope.core.evaluation.uncertainty import studies_of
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
    def hand_picked(self) -> bool:
        return self.held_out.basis == "apparent"

    @property
    def auroc(self) -> Auroc:
        """The headline."""
        return auroc(self.held_out)

    @property
    def sentence(self) -> str:
        area, count = self.auroc, len(self.signature.terms)
        markers = f"{count} marker{'s' * (count != 1)}"
        if self.hand_picked:
            return (
                f"This hand-picked panel of {markers} reaches an AUROC of {area} in cross-validation. That "
                "is optimistic if it was picked after looking at these patients: then only another cohort "
                "can test it."
            )
        unseen = f"an AUROC of {area} in patients it has not seen."
        finding = (
            f"A signature of {markers} predicts {self.cohort.outcome_names[1]} with {unseen}"
            if area.beats_chance
            else f"{area.against_chance.capitalize()}: a signature of {markers} has {unseen}"
        )
        return f"{finding} {study_caveat(self.held_out)}".rstrip()

    @property
    def caveats(self) -> list[str]:
        """Where the run departed from what the recipe or the cohort would suggest."""
        cohort, found = self.cohort, []
        if self.recipe.cv == "auto" and self.scheme == "random" and studies_of(self.held_out) is not None:
            found.append("Holding out whole studies would have left too few to train on.")
        if unmeasured := cohort.n - self.held_out.n:
            found.append(f"Patients with no value of any candidate marker ({unmeasured:,}) were left out.")
        return found

    @property
    def gap(self) -> str:
        """Why the figure that a paper would print differs from the headline."""
        flaw = "the same patients chose the markers, set their weights and tested them"
        other = self.protocol or Protocol("Scoring the training patients", auroc(self.apparent).auc, flaw)
        excess = other.auc - self.auroc.auc
        if excess < 0.005:
            return f"{other.name} gives {other.auc:.3f}. It is no higher here, though {other.flaw}."
        return f"{other.name} gives {other.auc:.3f}, which is {excess:.2f} higher because {other.flaw}."

    def table(self) -> pd.DataFrame:
        """The signature's markers."""
        return pd.DataFrame(
            {
                "Marker": term.name,
                "Worse when": "higher" if term.coefficient > 0 else "lower",
                "Odds ratio per SD": math.exp(term.coefficient),
                "Scale": "as measured" if term.log_offset is None else "log",
                "Chosen in folds": self.frequencies.get(term.name, 0.0),
            }
            for term in self.signature.terms
        )

    @property
    def comparisons(self) -> list[Comparison]:
        return compare_all(self.held_out)
