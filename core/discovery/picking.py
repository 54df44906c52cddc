"""Whether the user has had a hand in the choice of markers."""

from markerscope.core.cohort.cohort import Cohort
from markerscope.core.cohort.steps import KeepMarkers
from markerscope.core.recipe import LARGEST_PANEL, Recipe


def hand_picked(cohort: Cohort, recipe: Recipe) -> bool:
    """They named the candidates, perhaps after seeing the outcomes, which no cross-validation can undo."""
    listed_by_user = cohort.plan.options.markers or any(
        isinstance(step, KeepMarkers) and not step.prespecified for step in cohort.plan.steps
    )
    named = recipe.selector == "fixed" or bool(listed_by_user and len(cohort.markers) <= LARGEST_PANEL)
    return named and not recipe.prespecified
