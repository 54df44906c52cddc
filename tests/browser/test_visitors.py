"""Ten people on one server at once."""

import time
from contextlib import ExitStack

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from markerscope.core.cohort.load import Upload, load
from markerscope.core.discovery.discover import discover
from markerscope.core.explore.embedding import embed
from markerscope.core.recipe import Recipe
from markerscope.core.workspace.saved import SavedWork
from support.browser import idle
from support.cohorts import simulated
from support.journey import arrive, choose_file, save, watched_dashboard


def own_file(visitor):
    """The same name, columns and size for everyone, so that only the values tell them apart."""
    table = simulated(n=60, markers=6, seed=visitor).table.rename(columns={"y": "died"})
    return table.to_csv(index=False).encode()


def test_ten_visitors_get_their_own_results_and_leave_nothing_behind(browser, tmp_path):
    files = [own_file(visitor) for visitor in range(10)]
    with watched_dashboard(tmp_path, "--keep", "0.05") as server:
        with ExitStack() as visitors:
            pages = [arrive(visitors.enter_context(browser.new_context()), server.address) for _ in files]
            for page, content in zip(pages, files, strict=True):
                choose_file(page, "ward.csv", content)
            for page in pages:
                page.get_by_role("button", name="Open and compare").wait_for()
            for page in pages:
                page.get_by_role("button", name="Open and compare").dispatch_event("click")
            for page in pages:
                expect(page.get_by_role("status").filter(has_text="SOFA").first).to_be_visible()
            for page in pages:
                page.get_by_test_id("stSidebarNav").get_by_role("link", name="Map").dispatch_event("click")

            for page, content in zip(pages, files, strict=True):
                cohort = load(Upload("ward.csv", content))
                page.wait_for_url("**/map")
                idle(page)
                with page.expect_download() as download:
                    page.get_by_role("button", name="CSV").first.click()
                shown = pd.read_csv(download.value.path())
                expected = embed(cohort, recipe=Recipe()).table()
                # The download lists the points colour by colour.
                points = (table.filter(like="t-SNE").sort_values("t-SNE 1") for table in (shown, expected))
                np.testing.assert_allclose(*points, rtol=1e-5)
                (run,) = SavedWork.from_bytes(save(page)).runs
                assert run.cohort.hash == cohort.hash
                np.testing.assert_array_equal(run.held_out.values, discover(cohort).held_out.values)
            assert server.census()["Cohort"] >= 10

        deadline = time.monotonic() + 60
        while any((left := server.census()).values()):
            assert time.monotonic() < deadline, left
            time.sleep(1)
