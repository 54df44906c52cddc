"""What a recipe's normalising and harmonising do to a cohort."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from markerscope.core.cohort.cohort import Cohort
from markerscope.core.errors import listed
from markerscope.core.explore.study_effects import StudyEffects, study_effects
from markerscope.core.preprocess.harmonise import METHOD_NAMES, Harmoniser, choose_harmonisation, study_sizes
from markerscope.core.preprocess.moments import FEWEST
from markerscope.core.preprocess.normalise import STEP_NAMES, is_logged, normalise, with_values
from markerscope.core.progress import Progress, silent
from markerscope.core.recipe import Harmonisation, Recipe

_AFTER = {
    "coconut": "COCONUT",
    "combat": "ComBat",
    "standardise": "standardising by study",
    "none": "normalising",
}


@dataclass(frozen=True, eq=False, repr=False)
class Preview:
    before: Cohort
    after: Cohort
    method: Harmonisation
    suggested: Harmonisation
    reason: str
    """Why `suggested` is the default."""
    effects: tuple[StudyEffects, StudyEffects] | None
    """Before and after; None unless two studies can be compared."""
    summary: str
    notes: tuple[str, ...]
    """Studies and markers that were not treated like the rest."""

    def __repr__(self) -> str:
        return f"<Preview: {self.summary}>"

    @property
    def changed(self) -> bool:
        return self.after is not self.before

    def shares(self) -> pd.DataFrame:
        """Each marker's share of variance due to study, before and after."""
        stages = zip(("before", "after"), self.effects or (), strict=False)
        return pd.DataFrame({stage: effects.shares for stage, effects in stages}).rename_axis("marker")

    def studies(self) -> pd.DataFrame:
        """Each study's samples, and its distance from the others before and after."""
        table = study_sizes(self.before).rename_axis("study")
        if self.effects:
            table = table.assign(before=self.effects[0].offsets, after=self.effects[1].offsets)
        return table


def harmonise(cohort: Cohort, recipe: Recipe | None = None, *, progress: Progress = silent) -> Preview:
    """The cohort before and after the recipe's preprocessing, with the share of variance due to study.

    Standardising and ComBat bring that share to about zero by construction, so a low share afterwards is no
    evidence that they were right. Held-out studies are the test of that.
    """
    recipe = recipe or Recipe()
    after = normalise(cohort, recipe.normalise, progress=progress)[0]
    progress(1, "comparing studies")
    suggested, reason = choose_harmonisation(after)
    method = suggested if recipe.harmonise == "auto" else recipe.harmonise
    several = len(study_sizes(cohort)) > 1
    notes: list[str] = []
    if several and method != "none":
        harmoniser = Harmoniser(method)
        values = harmoniser.fit_transform(after.matrix(), studies=after.studies, controls=after.controls)
        notes = _notes(after, harmoniser)
        after = with_values(after, values)
    effects = None
    if several and not np.isnan((first := study_effects(cohort)).share):
        effects = first, first if after is cohort else study_effects(after)
    if not effects:
        summary = _unharmonised(cohort, recipe, reason)
    else:
        summary = f"Study accounts for {effects[0].share:.0%} of a marker's variance on average"
        if after is not cohort:
            summary += f" as opened, and {effects[1].share:.0%} after {_AFTER[method]}."
        else:
            summary += ", and the values are used as they are."
    return Preview(cohort, after, method, suggested, reason, effects, summary, tuple(notes))


def _unharmonised(cohort: Cohort, recipe: Recipe, reason: str) -> str:
    steps = [name for step, name in STEP_NAMES.items() if step in recipe.normalise]
    if steps:
        return f"{reason} Steps applied: {' → '.join(steps)}."
    return reason + " The markers were put on a log scale when they were opened." * is_logged(cohort)


def _notes(cohort: Cohort, harmoniser: Harmoniser) -> list[str]:
    sizes, names = study_sizes(cohort), np.array(cohort.markers, dtype=object)
    sizes = sizes.drop(list(harmoniser.too_small_))
    preferred, other = (
        ("controls", "patients") if harmoniser.method == "coconut" else ("patients", "controls")
    )
    absent = (
        np.isnan([gain for gain, _ in harmoniser.adjustments_.values()]).reshape(-1, len(names)).any(axis=0)
    )
    method = METHOD_NAMES[harmoniser.method]
    found = {
        f"{method} needs {FEWEST} {preferred} a study, so these were matched on their {other}": sizes.index[
            sizes[preferred] < FEWEST
        ],
        "Studies too small to adjust, whose markers count as missing": harmoniser.too_small_,
        "Markers that are constant in a study, and so are shifted there but not rescaled": names[
            harmoniser.skipped_
        ],
        f"Markers left missing in a study that has under {FEWEST} values of them": names[absent],
    }
    return [f"{what} ({len(which):,}): {listed(which, 10)}." for what, which in found.items() if len(which)]
