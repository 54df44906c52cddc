"""Lists of columns for the editors, kept short in a cohort with thousands of markers."""

from collections.abc import Iterable
from itertools import islice
from typing import Any

import streamlit as st

from markerscope.core.cohort.cohort import Cohort
from markerscope.core.cohort.draft import numeric_columns
from markerscope.dashboard.widgets.columns import matching

_MOST_LISTED = 400


class Choices:
    """Draws pickers that share one search box, when there are too many columns to list."""

    def __init__(self, cohort: Cohort, key: str) -> None:
        self.key = key
        self.numeric = set(numeric_columns(cohort.table).tolist())
        columns, named = cohort.table.columns.tolist(), set(cohort.roles.but(markers=()).columns())
        self._names = sorted(columns, key=lambda name: name in self.numeric and name not in named)
        if len(columns) > _MOST_LISTED:
            text = st.text_input(
                "Find a column",
                key=f"{key}-search",
                type="search",
                placeholder=f"Search {len(columns):,} columns",
                help=f"Lists show {_MOST_LISTED} columns, those found here first. Commas separate searches.",
                width=420,
            )
            found = matching(self._names, text)[: _MOST_LISTED // 2] if text else []
            self._names = list(dict.fromkeys([*found, *self._names]))

    def one(
        self, label: str, default: str | None = None, *, among: set[str] | None = None, **options: Any
    ) -> str | None:
        key = f"{self.key}-{label}"
        chosen = st.session_state.setdefault(key, default)
        names = self._listed(filter(None, [chosen, default]), among)
        return st.selectbox(label, names, index=None, key=key, **{"placeholder": "None", **options})

    def many(
        self, label: str, default: Iterable[str] = (), *, among: set[str] | None = None, **options: Any
    ) -> list[str]:
        key = f"{self.key}-{label}"
        chosen = st.session_state.setdefault(key, list(default))
        return st.multiselect(
            label, self._listed([*chosen, *default], among), key=key, placeholder="None", **options
        )

    def _listed(self, chosen: Iterable[str], among: set[str] | None) -> list[str]:
        allowed = (name for name in self._names if among is None or name in among)
        return list(dict.fromkeys([*islice(allowed, _MOST_LISTED), *chosen]))
