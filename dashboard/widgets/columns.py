"""Choosing among a cohort's columns, even 20,000 of them."""

import re
from collections.abc import Sequence

import pandas as pd
import streamlit as st

_MOST_LISTED = 1000


def matching(names: Sequence[str], text: str) -> list[str]:
    """The names that hold `text`, exact matches first. Commas separate several searches."""
    index = pd.Index(names, dtype="str")
    terms = [term.strip() for term in re.split(r"[,;\n\t]", text.lower()) if term.strip()]
    if not terms:
        return list(names)
    lower = index.str.lower()
    exact = lower.isin([*terms, text.lower().strip()])
    return [
        *index[exact].tolist(),
        *index[lower.str.contains("|".join(map(re.escape, terms))) & ~exact].tolist(),
    ]


def pick_column(
    label: str, names: Sequence[str], key: str, *, default: str | None = None, optional: bool = False
) -> str | None:
    """One of `names`, or None if `optional`. `key` must change when they do. It survives a change of page."""
    chosen = st.session_state.setdefault(key, default if default or optional else names[0])
    with st.container(horizontal=True, vertical_alignment="bottom"):
        field = st.container()
        options = _options(names, [] if chosen is None else [chosen], key)
        return field.selectbox(
            label,
            options,
            index=None if optional else 0,
            placeholder="None",
            key=key,
            persist_state="session",
        )


def pick_columns(
    label: str, names: Sequence[str], key: str, *, default: Sequence[str] = (), most: int | None = None
) -> list[str]:
    """Some of `names`. `key` must change when they do. A callback may set the choice under `key`."""
    chosen = st.session_state.setdefault(key, list(default))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        field = st.container()
        options = _options(names, chosen, key)
        return field.multiselect(label, options, key=key, max_selections=most, persist_state="session")


def _options(names: Sequence[str], chosen: list[str], key: str) -> list[str]:
    """All the names or, of very many, those chosen and the first that a search finds."""
    if len(names) <= _MOST_LISTED:
        return list(names)
    text = st.text_input(
        "Narrow the list",
        key=f"{key}-search",
        type="search",
        placeholder=f"Search {len(names):,} names",
        help=f"The list shows {_MOST_LISTED:,} names at a time. Search here for any other; commas separate "
        "several.",
        width=190,
    )
    return list(dict.fromkeys([*chosen, *matching(names, text)[:_MOST_LISTED]]))
