"""Two clinicians' journeys on real data, in Chromium."""

import re

from playwright.sync_api import expect

from support.browser import go_to, idle
from support.shared import shared


def answer(page):
    return page.locator(".answer").first


def choose(page, label, option):
    page.get_by_role("combobox", name=label).fill(option)
    page.get_by_role("option", name=option).first.click()


def add_public(page, title):
    page.get_by_role("button", name="Add a cohort").click()
    choose(page, "A public or sample cohort", title)
    idle(page)
    page.keyboard.press("Escape")


def test_wuhan_from_il6_to_the_test_file_and_tomorrows_patient(page):
    shared("data/public")
    page.locator(".st-key-open-wuhan button").first.click()
    expect(answer(page)).to_contain_text(re.compile("beats Interleukin 6.*against 0.870 on the same 218"))
    go_to(page, "Validate")
    add_public(page, "COVID-19 in Wuhan, test set")
    page.get_by_role("button", name="Discover again from the markers that they share (3)").click()
    expect(answer(page)).to_contain_text(re.compile(r"AUROC 0\.9[5-9].* on 110 new patients"))
    go_to(page, "Thresholds")
    page.get_by_role("radio", name="Youden").click()
    expect(page.locator(".cutoffs tbody")).to_contain_text("none")
    page.get_by_role("button", name="Use these cut-offs on a patient").click()
    expect(page.get_by_test_id("stMain")).to_contain_text(re.compile(r"below ([\d.]+%) and high from \1"))
    page.get_by_role("radio", name="Type values").click()
    for marker, value in {"Lactate": "650", "lymphocyte": "4", "C-reactive": "120"}.items():
        page.get_by_role("spinbutton", name=marker).fill(value)
        page.keyboard.press("Enter")
        idle(page)
    expect(answer(page)).to_contain_text(re.compile(r"is 9\d%, in the high band"))
    with page.expect_download() as printable:
        page.get_by_role("button", name="Printable page").click()
    assert "in the high band" in printable.value.path().read_text("utf-8")


def test_five_studies_are_harmonised_locked_and_validated_on_albany(page):
    names = ["GSE152641", "GSE172114", "GSE13015", "GSE51808", "E-MEXP-3567"]
    files = [shared(f"data/studies/{name}.csv") for name in names]
    page.get_by_test_id("stMain").locator("input[type=file]").first.set_input_files(files)
    page.get_by_role("button", name="Open and compare").click()
    expect(page.get_by_test_id("stMain")).to_contain_text("Within studies")
    go_to(page, "Harmonise")
    expect(answer(page)).to_contain_text("after standardising by study")
    go_to(page, "Validate")
    page.get_by_role("button", name=re.compile("Lock$")).click()
    idle(page)
    add_public(page, "COVID-19 in Albany")
    expect(answer(page)).to_contain_text(re.compile(r"AUROC 0\.8\d .* on 100 new patients"))
    expect(answer(page)).to_contain_text("against 0.91 on the 56 with both, who are unlike the rest")
    go_to(page, "Pathways")
    page.get_by_role("radio", name="A signature").click()
    expect(page.get_by_test_id("stMain")).to_contain_text("Genes tested in GO biological process: 6")
