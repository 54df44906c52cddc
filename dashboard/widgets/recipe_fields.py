"""Widgets for the settings of a recipe."""

from collections.abc import Mapping
from typing import Any

import streamlit as st

from markerscope.core.discovery.describe import IMPUTATION_WORDS
from markerscope.core.recipe import Recipe


class Fields:
    """Each method draws one setting's widget, starting from the recipe's value, and notes the answer."""

    def __init__(self, recipe: Recipe, key: str) -> None:
        self.recipe, self._key = recipe, key
        self.values: dict[str, Any] = {}

    def changed(self) -> Recipe:
        return self.recipe.but(**self.values)

    def choice(self, name: str, label: str, words: Mapping[Any, str], help: str | None = None) -> Any:
        options, current = list(words), getattr(self.recipe, name)
        index = options.index(current) if current in words else 0
        return self._ask(
            st.selectbox, name, label, options=options, index=index, format_func=words.get, help=help
        )

    def choices(self, name: str, label: str, words: Mapping[Any, str]) -> Any:
        return self._ask(
            st.multiselect,
            name,
            label,
            options=list(words),
            default=getattr(self.recipe, name),
            format_func=words.get,
        )

    def number(self, name: str, label: str, least: int, most: int, help: str | None = None) -> None:
        limits = {"min_value": least, "max_value": most, "placeholder": "Automatic"}
        self._ask(st.number_input, name, label, value=getattr(self.recipe, name), help=help, **limits)

    def percent(self, name: str, label: str, least: int, most: int) -> None:
        start = round(100 * getattr(self.recipe, name))
        self.values[name] = (
            self._ask(st.slider, name, label, min_value=least, max_value=most, value=start, format="%d%%")
            / 100
        )

    def switch(self, name: str, label: str, help: str | None = None) -> None:
        self._ask(st.toggle, name, label, value=getattr(self.recipe, name), help=help)

    def _ask(self, widget: Any, name: str, label: str, **options: Any) -> Any:
        self.values[name] = widget(label, key=f"{self._key}-{name}", persist_state="session", **options)
        return self.values[name]


def preparation_fields(fields: Fields) -> None:
    fields.choice("impute", "Fill missing values with", IMPUTATION_WORDS)
    fields.percent("max_missing", "Drop markers missing in over", 0, 99)
    fields.switch("log_skewed", "Take logs of skewed markers")


def subsample_fields(fields: Fields) -> None:
    fields.number("subsamples", "Subsamples", 2, 10_000)
    fields.percent("subsample_share", "Patients in each", 30, 95)
    fields.number("penalty_folds", "Folds that tune each penalty", 3, 20)
