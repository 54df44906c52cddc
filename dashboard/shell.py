"""The frame around every page."""

from pathlib import Path

import streamlit as st

from markerscope.dashboard import navigation, session
from markerscope.dashboard.views import sidebar
from markerscope.dashboard.widgets.layout import explained

ASSETS = Path(__file__).parent / "assets"

st.set_page_config(page_title="markerscope", page_icon=ASSETS / "icon.svg", layout="wide")
st.logo(ASSETS / "logo.svg", icon_image=ASSETS / "icon.svg", size="large")
st.html(ASSETS / "style.css")
page = st.navigation(navigation.pages(), expanded=True)
workspace = session.current()
session.restart_if_swapped(workspace)
with st.sidebar:
    sidebar.show(workspace)
with explained():
    page.run()
