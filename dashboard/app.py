"""The entry point for every way of starting the dashboard."""

import streamlit as st

app = st.App("shell.py")
