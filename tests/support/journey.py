"""Steps that whole-app tests share, and a server that reports on itself."""

import json
import time
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import expect

from support.browser import idle
from support.server import dashboard


@contextmanager
def watched_dashboard(folder, *arguments):
    """A dashboard whose home, temporary and working folders are all `folder / "disk"`."""
    disk = folder / "disk"
    disk.mkdir()
    env = dict.fromkeys(["HOME", "TMPDIR", "XDG_CACHE_HOME"], str(disk))
    env |= {"PYTHONPATH": str(Path(__file__).with_name("watched")), "WATCHED": str(folder)}
    env["MARKERSCOPE_DEBUG"] = ""

    def events(kind):
        lines = map(json.loads, (folder / "events").read_text().splitlines())
        return [what for found, what in lines if found == kind]

    def census():
        (folder / "census").touch()
        while (folder / "census").exists():
            assert server.poll() is None
            time.sleep(0.1)
        return json.loads((folder / "counts").read_text())

    with dashboard(*arguments, folder=disk, env=env) as server:
        server.disk, server.events, server.census = disk, events, census
        yield server


def arrive(context, address):
    page = context.new_page()
    page.set_default_timeout(120_000)
    page.goto(address)
    page.get_by_role("heading", level=1).wait_for()
    idle(page)
    return page


def choose_file(within, name, content):
    file = {"name": name, "mimeType": "application/octet-stream", "buffer": content}
    within.locator("input[type=file]").first.set_input_files(file)


def press(page, label):
    """A button of the sidebar. Gives the dialog that it opens."""
    page.get_by_test_id("stSidebar").get_by_role("button", name=label).click()
    return page.get_by_role("dialog")


def restore(page, content):
    with page.expect_navigation(url="**/cohort"):
        choose_file(press(page, "Restore"), "work.markerscope", content)
    page.get_by_role("heading", level=1).wait_for()
    idle(page)


def save(page):
    with page.expect_download() as download:
        press(page, "Save").get_by_role("button", name="Download the workspace").click()
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_have_count(0)
    return download.value.path().read_bytes()


def download(page, label, folder):
    with page.expect_download() as event:
        page.get_by_role("button", name=label).click()
    event.value.save_as(path := folder / event.value.suggested_filename)
    return path
