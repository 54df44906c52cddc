"""The recipes that come with markerscope."""

from pathlib import Path

from markerscope.core.errors import UserError, listed
from markerscope.core.recipe import Recipe

PRESETS = {
    "default": Recipe(),
    "viral": Recipe(
        name="viral",
        log_skewed=False,
        selector="correlation",
        models=("logistic", "svm", "mlp"),
        configurations=1000,
        vary_penalty=True,
        rank_by="auroc",
        repeats=3,
    ),
    "trauma": Recipe(
        name="trauma",
        impute="minimum",
        log_skewed=False,
        selector="stability",
        size=3,
        models=("unpenalised",),
        repeats=3,
    ),
}


def as_recipe(recipe: Recipe | str | Path) -> Recipe:
    """A recipe as it is, a preset by name, or a saved recipe."""
    if isinstance(recipe, Recipe):
        return recipe
    if recipe in PRESETS:
        return PRESETS[str(recipe)]
    if not Path(recipe).is_file():
        raise UserError(f"'{recipe}' is not a file, nor one of the recipes {listed(PRESETS)}.")
    return Recipe.load(recipe)
