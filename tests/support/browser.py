"""A real server on loopback, and real Chromium."""

import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

from support.shared import SHARED

expect.set_options(timeout=60_000)


@contextmanager
def serve(*arguments, env=None, log=subprocess.DEVNULL):
    """Start the dashboard and give its address."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    mirror = {"MARKERSCOPE_DATA": str(SHARED / "data" / "public")} if SHARED else {}
    command = [Path(sys.executable).with_name("markerscope"), "--no-browser", "--port", str(port), *arguments]
    with subprocess.Popen(command, env=os.environ | mirror | (env or {}), stdout=log, stderr=log) as process:
        try:
            while not _listening(port):
                assert process.poll() is None, "the dashboard stopped while starting"
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.kill()


def _listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def chromium_path():
    names = [os.environ.get("MARKERSCOPE_CHROMIUM", "chromium"), "chromium-browser", "google-chrome"]
    return next(filter(None, map(shutil.which, names)), None)


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium_path(), args=["--disable-quic"])
        yield browser
        browser.close()


def idle(page):
    """Wait until the script has ended and no progress bar is showing."""
    page.wait_for_timeout(300)
    expect(page.get_by_test_id("stProgress")).to_have_count(0)
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
    expect(page.get_by_test_id("stException")).to_have_count(0)


def go_to(page, title):
    page.get_by_test_id("stSidebarNav").get_by_role("link", name=title).click()
    idle(page)
