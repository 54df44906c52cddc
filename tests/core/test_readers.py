import gzip
import io
import json
import re
import tempfile
import zipfile
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import xlwt
from hypothesis import given
from hypothesis import strategies as some

from markerscope.core import Question, Upload, UserError, check, from_table, load
from markerscope.core.cohort.readers import delimited, files
from markerscope.core.evaluation.delong import auc
from support.damage import damaged_bytes
from support.shared import DATA
from support.tables import DIED, N, csv, logged, measured, opened, patients, rcc, series_matrix, workbook

MESSY = json.loads((DATA / "messy" / "expected.json").read_text())
TABLE = patients()
TEXT = csv(TABLE).content.decode()


def zipped(**members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, member in members.items():
            archive.writestr(zipfile.ZipInfo(name), member, zipfile.ZIP_DEFLATED)
    return content.getvalue()


def xls():
    book, content = xlwt.Workbook(), io.BytesIO()
    sheet = book.add_sheet("data")
    for i, row in enumerate([TABLE.columns, *TABLE.to_numpy()]):
        for j, cell in enumerate(row):
            sheet.write(i, j, cell)
    book.save(content)
    return content.getvalue()


def statistical(write, table=TABLE, **how):
    with tempfile.TemporaryDirectory() as folder:
        write(table, f"{folder}/t", **how)
        return Path(folder, "t").read_bytes()


FORMATS = {
    "csv": TEXT.encode,
    "tsv.gz": lambda: gzip.compress(csv(TABLE, sep="\t").content, mtime=0),
    "zip": lambda: zipped(t=TEXT),
    "xlsx": lambda: workbook({"empty": {}, "data": TABLE}).content,
    "xls": xls,
    "ods": lambda: workbook({"data": TABLE}, "odf").content,
    "parquet": TABLE.to_parquet,
    "sav": lambda: statistical(pyreadstat.write_sav),
    "dta": lambda: statistical(pyreadstat.write_dta),
}


@cache
def saved(kind):
    others = {"geo": series_matrix().encode, "rcc": rcc({"HK3": 5, "BATF": 900}).encode}
    return (FORMATS | others)[kind]()


@pytest.mark.parametrize("case", MESSY, ids=lambda case: case["file"])
def test_each_messy_file_gives_its_expected_result(case):
    path = DATA / "messy" / case["file"]
    if "message_names" in case:
        with pytest.raises(UserError, match=case["message_names"]):
            load(path, outcome=case["outcome"])
        return
    cohort = load(path)
    areas = [auc(x, cohort.y[cohort.counted] == 1) for x in cohort.matrix(["IL-6", "SOFA"])[cohort.counted].T]
    assert (cohort.roles.outcome, cohort.n, cohort.events) == (case["outcome"], case["n"], case["events"])
    assert areas == pytest.approx([case["auc_il6"], case["auc_sofa"]])
    assert (cohort.markers, cohort.ids[0]) == (("MONO %", "CD4*CD8 [10^6/L]"), "001")


@pytest.mark.parametrize("kind", FORMATS)
def test_every_format_gives_the_same_cohort_whatever_its_name(kind):
    cohort = load(Upload("misnamed.txt", saved(kind)))
    pd.testing.assert_frame_equal(cohort.table, TABLE)
    assert cohort.hash == from_table(TABLE).hash


@pytest.mark.parametrize(
    ("text", "code"),
    [
        (f"Sepsis audit\n\n{TEXT}", "skipped_rows"),
        (TEXT.replace("\n005", "\n,,,\n005"), "skipped_rows"),
        (f"{TEXT}Mean,,8.1,7.9\n* measured twice,,,\n", "skipped_rows"),
        (TEXT.replace("lactate\n", "lactate\n,-,mg/L,-\n"), "skipped_rows"),
        (csv(TABLE, sep=";", decimal=",").content.decode(), "decimal_comma"),
        (TABLE.to_csv(), "row_numbers"),
    ],
    ids=["title", "empty row", "notes", "units", "european", "row numbers"],
)
def test_what_surrounds_a_table_is_left_out_and_logged(text, code):
    cohort = opened(text)
    pd.testing.assert_frame_equal(cohort.table, TABLE)
    assert logged(cohort, code)


@pytest.mark.parametrize(
    ("typed", "value", "code"),
    [
        ("<0.5", 0.5, "detection_limits"),
        ("\uff1c\uff10.\uff15", 0.5, "detection_limits"),
        ("<LOD (0.5)", measured(1)[1:].min(), "unstated_limits"),
        ("OOR >", measured(1)[1:].max(), "unstated_limits"),
        ("1,234.5", 1234.5, "number_format"),
        ("12 345", 12345, "number_format"),
        ("*5.3", 5.3, "units"),
        ("7.1↑", 7.1, "units"),
        ("7.1 mg/L", 7.1, "units"),
        ("#DIV/0!", np.nan, "missing_marks"),
        ("haemolysed", np.nan, "missing_marks"),
        ("-999", np.nan, "missing_codes"),
    ],
)
def test_a_number_as_typed(typed, value, code):
    cohort = opened(patients(CRP=[typed, *measured(1)[1:]]))
    np.testing.assert_array_equal(cohort.table["CRP"], [value, *measured(1)[1:]])
    assert "CRP" in logged(cohort, code)


def test_codes_for_missing_are_told_from_real_values():
    signed = np.r_[-1, -1, measured(3)[2:] - 8]
    cohort = opened(patients(CRP=np.r_[-1, -1, measured(1)[2:]], BE=signed, GCS=[99, 99, *[3, 15] * 14]))
    assert cohort.table[["CRP", "BE", "GCS"]].isna().sum().tolist() == [2, 0, 2]


@pytest.mark.parametrize(
    ("cells", "option", "answers"),
    [
        (["1.234", "876"] * 15, "decimal", {"point": 1.234, "comma": 1234}),
        (["1,234", "876"] * 15, "decimal", {"point": 1234, "comma": 1.234}),
        (["(4.9)", *range(N - 1)], "brackets", {"negative": -4.9, "flag": 4.9}),
        ([f"{x}.5-" for x in range(N)], "brackets", {"negative": -0.5, "flag": 0.5}),
        (["see notes", *range(N - 1)], "unreadable", {"missing": np.nan, "text": "see notes"}),
    ],
)
@pytest.mark.parametrize("save", [csv, lambda table: workbook({"data": table})], ids=["csv", "xlsx"])
def test_an_ambiguous_cell_is_asked_about(cells, option, answers, save):
    file = save(patients(count=cells).drop(columns=["CRP", "lactate"]))
    with pytest.raises(Question, match=re.escape(cells[0])) as asked:
        load(file)
    assert (asked.value.option, set(asked.value.choices)) == (option, set(answers))
    for answer, value in answers.items():
        np.testing.assert_equal(load(file, **{option: answer}).table["count"][0], value)


def test_a_column_of_numbers_is_never_lost_in_silence():
    cohort = opened(patients(BE=[f"about {x}" if i % 3 else x for i, x in enumerate(measured(3))]))
    assert "BE" in logged(cohort, "kept_as_text")


@pytest.mark.parametrize(
    ("form", "sign", "encoding"),
    [
        ("\u2212{}", -1, "utf-8"),
        ("≥{}", 1, "utf-8"),
        ("{} µg/L", 1, "utf-8"),
        ("{}†", 1, "utf-8"),
        ("\u2212{}", -1, "utf-16"),
        ("–{}", -1, "cp1252"),
        ("{}†", 1, "cp1252"),
    ],
)
def test_a_column_full_of_symbols_keeps_its_values(form, sign, encoding):
    text = patients(BE=[form.format(x) for x in measured(3)]).to_csv(index=False)
    cohort = load(Upload("t.csv", text.encode(encoding)))
    np.testing.assert_array_equal(cohort.table["BE"], sign * measured(3))


@pytest.mark.parametrize(
    "headings",
    [",,Day 1,,Day 3,\npatient,died,CRP,PCT,CRP,PCT", "patient,died,Day 1,,Day 3,\n,,CRP,PCT,CRP,PCT"],
)
def test_merged_headings_join_the_names_below(headings):
    cohort = opened(
        headings + "\n" + csv(patients(a=measured(3), b=measured(4)), header=False).content.decode()
    )
    assert cohort.markers == ("CRP (Day 1)", "PCT (Day 1)", "CRP (Day 3)", "PCT (Day 3)")
    np.testing.assert_array_equal(cohort.table["CRP (Day 3)"], measured(3))


def test_sheets_are_asked_about_and_can_be_joined_or_stacked():
    labs = TABLE.drop(columns="died")
    joined = workbook({"Labs": labs, "Clinical": TABLE[["patient", "died"]][::-1]})
    with pytest.raises(Question) as asked:
        load(joined)
    assert asked.value.choices == ("Labs", "Clinical", "all")
    assert load(joined, sheet="Labs").n == 0
    for file in joined, workbook({"Survivors": labs[~DIED], "Non-survivors": labs[DIED]}):
        cohort = load(file, sheet="all")
        assert set(cohort.ids[cohort.y == 1]) == set(TABLE["patient"][DIED])
        assert (cohort.n, cohort.roles.study) == (N, None)


def test_spss_labels_and_declared_missing_values():
    table = pd.DataFrame({"v1": 2.0 - DIED, "v2": np.arange(N) % 2 + 1.0, "crp": np.r_[-7, measured(1)[1:]]})
    content = statistical(
        pyreadstat.write_sav,
        table,
        column_labels=["Day 28", "Focus", "C-reactive protein"],
        variable_value_labels={"v1": {1: "Died", 2: "Survived"}, "v2": {1: "lung", 2: "gut"}},
        missing_ranges={"crp": [-7]},
    )
    cohort = load(Upload("t.sav", content))
    assert (cohort.roles.outcome, cohort.events, cohort.markers) == ("Day 28", 10, ("crp",))
    assert (cohort.table["Focus"][0], cohort.table["crp"].count()) == ("lung", N - 1)


@pytest.mark.parametrize(
    "how", [{}, {"sep": ";", "decimal": ","}, {"quoting": 1}, {"lineterminator": "\r\n"}]
)
def test_a_file_read_in_chunks_equals_one_read_whole(monkeypatch, how):
    table = pd.concat([patients(note="Zürich", late=measured(3).astype(object))] * 8, ignore_index=True)
    table.loc[100, "CRP"], table.loc[150, "note"], table.loc[200, "late"] = np.nan, 'a, "b";\nc', "<2"
    file = csv(table.assign(late=table["late"].astype(str).str.replace(".", how.get("decimal", "."))), **how)
    whole = load(file)
    monkeypatch.setattr(delimited, "_TOP_CELLS", 50)
    monkeypatch.setattr(delimited, "_CHUNK", 500)
    monkeypatch.setattr(delimited, "_take", lambda lines, size, take=delimited._take, **_: take(lines, 500))
    pd.testing.assert_frame_equal(load(file).table, whole.table)
    assert whole.table["late"][200] == 2
    with pytest.raises(UserError, match="cut short"):
        load(Upload("t.csv", file.content[:-25]))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"patient,died\n", "no rows"),
        (b"%PDF-1.7", "a PDF"),
        (b"\x89PNG\r\n", "an image"),
        (b"<!DOCTYPE html><p>Sign in", "a web page"),
        (bytes(range(256)), "binary data"),
        (csv(TABLE, header=False).content, "no header"),
        (TEXT.replace("\n005,", "\n005,1,").encode(), "Line 7 of t.csv has 5 cells"),
        (TEXT[:-12].encode(), "cut short"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_wrong_file_gets_its_cause(content, cause):
    with pytest.raises(UserError, match=cause):
        load(Upload("t.csv", content))


@pytest.mark.parametrize("kind", [*list(FORMATS)[1:], "geo", "rcc"])
def test_a_truncated_file_is_refused(kind):
    with pytest.raises(UserError, match=r"cut short|damaged"):
        load(
            Upload(
                "t", saved(kind)[:-120] if kind in ("sav", "dta") else saved(kind)[: len(saved(kind)) // 2]
            )
        )


@pytest.mark.parametrize(
    "pack", [bytes, gzip.compress, lambda text: zipped(t=text)], ids=["csv", "gz", "zip"]
)
def test_the_size_limit_counts_after_decompression(monkeypatch, pack):
    monkeypatch.setattr(files, "MOST_BYTES", 5000)
    assert load(Upload("t", pack(TEXT.encode()))).n == N
    with pytest.raises(UserError, match="limit"):
        load(Upload("t", pack(TEXT.encode() * 20)))


@pytest.mark.parametrize("kind", FORMATS)
def test_the_limit_on_cells_holds_in_every_format(monkeypatch, kind):
    monkeypatch.setattr(files, "MOST_CELLS", 100)
    with pytest.raises(UserError, match="limit of 100 cells"):
        load(Upload("t", saved(kind)))


def test_a_stray_value_in_a_far_corner_does_not_fill_the_memory():
    file = workbook({"data": {"oops": [1]}}, startrow=1_000_000, startcol=16_000)
    with pytest.raises(UserError, match="stray values"):
        load(file)


def result_or_message(file):
    with suppress(UserError):
        cohort = load(file)
        check(cohort)
        assert len(cohort.table)
        assert not np.isinf(cohort.matrix()).any()


@pytest.mark.parametrize("kind", [*FORMATS, "geo", "rcc"])
@given(data=some.data())
def test_a_damaged_file_gives_a_result_or_a_message(kind, data):
    result_or_message(Upload("t", data.draw(damaged_bytes(saved(kind)))))


NAMES = [
    "",
    "id",
    "patient",
    "died",
    "study",
    "date",
    "age",
    "SOFA",
    "gene",
    "HK3",
    "test",
    "value",
    "site",
    "1",
]
CELLS = [
    "",
    "0",
    "1",
    "2",
    "007",
    "1.5",
    "1,5",
    "<2",
    "NA",
    "yes",
    "no",
    "HK3",
    "1e999",
    "1/2/2024",
    "healthy",
]


@given(data=some.data(), header=some.lists(some.sampled_from(NAMES), min_size=1, max_size=6, unique=True))
def test_any_small_table_gives_a_result_or_a_message(data, header):
    rows = data.draw(some.integers(1, 12))
    kinds = some.lists(some.sampled_from(CELLS), min_size=1, max_size=3)
    column = kinds.flatmap(lambda few: some.lists(some.sampled_from(few), min_size=rows, max_size=rows))
    result_or_message(csv({name: data.draw(column) for name in header}))


@given(
    values=some.lists(some.floats(1e-6, 1e9).filter(lambda x: x % 1), min_size=N, max_size=N),
    how=some.sampled_from([{}, {"sep": "\t"}, {"sep": ";", "decimal": ","}, {"quoting": 1}]),
)
def test_numbers_come_back_exactly(values, how):
    np.testing.assert_array_equal(load(csv(patients(x=values), **how)).table["x"], values)
