"""What a user feels: seconds from a click in Chromium until the page stops changing."""

import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, Locator, Page, expect

from benchmarks.features import SIZES, command_seconds
from benchmarks.timing import in_python
from markerscope.dashboard.navigation import GROUPS

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support.browser import chromium, serve

PAGES = [name.title() for group in GROUPS.values() for name in group]
_WATCH = """() => {
    window.clicked = window.changed = performance.now();
    if (window.watcher) return;
    addEventListener("pointerdown", () => (window.clicked = performance.now()), true);
    window.watcher = new MutationObserver(() => (window.changed = performance.now()));
    const what = {subtree: true, childList: true, attributeFilter: ["data-test-script-state"]};
    watcher.observe(document.querySelector("[data-testid=stApp]"), what);
}"""
_SETTLED = """() => performance.now() - Math.max(changed, clicked) > 700
    && document.querySelector("[data-test-script-state=notRunning]")
    && !document.querySelector("[data-testid=stProgress], [data-testid=stSkeleton]")"""


def click(target: Locator) -> float:
    page = target.page
    page.evaluate(_WATCH)
    target.click()
    page.wait_for_function(_SETTLED, polling=200)
    expect(page.get_by_test_id("stException")).to_have_count(0)
    return page.evaluate("(changed - clicked) / 1000")


def _link(page: Page, title: str) -> Locator:
    return page.get_by_test_id("stSidebarNav").get_by_role("link", name=title)


@contextmanager
def _visitor(browser: Browser, address: str, reading: float = 0) -> Iterator[Page]:
    """On the start page, after looking at it for `reading` seconds."""
    with browser.new_context(viewport={"width": 1366, "height": 900}, bypass_csp=True) as context:
        page = context.new_page()
        page.set_default_timeout(600_000)
        page.goto(address)
        page.get_by_role("button", name="Viral infection").wait_for()
        page.wait_for_timeout(1000 * reading)
        yield page


def moments() -> Iterator[dict[str, object]]:
    def row(what: str, seconds: float, aim: float) -> dict[str, object]:
        return {"What": what, "Seconds": f"{seconds:.2f}", "Aim": aim}

    def sample(page: Page) -> float:
        return click(page.get_by_role("button", name="Viral infection"))

    yield row("markerscope --help", command_seconds("--help"), 0.3)
    with chromium() as browser:
        for state, reading in ("at once", 0), ("after 10 s", 10):
            with (
                tempfile.TemporaryDirectory() as empty,
                serve(env={"NUMBA_CACHE_DIR": empty}) as address,
                _visitor(browser, address, reading) as page,
            ):
                yield row(f"First sample, solver not compiled, clicked {state}", sample(page), 3)
        with serve() as address, _visitor(browser, address) as page, _visitor(browser, address) as other:
            yield row("First sample after `make run`, clicked at once", sample(page), 3)
            yield row(
                "Trauma table: open, analyse and compare",
                click(other.get_by_role("button", name="Trauma and organ dys")),
                2,
            )
            click(_link(other, "Discover"))
            click(_link(page, "Thresholds"))
            yield row(
                "A control: cut-offs by Youden",
                click(page.get_by_role("radio", name="Youden")),
                1,
            )
            other.get_by_role("radio", name="Trauma paper").click()
            expect(other.get_by_test_id("stMain").get_by_test_id("stProgress")).to_contain_text("fold")
            yield row("A change of page during another visitor's job", click(_link(page, "Compare")), 1)
            yield row("Cancel", click(other.get_by_role("button", name="Cancel")), 1)


def pages() -> Iterator[dict[str, object]]:
    """Each cell has a page's first visit, with its analysis, then a return to it."""
    cells: dict[str, dict[str, object]] = {title: {"Page": title} for title in PAGES}

    def tour(column: str, opening: Callable[[Page], Locator]) -> None:
        with _visitor(browser, address) as page:
            click(opening(page))
            first, again = ({title: click(_link(page, title)) for title in PAGES} for _ in range(2))
        for title, row in cells.items():
            row[column] = f"{first[title]:.1f}, {again[title]:.1f}"

    def upload(page: Page) -> Locator:
        page.locator("input[type=file]").first.set_input_files(Path(folder) / "train.csv")
        return page.get_by_role("button", name="Open and compare")

    with chromium() as browser, serve() as address, tempfile.TemporaryDirectory() as folder:
        with _visitor(browser, address, 10):
            pass
        tour("Trauma table", lambda page: page.get_by_role("button", name="Trauma and organ dys"))
        tour("GSE157103", lambda page: page.get_by_role("button", name="Albany"))
        for size, shape in SIZES.items():
            in_python("features.write", Path(folder), *shape)
            tour(size, upload)
    yield from cells.values()
