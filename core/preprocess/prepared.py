"""A cohort with the recipe's preprocessing applied, for looking at."""

from markerscope.core.cohort.cohort import Cohort
from markerscope.core.preprocess.harmonise import Harmoniser, resolved_method
from markerscope.core.preprocess.normalise import normalise, with_values
from markerscope.core.recipe import Recipe


def prepared(cohort: Cohort, recipe: Recipe | None = None) -> Cohort:
    """The cohort with its markers normalised and harmonised; the same cohort if there is nothing to do.

    This is fitted on every row, which suits maps and marker tables. Give `discover` the original cohort: it
    harmonises inside each fold.
    """
    recipe = recipe or Recipe()
    cohort = normalise(cohort, recipe.normalise)[0]
    method = resolved_method(cohort, recipe)
    if method == "none" or cohort.studies is None:
        return cohort
    values = Harmoniser(method).fit_transform(
        cohort.matrix(), studies=cohort.studies, controls=cohort.controls
    )
    return with_values(cohort, values)
