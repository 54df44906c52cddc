import json

import pytest
from click.testing import CliRunner

from markerscope.core.recipe import Recipe
from markerscope.dashboard.cli.main import main
from support.cohorts import simulated
from support.reports import Page, pdf_text, workbook_cells


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for seed, name in enumerate(["ward.csv", "later.csv"]):
        table = simulated(markers=5, seed=seed).table
        table.assign(id=[f"ZQX{row}" for row in range(80)]).to_csv(name, index=False)
    return tmp_path


def run(*arguments):
    return CliRunner().invoke(main, [*arguments, "--outcome", "y"], catch_exceptions=False)


def test_it_writes_each_format_with_the_numbers_of_discover(folder):
    Recipe(size=2, repeats=2, subsamples=4).save("recipe.json")
    common = ["ward.csv", "--recipe", "recipe.json", "--seed", "3"]
    further = ["--stability", "--permutations", "19", "--validate", "later.csv", "--title", "Our study"]
    result = run(
        "report", *common, *further, "--out", "a.html", "--out", "a.pdf", "--out", "a.xlsx", "--json"
    )
    found = json.loads(run("discover", *common, "--json").stdout)
    assert json.loads(result.stdout)["verdict"] == found["verdict"]
    text = Page((folder / "a.html").read_bytes()).text
    for words in found["cohort_hash"], "Stability selection", "Permutation test", "External validation":
        assert words in text
    assert "ZQX" not in text
    assert pdf_text((folder / "a.pdf").read_bytes()).startswith("Our study")
    assert found["verdict"] in [cell.value for cell in workbook_cells((folder / "a.xlsx").read_bytes())]


def test_it_reports_a_column_or_a_saved_signature(folder):
    run("report", "ward.csv", "--score", "SOFA", "--cutoffs", "3", "7", "--patients", "--out", "a.html")
    text = Page((folder / "a.html").read_bytes()).text
    assert all(words in text for words in ("SOFA is a column", "7 or above", "ZQX79"))
    run("discover", "ward.csv", "--set", "repeats=1", "--out", "signature.json")
    run("report", "later.csv", "--signature", "signature.json", "--out", "b.html")
    assert "Bands at the locked cut-offs" in Page((folder / "b.html").read_bytes()).text


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--out", "a.docx"], ".html, .pdf and .xlsx"),
        (["--out", "nowhere/a.xlsx", "--score", "SOFA"], "Can't write"),
        (["--out", "a.pdf", "--score", "SOFA", "--stability"], "test a discovery"),
        (["--out", "a.pdf", "--score", "SOFA", "--cutoffs", "7", "3"], "Swap them"),
    ],
)
def test_a_mistake_gets_one_message_and_no_file(arguments, words, folder):
    result = run("report", "ward.csv", *arguments)
    assert result.exit_code
    assert words in result.stderr
    assert not list(folder.glob("a.*"))
