"""A visitor's work outlives a reload, travels in a file, and is theirs alone."""

import pytest
from playwright.sync_api import expect

from markerscope.core.workspace.saved import SavedWork
from support.browser import idle, serve
from support.cohorts import simulated
from support.journey import arrive, choose_file, press, restore, save
from support.saved import small_work
from support.server import APP, streamlit_run

MINE = "test · 20 patients"


@pytest.fixture
def other_browser(browser):
    with browser.new_context() as context:
        yield context


def test_work_is_kept_saved_and_cleared_for_its_owner_alone(page, server, other_browser):
    restore(page, small_work().to_bytes())
    page.reload()
    expect(page.get_by_text(MINE)).to_be_visible()
    stranger = arrive(other_browser, f"{server}/cohort")
    expect(stranger.get_by_text("No cohort is open yet")).to_be_visible()

    choose_file(press(page, "Restore"), "cut.markerscope", small_work(1).to_bytes()[:-40])
    expect(page.get_by_text("damaged or incomplete")).to_be_visible()
    page.keyboard.press("Escape")
    saved = save(page)
    assert SavedWork.from_bytes(saved).cutoffs == small_work().cutoffs
    restore(stranger, saved)

    second_tab = arrive(page.context, f"{server}/cohort")
    expect(second_tab.get_by_text(MINE)).to_be_visible()
    press(page, "Clear").get_by_role("button", name="Clear everything").click()
    page.wait_for_url(f"{server}/")
    for tab, words in ((second_tab, "No cohort is open yet"), (stranger, MINE)):
        tab.reload()
        expect(tab.get_by_text(words)).to_be_visible()


def test_a_job_runs_on_after_its_tab_closes_and_stops_from_the_sidebar(page, server):
    large = simulated(n=15_000, markers=5)
    restore(page, SavedWork({"test": large}, {"test": large}, "test").to_bytes())
    page.goto(f"{server}/map")
    expect(page.get_by_text("Drawing the map").first).to_be_visible()
    page.close()

    later = page.context.new_page()
    later.goto(server)
    sidebar = later.get_by_test_id("stSidebar")
    expect(sidebar.get_by_text("Drawing the map")).to_be_visible()
    expect(sidebar.get_by_text("not a medical device")).to_be_in_viewport(ratio=1)
    press(later, "Stop")
    idle(later)
    later.goto(f"{server}/map")
    expect(later.get_by_text("Drawing the map: cancelled")).to_be_visible()


def test_a_demo_opens_on_its_workspace_after_the_token_and_offers_no_upload(tmp_path, other_browser):
    small_work().save(tmp_path / "demo.markerscope")
    with serve("--demo", tmp_path / "demo.markerscope", env={"MARKERSCOPE_TOKEN": "t" * 16}) as address:
        page = other_browser.new_page()
        page.goto(address)
        for token, words in (("wrong", "not this server's token"), ("t" * 16, MINE)):
            page.get_by_label("Access token").fill(token)
            page.get_by_role("button", name="Open", exact=True).click()
            expect(page.get_by_text(words)).to_be_visible()
        idle(page)
        assert page.url == f"{address}/"
        expect(page.locator("input[type=file]")).to_have_count(0)
        expect(page.get_by_role("button", name="Restore")).to_have_count(0)


def test_the_pages_refuse_to_run_without_the_gate(tmp_path, other_browser):
    with streamlit_run(APP.replace("app.py", "shell.py"), folder=tmp_path) as server:
        page = other_browser.new_page()
        page.goto(server.address)
        expect(page.get_by_text("This file can't run by itself")).to_be_visible()
