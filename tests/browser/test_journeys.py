"""Three users' real work, from their own files to what they take away."""

import json
import re
import shlex
import shutil
import subprocess

from click.testing import CliRunner
from playwright.sync_api import expect
from pytest import approx

from markerscope.dashboard.cli.main import main
from support.browser import go_to, idle
from support.journey import arrive, download, restore, save
from support.shared import shared


def answer(page):
    return page.locator(".answer").first


def open_files(page, *paths):
    page.get_by_test_id("stMain").locator("input[type=file]").set_input_files(paths)
    page.get_by_role("button", name="Open and compare").click()
    page.wait_for_url("**/compare")


def validate_on(page, path):
    page.get_by_role("button", name="Add a cohort").click()
    page.get_by_test_id("stPopoverBody").locator("input[type=file]").set_input_files(path)
    expect(page.get_by_test_id("stMultiSelect").first).to_contain_text(path.stem)
    idle(page)
    page.keyboard.press("Escape")


def test_a_doctor_goes_from_the_wuhan_workbooks_to_a_patient_and_a_pdf(page, tmp_path):
    open_files(page, shared("data/public/time_series_375_prerpocess_en.xlsx"))
    expect(answer(page)).to_contain_text(re.compile("beats Interleukin 6.*against 0.870 on the same 218"))

    go_to(page, "Validate")
    validate_on(page, shared("data/public/time_series_test_110_preprocess_en.xlsx"))
    page.get_by_role("button", name="Discover again from the markers that they share (3)").click()
    expect(answer(page)).to_contain_text(re.compile(r"AUROC 0\.9[5-9].* on 110 new patients"))

    go_to(page, "Thresholds")
    page.get_by_role("radio", name="Youden").click()
    expect(page.locator(".cutoffs tbody")).to_contain_text("none")
    idle(page)
    outlook = answer(page).inner_text()
    page.get_by_role("button", name="Use these cut-offs on a patient").click()
    expect(page.get_by_test_id("stMain")).to_contain_text(re.compile(r"below ([\d.]+%) and high from \1"))
    page.get_by_role("radio", name="Type values").click()
    for marker, value in {"Lactate": "650", "lymphocyte": "4", "C-reactive": "120"}.items():
        page.get_by_role("spinbutton", name=marker).fill(value)
        page.keyboard.press("Enter")
        idle(page)
    expect(answer(page)).to_contain_text(re.compile(r"is 9\d%, in the high band"))
    assert "in the high band" in download(page, "Printable page", tmp_path).read_text("utf-8")

    go_to(page, "Report")
    text = " ".join(
        subprocess.check_output(["pdftotext", download(page, "PDF", tmp_path), "-"], text=True).split()
    )
    for phrase in "beats Interleukin 6", "on 110 new patients", outlook, "not a medical device":
        assert phrase in text


def test_a_biologist_goes_from_six_studies_to_a_workspace_that_opens_elsewhere(page, browser, server):
    names = ["GSE152641", "GSE172114", "GSE13015", "GSE51808", "E-MEXP-3567"]
    open_files(page, *(shared(f"data/studies/{name}.csv") for name in names))
    go_to(page, "Harmonise")
    expect(answer(page)).to_contain_text("after standardising by study")
    go_to(page, "Discover")
    expect(answer(page)).to_contain_text("A signature of 6 markers")
    expect(page.get_by_text("One study left out at a time").first).to_be_visible()

    go_to(page, "Validate")
    page.get_by_role("button", name=re.compile("Lock$")).click()
    idle(page)
    validate_on(page, shared("data/studies/GSE157103.csv"))
    expect(answer(page)).to_contain_text(re.compile(r"AUROC 0\.8\d .* on 100 new patients"))
    expect(answer(page)).to_contain_text("against 0.91 on the 56 with both, who are unlike the rest")
    verdict = answer(page).inner_text()
    go_to(page, "Pathways")
    page.get_by_role("radio", name="A signature").click()
    expect(page.get_by_test_id("stMain")).to_contain_text("Genes tested in GO biological process: 6")

    saved = save(page)
    with browser.new_context() as elsewhere:
        colleague = arrive(elsewhere, server)
        restore(colleague, saved)
        go_to(colleague, "Validate")
        expect(answer(colleague)).to_contain_text(verdict[verdict.index("AUROC") :])


def test_a_statistician_reproduces_the_paper_nests_it_and_reruns_the_command(page, tmp_path, monkeypatch):
    open_files(page, table := shared("data/public/FinalDatasetPS14.csv"))
    expect(answer(page)).to_contain_text("does not clearly differ from PS14")
    go_to(page, "Stability")
    for marker in "CD63 (MedFI)_T3", "Decrease_CD62L + FMLF (MedFI)_T3", "MONO %_T1":
        expect(answer(page)).to_contain_text(marker)

    page.get_by_role("tab", name="Does a panel hold across splits?").click()
    expect(answer(page)).to_contain_text("chosen without seeing the test patients", timeout=180_000)
    nested, protocol = map(float, re.findall(r"0\.\d{3}", answer(page).inner_text()))
    assert (nested, protocol) == (approx(0.667, abs=0.035), approx(0.874, abs=0.006))

    page.get_by_text("Reproduce the paper's protocol").click()
    download(page, "recipe-", tmp_path)
    shutil.copy(table, tmp_path)
    monkeypatch.chdir(tmp_path)
    _, *arguments = shlex.split(page.get_by_test_id("stCode").first.inner_text())
    assert round(json.loads(CliRunner().invoke(main, [*arguments, "--json"]).stdout)["auc"], 3) == protocol
