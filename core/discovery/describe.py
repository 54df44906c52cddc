"""A recipe in words."""

from markerscope.core.discovery.results.search import FAMILY_WORDS
from markerscope.core.errors import listed
from markerscope.core.presets import PRESETS
from markerscope.core.recipe import Imputation, Recipe, Scheme, Selector, StabilityRule

PRESET_WORDS = {"default": "Recommended", "viral": "Viral paper", "trauma": "Trauma paper"}
SCHEME_WORDS: dict[Scheme, str] = {
    "random": "Random folds",
    "grouped": "Folds of whole studies",
    "loso": "One study left out at a time",
}
SELECTOR_WORDS: dict[Selector, str] = {
    "elastic-net": "Elastic-net ranking",
    "correlation": "Correlation with the outcome",
    "forward": "Forward selection",
    "stability": "Stability selection",
    "fixed": "A panel that I name",
}
IMPUTATION_WORDS: dict[Imputation, str] = {
    "median": "The marker's median",
    "minimum": "The marker's minimum",
    "neighbours": "Similar patients' values",
}
RULE_WORDS: dict[StabilityRule, str] = {
    "top": "The most often chosen",
    "threshold": "Those above the threshold",
    "quartile": "The upper quartile",
}


def summary(recipe: Recipe) -> str:
    """What it selects and fits, in a sentence."""
    if recipe.selector == "fixed":
        selection = f"The panel is {listed(recipe.panel)}"
    elif recipe.selector == "stability" and recipe.keep != "top":
        selection = f"Stability selection keeps {RULE_WORDS[recipe.keep].lower()}"
    else:
        selection = (
            f"{SELECTOR_WORDS[recipe.selector]} keeps up to {recipe.size} marker{'s' * (recipe.size > 1)}"
        )
    models = listed(FAMILY_WORDS[family][0].lower() + FAMILY_WORDS[family][1:] for family in recipe.models)
    tuned = "" if recipe.models == ("unpenalised",) else f", tuned over {recipe.configurations:,} settings"
    return f"{selection}, for {models}{tuned}{' each' * (len(recipe.models) > 1)}."


def label(recipe: Recipe) -> str:
    """The preset that it started from, and what was changed."""
    base = PRESETS.get(recipe.name, Recipe())
    changes = [
        f"{name.replace('_', ' ')} {_setting(value)}"
        for name, value in recipe
        if name not in ("name", "cohort") and value != getattr(base, name)
    ]
    return "; ".join([PRESET_WORDS.get(recipe.name, recipe.name), *changes])


def _setting(value: object) -> object:
    if isinstance(value, bool):
        return "on" if value else "off"
    return listed(value) if isinstance(value, tuple) else value
