"""How many markers are enough?"""

from collections.abc import Sequence

from markerscope.core.cohort.cohort import Cohort
from markerscope.core.discovery.discover import discover
from markerscope.core.discovery.problem import candidates
from markerscope.core.discovery.results.sizes import SizeCurve
from markerscope.core.errors import UserError
from markerscope.core.evaluation.roc import auroc
from markerscope.core.presets import as_recipe
from markerscope.core.progress import Progress, portion, silent
from markerscope.core.recipe import Recipe

SIZES = (1, 2, 3, 4, 6, 8, 12, 20)


def size_curve(
    cohort: Cohort,
    recipe: Recipe | str = "default",
    *,
    sizes: Sequence[int] = SIZES,
    progress: Progress = silent,
    jobs: int | None = None,
) -> SizeCurve:
    """Run the nested recipe at each panel size, on the same folds."""
    recipe = as_recipe(recipe)
    if recipe.selector == "fixed" or (recipe.selector == "stability" and recipe.keep != "top"):
        raise UserError("This recipe has no panel size to vary. Choose one that keeps the top markers.")
    available = len(candidates(cohort, recipe))
    sizes = sorted({min(size, available) for size in (*sizes, recipe.size)})
    held_out, apparent = [], []
    for index, size in enumerate(sizes):
        stage = portion(progress, index / len(sizes), (index + 1) / len(sizes))
        run = discover(cohort, recipe.but(size=size), progress=stage, jobs=jobs)
        held_out.append(run.auroc)
        apparent.append(auroc(run.apparent).auc)
    return SizeCurve(cohort, recipe, tuple(sizes), tuple(held_out), tuple(apparent))
