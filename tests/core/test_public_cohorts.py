import gzip
import hashlib
from dataclasses import replace

import numpy as np
import pytest

from markerscope.core import ReadOptions, UserError
from markerscope.core.cohort.readers import files
from markerscope.core.evaluation.delong import auc
from markerscope.data_samples import catalogue, download, open_cohort
from support.server import free_port, listener
from support.shared import shared
from support.tables import csv, patients, series_matrix

TABLE = csv(patients()).content
SERIES = "/series/GSE1nnn/GSE1234"
MATRIX = f"{SERIES}/matrix/GSE1234_series_matrix.txt.gz"


def packed(text):
    return gzip.compress(text.encode())


def publish(monkeypatch, address):
    entry = replace(
        catalogue.PUBLIC["trauma"],
        files={f"{address}/t.csv": hashlib.sha256(TABLE).hexdigest()},
        options=ReadOptions(outcome="died", positive="yes"),
        size=(30, 10),
    )
    monkeypatch.setattr(catalogue, "GEO", address)
    monkeypatch.setitem(catalogue.PUBLIC, "trauma", entry)


@pytest.fixture
def publisher(monkeypatch, tmp_path):
    """A local server in place of the publishers, which serves `files`, and an empty cache."""

    def answer(request):
        found = server.files.get(request.path, 404)
        return (found, {}, b"") if isinstance(found, int) else (200, {}, found)

    monkeypatch.delenv("MARKERSCOPE_DATA", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(download.platformdirs, "user_cache_path", lambda _: tmp_path)
    with listener(answer) as server:
        server.files = {"/t.csv": TABLE}
        publish(monkeypatch, server.address)
        yield server


def test_a_cohort_is_downloaded_once_with_progress(publisher):
    messages = []
    cohort = open_cohort("trauma", progress=lambda _, message: messages.append(message))
    assert open_cohort("trauma").hash == cohort.hash
    assert (publisher.calls, cohort.outcome_names) == (["/t.csv"], ("no MODS", "MODS"))
    assert "Downloading t.csv" in messages
    assert open_cohort("trauma", positive="no").outcome_names == ("died: yes", "died: no")


def test_a_spoilt_copy_in_the_cache_is_replaced(publisher, tmp_path):
    (tmp_path / "t.csv").write_bytes(TABLE[:200])
    assert open_cohort("trauma").n == 30


@pytest.mark.parametrize(
    ("name", "path", "answer", "cause"),
    [
        ("trauma", "/t.csv", 404, "answered 404"),
        ("trauma", "/t.csv", 503, "answered 503"),
        ("trauma", "/t.csv", TABLE[:200], "differs from the published"),
        ("GSE1234", MATRIX, b"<html>Sign in", "damaged"),
        ("GSE1234", MATRIX, packed(series_matrix())[:-20], "damaged"),
    ],
    ids=["absent", "busy", "changed", "login page", "cut short"],
)
def test_a_failed_download_says_what_to_do_and_keeps_nothing(publisher, tmp_path, name, path, answer, cause):
    publisher.files[path] = answer
    with pytest.raises(UserError, match=cause) as failure:
        open_cohort(name)
    assert f"Fetch {publisher.address}{path}" in str(failure.value)
    assert list(tmp_path.iterdir()) == []


def test_offline_says_what_to_fetch_and_where_to_put_it(publisher, monkeypatch, tmp_path):
    publish(monkeypatch, f"http://127.0.0.1:{free_port()}")
    with pytest.raises(UserError, match=r"connection failed\. Fetch http.*t\.csv") as failure:
        open_cohort("trauma")
    assert str(tmp_path) in str(failure.value)


def test_a_download_past_the_limit_is_stopped(publisher, monkeypatch, tmp_path):
    monkeypatch.setattr(files, "MOST_BYTES", 100)
    with pytest.raises(UserError, match="limit"):
        open_cohort("trauma")
    assert list(tmp_path.iterdir()) == []


def test_with_a_data_folder_nothing_is_downloaded(publisher, monkeypatch, tmp_path):
    monkeypatch.setenv("MARKERSCOPE_DATA", str(tmp_path))
    with pytest.raises(UserError, match=r"t\.csv is not in the MARKERSCOPE_DATA folder"):
        open_cohort("trauma")
    (tmp_path / "t.csv").write_bytes(TABLE)
    assert (open_cohort("trauma").n, publisher.calls) == (30, [])


def test_a_series_gets_its_platforms_genes(publisher):
    publisher.files[MATRIX] = packed(series_matrix())
    assert open_cohort("gse1234").markers == ("1_at", "2_at")
    annotation = "^Annotation\nID\tGene symbol\n1_at\tHK3\n2_at\tSEPP1\n"
    publisher.files["/platforms/GPLnnn/GPL96/annot/GPL96.annot.gz"] = packed(annotation)
    cohort = open_cohort("GSE1234")
    assert (cohort.markers, cohort.events, cohort.name) == (("HK3", "SELENOP"), 2, "GSE1234")


def test_a_series_with_an_empty_table_gets_its_supplement(publisher):
    publisher.files[MATRIX] = packed(series_matrix(values=False))
    counts = "gene\td\tc\tb\ta\nHK3\t255\t127\t63\t31\nBATF\t1\t2\t3\t5\nTST\t9\t8\t6\t1\n"
    publisher.files[f"{SERIES}/suppl/GSE1234_counts.tsv.gz"] = packed(counts)
    cohort = open_cohort("GSE1234")
    assert dict(zip(cohort.ids, cohort.table["HK3"], strict=True)) == {f"GSM{i}": i + 4 for i in (1, 2, 3, 4)}


def test_a_series_on_two_platforms_becomes_two_studies(publisher):
    with pytest.raises(UserError, match="no public series GSE1234"):
        open_cohort("GSE1234")
    names = [f"GSE1234-GPL{number}_series_matrix.txt.gz" for number in (1, 2)]
    publisher.files[f"{SERIES}/matrix/"] = " ".join(names).encode()
    for number, name in enumerate(names, 1):
        text = (
            series_matrix(platform=f"GPL{number}").replace("GSM", f"GSM{number}").replace(".5", f".{number}")
        )
        publisher.files[f"{SERIES}/matrix/{name}"] = packed(text)
    cohort = open_cohort("GSE1234")
    assert (cohort.n, len(set(cohort.studies))) == (8, 2)


@pytest.mark.parametrize(
    ("name", "markers", "areas"),
    [
        ("trauma", 192, {"NISS": (61, 0.7209), "PS14": (61, 0.8495)}),
        ("wuhan", 73, {"Interleukin 6": (218, 0.870)}),
        ("wuhan-test", 3, {}),
        ("race", 23, {"Calculated T0 SOFA Value": (69, 0.657), "IL-6": (69, 0.466)}),
        ("albany", 19472, {"sofa": (56, 0.9098), "apacheii": (57, 0.8802), "crp (mg/l)": (92, 0.6807)}),
    ],
)
def test_the_real_cohorts_give_their_known_figures(monkeypatch, name, markers, areas):
    monkeypatch.setenv("MARKERSCOPE_DATA", str(shared("data/public")))
    cohort = open_cohort(name)
    assert ((cohort.n, cohort.events), len(cohort.markers)) == (catalogue.PUBLIC[name].size, markers)
    for column, expected in areas.items():
        values = (
            cohort.table[column].to_numpy() * {"higher": 1, "lower": -1}[cohort.roles.comparators[column]]
        )
        used = cohort.counted & ~np.isnan(values)
        assert (used.sum(), auc(values[used], cohort.y[used] == 1)) == pytest.approx(expected, abs=6e-4)
