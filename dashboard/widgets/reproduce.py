"""Shows how to get an analysis's numbers again, outside the dashboard."""

import streamlit as st

from markerscope.core.errors import listed
from markerscope.core.report.privacy import names_patients
from markerscope.dashboard.reproduce import Reproduction
from markerscope.dashboard.widgets.text import md
from markerscope.data_samples.catalogue import PUBLIC
from markerscope.data_samples.samples import SAMPLES


def reproduce(script: Reproduction, key: str) -> None:
    """`script` is from `dashboard.reproduce`, and `key` is unique on the page."""
    sources = dict.fromkeys(name for cohort in script.cohorts for name in cohort.sources)
    own = [name for name in sources if name not in SAMPLES and name not in PUBLIC]
    beside = f"the folder that holds {listed(own)}" if own else "a folder"
    st.write(md(f"Put {'these files' if len(script.files) > 1 else 'this file'} in {beside}:"))
    with st.container(horizontal=True):
        for name, content in script.files.items():
            st.download_button(
                name,
                content,
                name,
                "application/json",
                f"{key}-{name}",
                on_click="ignore",
                icon=":material/download:",
            )
    st.caption(
        "A recipe has every setting and the seed, and says how the cohort was read and shaped. "
        + (
            "**It names the patients that you picked.**"
            if any(map(names_patients, script.cohorts))
            else "It holds no patient rows."
        )
    )
    if script.command:
        st.write("Then run this there, in a terminal:")
        st.code(script.command, "bash", wrap_lines=True)
    st.write(
        "Or in Python:"
        if script.command
        else "No single command does this, so run these lines there, in Python:"
    )
    st.code(script.python, "python", wrap_lines=True)
