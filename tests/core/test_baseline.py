import numpy as np
import pandas as pd

from markerscope.core.cohort.editing import with_column
from markerscope.core.explore.baseline import baseline_table
from markerscope.core.figures.missing import missing_figure
from markerscope.data_samples.samples import SAMPLES
from support.cohorts import cohort_of, simulated
from support.shared import DATA


def rows(table):
    return table.set_index(table.pop("Characteristic").str.strip())


def test_cells_and_tests_match_r():
    cohort = cohort_of(pd.read_csv(DATA / "reference" / "cohort.csv"))
    table = rows(baseline_table(cohort, ["sofa", "sex", "site"]))
    assert list(table.columns[:3]) == ["All (n = 240)", "y: no (n = 169)", "y: yes (n = 71)"]
    assert table.loc["sex, n (%)", ["p", "Test"]].tolist() == ["0.001", "Chi-square"]
    assert table.loc["site, n (%)", "p"] == "0.656"
    assert table.loc["sofa, median [IQR]", ["p", "Test"]].tolist() == ["<0.001", "Mann-Whitney"]
    assert table.iloc[2, :3].tolist() == ["125 (52%)", "100 (59%)", "25 (35%)"]
    by_grade = baseline_table(cohort, ["il6"], by="severity").iloc[0]
    assert (by_grade["p"], by_grade["Test"]) == ("0.001", "Kruskal-Wallis")


def test_a_patient_counts_once_and_gaps_are_counted():
    frame = pd.DataFrame({"who": [*"aabcde"], "y": [1, 1, 1, 0, 0, 0], "x": [1, 99, 3, 5, 7, np.nan]})
    line = baseline_table(cohort_of(frame, patient="who"), ["x"]).iloc[0]
    assert line.iloc[1:5].tolist() == ["4.0 [2.5 to 5.5]", "6.0 [5.5 to 6.5]", "2.0 [1.5 to 2.5]", "1"]


def test_close_quartiles_get_the_digits_that_part_them():
    frame = pd.DataFrame({"y": [0, 1, 0, 1, 0], "x": [0.98511, 0.98562, 0.98613, 0.98664, 0.98715]})
    assert baseline_table(cohort_of(frame), ["x"]).iloc[0, 1] == "0.9861 [0.9856 to 0.9866]"


def test_controls_stay_out_and_grades_keep_their_order():
    cohort = SAMPLES["simulated-viral"].build()
    table = baseline_table(cohort, ["age"], by="severity")
    assert list(table.columns[1:3]) == ["All (n = 705)", "severity: mild (n = 285)"]
    unset = baseline_table(cohort.but(roles=cohort.roles.but(outcome=None, event=None)))
    assert list(unset.columns) == ["Characteristic", "All (n = 705)", "Missing"]


def test_the_picture_holds_every_gap_and_draws_a_pattern_once():
    cohort = simulated(60)
    for name, gaps in {"m3": slice(0, 12), "m4": slice(0, 12), "m5": slice(30, 33)}.items():
        values = cohort.table[name].copy()
        values.iloc[gaps] = np.nan
        cohort = with_column(cohort, name, values)
    maps = [trace for trace in missing_figure(cohort).data if trace.type == "heatmap"]
    assert maps[0].y == ("m3 +1 · 20%", "m5 · 5%")
    assert sum(trace.z.sum(axis=1) for trace in maps).tolist() == [12, 3]
