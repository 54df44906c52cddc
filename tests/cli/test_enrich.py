import json
import threading
import zipfile
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest
from click.testing import CliRunner
from pytest import approx

from markerscope.dashboard.cli.main import main
from markerscope.data_samples import download, reactome

GMT = "first\tR-HSA-1\tTP53\tSELENOP\tCXCL8\nsecond\tR-HSA-2\tCXCL8\tGPI\tHK3\tBATF\tLY86\tTST\tJUP\n"
NAME = "ReactomePathways.gmt.zip"


def run(*arguments, **options):
    return CliRunner().invoke(main, ["enrich", *map(str, arguments)], catch_exceptions=False, **options)


def publish(folder):
    with zipfile.ZipFile(folder / NAME, "w") as archive:
        archive.writestr("ReactomePathways.gmt", GMT)


@pytest.fixture
def publisher(tmp_path, monkeypatch):
    """A folder served on loopback in Reactome's place, and an empty cache."""
    (site := tmp_path / "site").mkdir()
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=site)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        monkeypatch.delenv("MARKERSCOPE_DATA", raising=False)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(download, "folder", lambda: tmp_path / "cache")
        monkeypatch.setattr(reactome, "URL", f"http://127.0.0.1:{server.server_port}/{NAME}")
        yield site
        server.shutdown()


def test_json_gives_the_terms_and_the_unmapped_names(tmp_path):
    (tmp_path / "sets.gmt").write_text(GMT)
    result = json.loads(
        run("TP53,", "SEPP1", "IL8", "xyzzy", "--sets", tmp_path / "sets.gmt", "--json").stdout
    )
    best = result["terms"][0]
    assert (best["name"], best["genes"]) == ("first", ["CXCL8", "SELENOP", "TP53"])
    assert (best["p"], best["q"]) == approx((1 / 84, 2 / 84))
    assert result["unmapped"] == ["xyzzy"]


def test_genes_from_standard_input_against_a_background_file(tmp_path):
    (tmp_path / "measured.txt").write_text("gene\nMX1\nOAS1\nTP53\nGPI\n", encoding="utf-16")
    output = run("-", "--background", tmp_path / "measured.txt", "--top", 2, input="MX1\nOAS1\n").stdout
    assert "against the 4 measured genes" in output
    assert "release 2022-07-01" in output


@pytest.mark.parametrize(
    ("arguments", "word"), [(["xyzzy"], "not a known gene"), (["GPI", "--sets", "no.gmt"], "no.gmt")]
)
def test_a_users_error_is_one_message(arguments, word):
    result = run(*arguments, "--json")
    assert (result.exit_code, result.stdout) == (1, "")
    assert word in result.stderr


def test_reactome_downloads_once_and_a_bad_download_is_not_kept(publisher):
    assert "404" in run("TP53", "--sets", "reactome").stderr
    (publisher / NAME).write_text("<html>Please sign in</html>")
    assert "not a GMT file" in run("TP53", "--sets", "reactome").stderr
    assert not reactome.local_copy().exists()
    publish(publisher)
    first = run("TP53", "--sets", "reactome").stdout
    (publisher / NAME).unlink()
    assert "Reactome (CC0)" in first
    assert run("TP53", "--sets", "reactome").stdout == first


def test_reactome_comes_from_the_data_folder_which_is_left_as_it_is(tmp_path, monkeypatch):
    monkeypatch.setenv("MARKERSCOPE_DATA", str(tmp_path))
    assert f"put it in {tmp_path}" in run("TP53", "--sets", "reactome").stderr
    (tmp_path / NAME).write_text("not sets")
    assert run("TP53", "--sets", "reactome").exit_code == 1
    assert (tmp_path / NAME).exists()
    publish(tmp_path)
    assert json.loads(run("TP53", "--sets", "reactome", "--json").stdout)["terms"][0]["id"] == "R-HSA-1"
