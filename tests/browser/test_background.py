import re

from playwright.sync_api import expect

from support.browser import go_to, idle


def test_a_long_run_survives_a_change_of_page_and_can_be_cancelled(page):
    page.get_by_role("button", name="Trauma and organ failure (simulated)").click()
    page.wait_for_url("**/compare")
    go_to(page, "Discover")
    page.get_by_text("Change the settings").click()
    page.get_by_role("spinbutton", name="Repeats").fill("100")
    page.get_by_role("spinbutton", name="Folds").fill("20")
    page.get_by_role("combobox", name="Choose markers by").click()
    page.get_by_role("option", name="Stability selection").click()
    expect(page.get_by_role("spinbutton", name="Subsamples")).to_be_visible()
    page.get_by_role("button", name="Run with these settings").click()
    progress = page.get_by_test_id("stMain").get_by_test_id("stProgress")
    expect(progress).to_contain_text(re.compile(r"fold ([3-9]|\d\d+) of 2,000"))

    page.get_by_test_id("stSidebarNav").get_by_role("link", name="Compare").click()
    expect(page.get_by_role("heading", level=1)).not_to_have_text("Which few markers predict it?")
    expect(progress).to_contain_text("of 2,000")
    assert not re.search(r"fold [12] of", progress.inner_text())
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_text("Finding a signature: cancelled.")).to_be_visible()

    go_to(page, "Discover")
    page.get_by_role("radio", name="Recommended").click()
    idle(page)
    expect(page.get_by_role("status").first).to_contain_text("in patients it has not seen")
