import numpy as np
import pandas as pd
import pytest

from markerscope.core import Upload, UserError, from_table, load
from markerscope.data_samples.panels import VIRAL_GENES
from support.shared import shared
from support.tables import csv, logged, measured, patients, rcc, series_matrix

SHEET = csv({"sample": ["S4", "S3", "S2", "S9"], "died": ["yes", "no", "yes", "no"]}, "sheet.csv")


def matrix(names, values, heading="gene"):
    table = pd.DataFrame(values, columns=["S1", "S2", "S3", "S4"])
    return pd.concat([pd.Series(names, name=heading), table], axis=1)


@pytest.mark.parametrize("order", [slice(None), slice(None, None, -1)], ids=["genes first", "genes last"])
def test_counts_are_joined_by_id_named_and_logged(order):
    counts = np.arange(24).reshape(6, 4) * 100
    names = ["HK3", "BATF", "SEPP1", "ENSG00000120708.17", "1669", "2-Sep"]
    cohort = load(SHEET, csv(matrix(names, counts).iloc[:, order]))
    assert cohort.markers == ("HK3", "BATF", "SELENOP", "TGFBI", "DEFA4", "SEPTIN2")
    np.testing.assert_allclose(cohort.matrix()[order], np.log2(counts.T + 1))
    np.testing.assert_array_equal(cohort.y[order], [np.nan, 1, 0, 1])
    assert all(name in logged(cohort, "unmatched") for name in ("S1", "S9"))
    assert "counts" in logged(cohort, "log2")


def test_logs_and_names_can_be_left_alone():
    file = csv(matrix(["HK3", "BATF", "SEPP1"], np.arange(12).reshape(3, 4) * 100))
    cohort = load(file, SHEET, scale="as-is", gene_names="as-is")
    assert cohort.table["SEPP1"].tolist() == [800, 900, 1000, 1100]


def test_probes_are_expanded_and_combined():
    values = np.random.default_rng(0).normal(8, 1, (4, 4)).round(2)
    probes = ["1_at", "2_at", "3_at", "4_at"]
    platform = csv({"ID": probes, "Gene Symbol": ["HK3", "HK3 /// SEPP1", "BATF", "---"]}, "GPL.csv")
    files = csv(matrix(probes, values, "ID_REF")), platform, SHEET
    cohort = load(*files)
    assert cohort.markers == ("HK3", "SELENOP", "BATF")
    weighted = np.average(values[:2], axis=0, weights=1 / values[:2].var(axis=1))
    np.testing.assert_allclose(cohort.matrix().T, [weighted, values[1], values[2]])
    np.testing.assert_allclose(load(*files, probes="mean").table["HK3"], values[:2].mean(axis=0))


def test_a_sheet_for_other_samples_is_refused():
    with pytest.raises(UserError, match="None of the samples"):
        load(
            csv(matrix(["HK3", "BATF", "TST"], np.ones((3, 4)))), csv({"sample": ["a", "b"], "died": [0, 1]})
        )


def test_geo_characteristics_are_read_by_key():
    cohort = load(csv(series_matrix()))
    np.testing.assert_array_equal(cohort.table["age"], [50, np.nan, 70, 61])
    assert (cohort.y.tolist(), cohort.markers) == ([1, 0, 1, 0], ("1_at", "2_at"))
    assert load(csv(series_matrix().replace("\n", " \r\n"))).hash == cohort.hash


def test_an_empty_geo_table_asks_for_the_supplement():
    with pytest.raises(UserError, match=r"GSE1234_counts\.tsv\.gz"):
        load(csv(series_matrix(values=False)))


def test_rcc_files_become_samples_without_their_controls():
    files = [Upload(f"S{i}.RCC", rcc({"HK3": 127 * i, "BATF": 3, "TST": 7}).encode()) for i in (2, 3, 4)]
    cohort = load(*files, SHEET)
    assert (cohort.markers, cohort.y.tolist()) == (("HK3", "BATF", "TST"), [1, 0, 1])
    np.testing.assert_allclose(cohort.matrix()[0], [np.log2(255), 2, 3])


def test_several_files_become_studies_with_their_own_patients():
    other = patients(CRP=measured(5), lactate=measured(6), rare=measured(7)).rename(columns={"CRP": "crp"})
    cohort = load(csv(patients(), "Leeds.csv"), csv(other, "York.csv"))
    assert (cohort.n, set(cohort.studies), cohort.markers) == (60, {"Leeds", "York"}, ("CRP", "lactate"))
    np.testing.assert_array_equal(cohort.table["CRP"], np.r_[measured(1), measured(5)])


def test_real_files_of_each_format():
    folder = shared("data/formats")
    nanostring = load(folder / "GSE117751_RCC", folder / "GSE117751_sample_data.csv")
    series = load(folder / "GSE117751_series_matrix.txt.gz")
    counts = load(*folder.glob("GSE152641*"), positive="COVID19.SRF.Death")
    assert (nanostring.matrix().shape, series.matrix().shape) == ((6, 579), (42, 458))
    assert (counts.n, counts.controls.sum(), counts.table["A2M"][0]) == (62, 24, pytest.approx(np.log2(2671)))


def counts(study, genes=VIRAL_GENES):
    values = {name: (40 * measured(seed)).round() for seed, name in enumerate(genes)}
    return patients(**values, study=study).drop(columns=["patient", "CRP", "lactate"])


def test_a_study_of_logs_stacked_on_counts_is_not_logged_twice():
    linear, logs = counts("sequenced"), counts("arrays")
    logs[list(VIRAL_GENES)] = np.log2(logs[list(VIRAL_GENES)] + 1)
    cohort = load(csv(pd.concat([linear, logs])))
    np.testing.assert_allclose(cohort.table["HK3"], np.tile(logs["HK3"], 2))


def test_logging_leaves_the_callers_table_as_it_was():
    table = counts("a")
    assert from_table(table).table["HK3"].max() < 12
    pd.testing.assert_frame_equal(table, counts("a"))


def test_a_short_panel_of_counts_is_logged_like_the_study_beside_it():
    cohort = load(csv(counts("a"), "a.csv"), csv(counts("b", VIRAL_GENES[:12]), "b.csv"))
    np.testing.assert_allclose(cohort.table["HK3"], np.tile(np.log2(counts("a")["HK3"] + 1), 2))
