"""The entry point for every way of starting the dashboard."""

from pathlib import Path

import streamlit as st
from starlette.middleware import Middleware

from markerscope.dashboard.server.gate import Gate
from markerscope.dashboard.server.lifespan import lifespan, prepare


def show_fault(error: Exception) -> bool:
    """In place of the error itself, whose message may quote a patient's value."""
    apology = (
        "This page met a fault in markerscope. Your work is still open, and the server's log says where."
    )
    st.exception(RuntimeError(apology))
    return True


app = st.App(
    Path(__file__).with_name("shell.py"),
    middleware=[Middleware(Gate)],
    lifespan=lifespan,
    on_script_error=show_fault,
)
prepare()
