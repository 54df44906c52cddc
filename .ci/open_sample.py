"""Starts the given `markerscope` command and goes from its first page to a sample's ROC curve in Chromium."""

import sys
from pathlib import Path

from playwright.sync_api import expect

from support.browser import chromium, idle
from support.server import launch

with (
    launch(sys.argv[1], "--no-browser", "--port", "{port}", folder=Path.cwd()) as server,
    chromium() as browser,
):
    page = browser.new_page()
    page.goto(server.address)
    page.locator(".st-key-open-simulated-trauma button:visible").click(timeout=120_000)
    expect(page.locator(".js-plotly-plot").first).to_be_visible(timeout=300_000)
    idle(page)
    print("The installed dashboard drew:", page.locator(".answer").first.inner_text())
