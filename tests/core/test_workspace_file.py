import io
import json
import pickle
import re
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as some

from markerscope.core.arrays import Ints
from markerscope.core.cohort.cohort import Cohort
from markerscope.core.cohort.roles import Roles
from markerscope.core.errors import UserError
from markerscope.core.scores import Scores
from markerscope.core.workspace import archive
from markerscope.core.workspace.codec import Decoder, Encoder
from markerscope.core.workspace.saved import SavedWork
from support.damage import damaged_bytes, damaged_json
from support.saved import small_work
from support.shared import DATA

CONTENT = (DATA / "formats" / "workspace-1.markerscope").read_bytes()
with zipfile.ZipFile(io.BytesIO(CONTENT)) as _file:
    MEMBERS = {name: _file.read(name) for name in _file.namelist()}
MANIFEST = json.loads(MEMBERS["workspace.json"])
FLOATS = MANIFEST["tables"][0]["floats"]
FALSE_SHAPE = re.sub(rb"\(\d\d, (\d+)\), } {11}", rb"(9999999999999, \1), }", MEMBERS[FLOATS])


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as file:
        for name, content in members.items():
            file.writestr(name, content)
    return buffer.getvalue()


def with_manifest(manifest):
    return zipped(MEMBERS | {"workspace.json": json.dumps(manifest)})


def reopened(table):
    cohort = Cohort("c", table, Roles())
    again = SavedWork.from_bytes(SavedWork({"c": cohort}, {"c": cohort}).to_bytes()).cohorts["c"]
    assert again.hash == cohort.hash
    return again.table


def test_everything_comes_back_and_keys_still_match(tmp_path):
    work = small_work()
    work.save(tmp_path / "a.markerscope")
    again = SavedWork.load(tmp_path / "a.markerscope")
    shuffles, cohort = again.analyses["shuffles 0"], again.cohorts["test"]
    assert (again.active, again.signatures, again.cutoffs) == ("test", work.signatures, work.cutoffs)
    assert Scores.from_column(cohort, "SOFA").key in again.cutoffs
    np.testing.assert_array_equal(shuffles.null, work.analyses["shuffles 0"].null)
    assert cohort.hash == work.cohorts["test"].hash != again.originals["test"].hash
    assert shuffles.cohort is cohort
    assert cohort.table is again.originals["test"].table
    assert again.to_bytes() == work.to_bytes()


def test_a_table_keeps_its_types_order_and_index():
    table = pd.DataFrame(
        {
            "text": pd.array(["007", None, "None", ""], dtype="str"),
            "x": [0.1 + 0.2, np.nan, -np.inf, 5e-324],
            "grade": pd.Categorical(["mild", None, "bad", "mild"], ["none", "mild", "bad"], ordered=True),
            "dose": pd.Categorical([2.0, 1.0, None, 2.0]),
            "count": [1, 2, 3, 2**60 + 1],
            "flag": [True, False, True, True],
            "day": pd.to_datetime(["2020-01-01", None, "2020-01-03", "2020-01-04"]),
            "nothing": pd.array([None] * 4, dtype="str"),
            "../y\n": [1.0, 2.0, 3.0, 4.0],
        }
    ).set_axis([7, 3, 3, 9])
    for part in (table, table[["x"]], table[["text"]], table.iloc[:0].reset_index(drop=True)):
        pd.testing.assert_frame_equal(reopened(part), part, check_exact=True)


@given(some.lists(some.tuples(some.floats(), some.none() | some.text()), min_size=1), some.text())
def test_any_cells_come_back(cells, name):
    table = pd.DataFrame(cells, columns=[name, f"{name} "]).astype({f"{name} ": "str"})
    pd.testing.assert_frame_equal(reopened(table), table, check_exact=True)


@dataclass(frozen=True)
class Result:
    p: float
    ci: tuple[float, float] | None
    counts: dict[Literal["a", "b"], dict[int, Ints]]
    either: tuple[int | str, ...]
    added_later: int = 7


def test_results_are_stored_from_their_hints_and_may_gain_fields():
    result = Result(np.float64("nan"), (-np.inf, 0.1), {"a": {np.int64(3): np.arange(2)}}, (1, "1"))
    with zipfile.ZipFile(io.BytesIO(), "w") as file:
        encoder = Encoder(archive.ArchiveWriter(file))
        stored = json.loads(json.dumps(encoder.encode(result, Result), allow_nan=False))
        del stored["added_later"]
        again = Decoder(archive.ArchiveReader(file), encoder.shared).decode(stored, Result)
    assert np.isnan(again.p)
    assert (again.ci, again.either, again.added_later) == ((-np.inf, 0.1), (1, "1"), 7)
    assert again.counts["a"][3].tolist() == [0, 1]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "not a workspace"),
        (b"id,x\n1,2\n", "not a workspace"),
        (zipped({"xl/workbook.xml": ""}), "not a workspace"),
        (CONTENT[:-30], "damaged"),
        (zipped({"workspace.json": MEMBERS["workspace.json"]}), "damaged"),
        (zipped(MEMBERS | {"workspace.json": "[" * 100_000}), "damaged"),
        (zipped(MEMBERS | {FLOATS: FALSE_SHAPE}), "damaged"),
        (with_manifest(MANIFEST | {"version": 2, "work": "unknown"}), "newer markerscope"),
    ],
    ids=["empty", "csv", "excel", "cut short", "no arrays", "deep", "false shape", "newer"],
)
def test_a_bad_file_gets_a_clear_message(content, words):
    with pytest.raises(UserError, match=words):
        SavedWork.from_bytes(content)


def test_a_pickle_inside_is_never_run(tmp_path):
    class Planted:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    array = io.BytesIO()
    np.save(array, np.array([Planted()]), allow_pickle=True)
    for member in (array.getvalue(), pickle.dumps(Planted())):
        with pytest.raises(UserError, match="damaged"):
            SavedWork.from_bytes(zipped(MEMBERS | {FLOATS: member}))
    assert not (tmp_path / "ran").exists()


def test_too_much_is_refused_both_ways_and_the_earlier_file_stays(tmp_path, monkeypatch):
    path = tmp_path / "a.markerscope"
    small_work().save(path)
    earlier = path.read_bytes()
    monkeypatch.setattr(archive, "LIMIT", 100_000)
    assert SavedWork.load(path).active == "test"
    with pytest.raises(UserError, match="limit for one file"):
        SavedWork.from_bytes(zipped({"workspace.json": b" " * 200_000}))
    large = Cohort("c", pd.DataFrame({"x": np.zeros(20_000)}), Roles())
    with pytest.raises(UserError, match="limit for one file"):
        SavedWork({"c": large}, {"c": large}).save(path)
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_bytes() == earlier


@settings(max_examples=100)
@given(damaged_bytes(CONTENT))
def test_damaged_bytes_are_refused_or_change_nothing(content):
    try:
        work = SavedWork.from_bytes(content)
    except UserError:
        return
    assert work.to_bytes() == SavedWork.from_bytes(CONTENT).to_bytes()


@settings(max_examples=150)
@given(damaged_json(MANIFEST))
def test_an_edited_manifest_is_refused_or_gives_usable_work(manifest):
    try:
        work = SavedWork.from_bytes(with_manifest(manifest))
    except UserError:
        return
    for name, cohort in work.cohorts.items():
        assert cohort.name == name
        assert cohort.hash
        assert cohort.events <= cohort.n <= len(cohort.table)
    assert all(run.held_out.n <= len(run.cohort.table) for run in work.runs)
    assert SavedWork.from_bytes(work.to_bytes()).cutoffs == work.cutoffs
