"""The pages, and links between them."""

from importlib.resources import files

import streamlit as st

GROUPS = {
    "Data": {"start": "folder_open", "cohort": "groups", "harmonise": "tune"},
    "Explore": {"map": "scatter_plot", "markers": "science"},
    "Build": {"discover": "search_insights", "stability": "balance"},
    "Judge": {"compare": "compare_arrows", "validate": "verified", "thresholds": "linear_scale"},
    "Use": {"patient": "person", "pathways": "account_tree", "report": "description"},
}


def path(page: str) -> str:
    """What `st.page_link`, `st.switch_page` and `AppTest.switch_page` take."""
    return str(files("markerscope.pages") / f"{page}.py")


def pages() -> dict[str, list[st.Page]]:
    return {
        group: [
            st.Page(path(name), title=name.title(), icon=f":material/{icon}:") for name, icon in icons.items()
        ]
        for group, icons in GROUPS.items()
    }


def link(page: str, label: str) -> None:
    st.page_link(path(page), label=label, icon=":material/arrow_forward:")
