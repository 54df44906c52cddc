"""From the start page to a comparison, with every action counted."""

from playwright.sync_api import expect

from markerscope.data_samples.samples import SAMPLES
from support.browser import go_to
from support.shared import shared


def upload_and_compare(page, summary, *paths):
    """Two actions."""
    page.get_by_test_id("stMain").locator("input[type=file]").set_input_files(paths)
    expect(page.get_by_text(summary)).to_be_visible()
    page.get_by_role("button", name="Open and compare").click()
    expect_comparison(page)


def expect_comparison(page):
    page.wait_for_url("**/compare")
    expect(page.locator(".answer")).to_contain_text("AUROC")
    expect(page.locator(".js-plotly-plot .scatterlayer .trace").first).to_be_attached()


def test_one_click_from_the_start_page_to_a_samples_comparison(page):
    page.get_by_role("button", name=SAMPLES["simulated-trauma"].title).click()
    expect_comparison(page)
    expect(page.locator(".js-plotly-plot .legend").first).to_contain_text("NISS")
    expect(page.get_by_text("Simulated data").first).to_be_visible()


def test_two_actions_from_the_trauma_table_to_its_comparison(page):
    path = shared("data/public/FinalDatasetPS14.csv")
    upload_and_compare(page, "61 patients, 35 with the event, and 192 markers", path)
    expect(page.locator(".answer")).to_contain_text("PS14")
    expect(page.locator(".answer")).to_contain_text("0.849")


def test_the_wuhan_workbook_as_published(page):
    path = shared("data/public/time_series_375_prerpocess_en.xlsx")
    upload_and_compare(page, "375 patients, 174 with the event, and 73 markers", path)
    expect(page.locator(".answer")).to_contain_text("0.870 on the same 218 patients")
    go_to(page, "Cohort")
    page.get_by_role("tab", name="Import log").click()
    expect(page.get_by_text("known only later: Discharge time")).to_be_visible()


def test_five_studies_together_and_then_a_second_cohort(page):
    albany = shared("data/studies/GSE157103.csv")
    others = sorted(set(albany.parent.glob("[EG]*.csv")) - {albany})
    upload_and_compare(page, "219 patients in 5 studies, 98 with the event", *others)
    go_to(page, "Start")
    upload_and_compare(page, "100 patients, 42 with the event", albany)
    go_to(page, "Start")
    expect(page.get_by_text("219 patients, 29 markers")).to_be_visible()
