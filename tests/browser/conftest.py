import pytest

from support.browser import chromium, chromium_path, idle, serve


@pytest.fixture(scope="session")
def server():
    with serve() as address:
        yield address


@pytest.fixture(scope="module")
def browser():
    if not chromium_path():
        pytest.skip("needs Chromium on PATH, or named in MARKERSCOPE_CHROMIUM")
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser, server):
    """A new visitor on the start page."""
    with browser.new_context(viewport={"width": 1366, "height": 900}) as context:
        page = context.new_page()
        page.goto(server)
        page.get_by_role("heading", level=1).wait_for()
        idle(page)
        yield page
