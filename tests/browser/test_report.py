"""From an upload to its report, which opens offline, and to its recipe, which runs."""

import json
import shlex

from click.testing import CliRunner
from playwright.sync_api import expect

from markerscope.dashboard.cli.main import main
from support.browser import go_to, idle
from support.cohorts import simulated
from support.journey import choose_file, download


def test_an_upload_gives_an_offline_report_and_a_recipe_that_runs(page, browser, tmp_path, monkeypatch):
    content = simulated(markers=6).table.rename(columns={"y": "died"}).to_csv(index=False).encode()
    choose_file(page, "my ward.csv", content)
    page.get_by_role("button", name="Open and compare").click()
    page.wait_for_url("**/compare")
    verdict = page.get_by_role("status").filter(has_text="SOFA").first.inner_text()
    go_to(page, "Report")
    expect(page.frame_locator("iframe").locator(".verdict")).to_have_text(verdict)
    assert download(page, "PDF", tmp_path).read_bytes().startswith(b"%PDF")

    with browser.new_context(offline=True) as elsewhere:
        reader, report = elsewhere.new_page(), download(page, "Web page", tmp_path)
        reader.goto(report.as_uri())
        expect(reader.locator(".verdict")).to_have_text(verdict)
        drawn = reader.locator("img").evaluate_all("images => images.map(image => image.naturalWidth)")
        assert len(drawn) > 5
        assert all(drawn)

    page.get_by_role("tab", name="Reproduce").click()
    idle(page)
    download(page, "recipe-", tmp_path)
    (tmp_path / "my ward.csv").write_bytes(content)
    monkeypatch.chdir(tmp_path)
    _, *arguments = shlex.split(page.get_by_test_id("stCode").first.inner_text())
    assert json.loads(CliRunner().invoke(main, [*arguments, "--json"]).stdout)["verdict"] == verdict
