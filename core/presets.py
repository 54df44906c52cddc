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


def find_recipe(name_or_file: str | Path) -> Recipe:
    """A preset by name, or a saved recipe."""
    if name_or_file in PRESETS:
        return PRESETS[str(name_or_file)]
    if not Path(name_or_file).is_file():
        raise UserError(f"'{name_or_file}' is not a file, nor one of the recipes {listed(PRESETS)}.")
    return Recipe.load(name_or_file)
