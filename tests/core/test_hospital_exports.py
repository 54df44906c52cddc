"""Files whose ids, times, limits or units could give a plausible wrong answer. All are simulated."""

import numpy as np
import pandas as pd
import pytest

from markerscope.core import Question, Scores, UserError, load, replay
from markerscope.core.cohort.limits import beyond_limits
from markerscope.core.cohort.steps import Filter, OutcomeFromGrades, OutcomeFromSofa, OutcomeFromThreshold
from markerscope.core.evaluation.patient import assess
from markerscope.core.evaluation.subgroups import subgroups
from markerscope.core.scoring import ScoringOptions
from markerscope.data_samples.panels import VIRAL_GENES
from support.signatures import changed, fitted, laboratory, stacked
from support.tables import DIED, N, coded, csv, measured, opened, patients, whole, workbook

NUMBERS = np.arange(1, N + 1)
SHUFFLED = np.random.default_rng(1).permutation(N)


def visits(column, times):
    """Each patient's CRP is 1, 2, 3 in time order, and the file has the newest first."""
    parts = (patients(**{column: time}, CRP=place + 1.0) for place, time in enumerate(times))
    return pd.concat(list(parts)[::-1])


def feed():
    """Lactate is measured on day 0, and troponin not before day 5."""
    base = patients()[["patient", "died"]]
    tests = {0: "lactate", 1: "CRP", 5: "troponin"}
    return pd.concat(base.assign(day=day, **{name: measured(day)}) for day, name in tests.items())


def test_running_sample_numbers_are_not_joined_to_patients():
    clinical = {"patient_id": NUMBERS, "died": coded("yes", "no"), "age": whole(1) + 40}
    results = pd.DataFrame({"patient_id": NUMBERS, "CRP": measured(1), "PCT": measured(2)}).iloc[SHUFFLED]
    results.insert(0, "sample_id", NUMBERS)
    cohort = load(csv(clinical, "clinical.csv"), csv(results, "results.csv"))
    np.testing.assert_array_equal(cohort.y, DIED[SHUFFLED])
    np.testing.assert_array_equal(cohort.table["CRP"], measured(1)[SHUFFLED])


def test_ids_that_pair_a_matrix_differently_are_asked_about():
    genes = pd.DataFrame([measured(seed) for seed in range(6)], columns=NUMBERS)
    matrix = csv(pd.concat([pd.Series(VIRAL_GENES[:6], name="gene"), genes], axis=1), "matrix.csv")
    sheet = {"patient_id": NUMBERS, "sample_id": NUMBERS[SHUFFLED], "died": coded("yes", "no")[SHUFFLED]}
    with pytest.raises(Question) as asked:
        load(matrix, csv(sheet))
    assert set(asked.value.choices) == {"sample=patient_id", "sample=sample_id"}
    np.testing.assert_array_equal(load(matrix, csv(sheet), join_by=["sample=sample_id"]).y, DIED)


def test_survivors_and_non_survivors_numbered_apart_are_different_people():
    sheets = {"Survivors": patients(), "Non-survivors": patients(CRP=measured(5), lactate=measured(6))}
    cohort = load(workbook({name: rows.drop(columns="died") for name, rows in sheets.items()}), sheet="all")
    assert len(set(cohort.patients)) == 2 * N


@pytest.mark.parametrize(
    ("column", "times"),
    [
        ("visit", ["Day 0", "Day 3", "Pre-discharge"]),
        ("visit", ["Day 1", "Unscheduled", "EOT"]),
        ("visit", ["Day 0", "Day 3", "Early termination"]),
        ("visit", ["Day 0", "Acute deterioration", "ICU admission"]),
        ("visit", ["Pre-op", "POD1", "POD3"]),
        ("visit", ["ED", "T24", "ICU exit"]),
        ("visit", ["Sepsis day 1", "Sepsis day 2", "Readmission"]),
        ("Collected", ["2024-03-01 08:00", "2024-03-04 07:00", "2024-03-09 06:00"]),
        ("Drawn", ["13/03/2024", "02/04/2024", "01/05/2024"]),
    ],
)
def test_the_earliest_sample_counts_whatever_its_label(column, times):
    cohort = opened(visits(column, times))
    assert set(cohort.table["CRP"][cohort.counted]) == {1}


def test_time_points_with_no_known_order_are_asked_about():
    table = visits("visit", ["Theatre", "ICU", "Ward"])
    with pytest.raises(Question, match="Which visit comes first"):
        opened(table)
    cohort = opened(table, time_order=["Theatre"])
    assert set(cohort.table["CRP"][cohort.counted]) == {1}
    with pytest.raises(Question, match="after Theatre"):
        opened(table, time_order=["Theatre"], per_patient="last")
    assert set(opened(table, time_order=["Theatre", "ICU"], per_patient="last").table["CRP"]) == {3}
    for times in ["Injury", "Day 1"], ["Pre-ECMO", "Day 0"], ["Day 0", "Before intubation"]:
        with pytest.raises(Question, match="comes first"):
            opened(visits("visit", times))


def test_a_window_leaves_out_what_was_measured_later():
    assert opened(feed()).markers == ("lactate", "CRP", "troponin")
    assert opened(feed(), window=1).markers == ("lactate", "CRP")
    dated = feed().assign(day=lambda rows: pd.Timestamp("2024-02-28") + pd.to_timedelta(rows["day"], "D"))
    assert opened(dated, window=0.5).markers == ("lactate",)


@pytest.mark.parametrize(
    "step", [Filter(column="day", test="<=", values=(1,)), OutcomeFromSofa(columns=("lactate",))]
)
def test_gathered_rows_cannot_be_shaped_by_time(step):
    with pytest.raises(UserError, match="--per-patient all"):
        replay(opened(feed()), [step])


def test_results_with_an_id_for_each_tube_are_gathered_by_patient():
    results = feed().melt(["patient", "died", "day"], var_name="test", value_name="result").dropna()
    cohort = opened(results.assign(sample_id=[f"T{i}" for i in range(len(results))]))
    np.testing.assert_array_equal(cohort.table["troponin"], measured(5))


@pytest.mark.parametrize(("result", "extreme"), [("result", np.min), ("Ct", np.max)])
def test_an_unstated_limit_is_that_of_its_own_test(result, extreme):
    table = patients(CRP=["undetectable", *measured(1)[1:] + 10], lactate=measured(2) ** 2)
    cohort = opened(table.melt(["patient", "died"], var_name="test", value_name=result))
    assert cohort.table["CRP"][0] == pytest.approx(extreme(measured(1)[1:] + 10))


def test_a_patient_below_a_limit_has_one_risk_in_any_batch():
    signature = fitted(laboratory()).signature
    lowest = next(term.low for term in signature.terms if term.name == "CRP")
    expected = assess(signature, {"CRP": lowest, "LDH": 250, "sodium": 138}).risks[0]
    for others in "", "B,400,600,130\n", "B,400,600,130\nC,0.1,200,140\n":
        result = assess(signature, opened(f"patient,CRP,LDH,sodium\nA,<LOD,250,138\n{others}"))
        assert result.risks[0] == pytest.approx(expected)
        assert "CRP is below its limit" in result.flags[0][0]


def test_scoring_tells_what_opening_did_to_the_markers():
    rows = opened("patient,CRP,LDH,sodium,urea\nA,12 mg/L,250,138,7 mmol/L\n")
    (note,) = assess(fitted(laboratory()).signature, rows).notes
    assert "12 mg/L" in note


def test_one_patients_bracketed_value_is_asked_about():
    with pytest.raises(Question, match="negative"):
        opened("patient,CRP,BE\nA,12,(4.9)\n")


def test_a_typed_percentage_among_stored_ones_is_asked_about():
    book = workbook({"data": patients(bands=["<1%", *measured(3)[1:] / 100])})
    with pytest.raises(Question, match="<1%"):
        load(book)
    firsts = [load(book, bare_percent=way).table["bands"][0] for way in ("fractions", "percentages")]
    assert firsts == [0.01, 1]


def test_an_outcome_is_not_cut_at_a_detection_limit():
    cohort = opened(patients(lactate=np.where(DIED, ">4", (measured(2) % 4).round(2))))
    with pytest.raises(UserError, match="typed as >4"):
        replay(cohort, [OutcomeFromThreshold(column="lactate", test=">", threshold=4)])
    made = replay(cohort, [OutcomeFromThreshold(column="lactate", test=">=", threshold=4)])
    np.testing.assert_array_equal(made.y, DIED)


def test_grades_match_in_any_capitals_and_unknown_ones_give_no_outcome():
    cohort = opened(patients(illness=["Critical", "critical", "mild", "none", "not recorded"] * 6))
    made = replay(cohort, [OutcomeFromGrades(column="illness", events=("critical",))])
    np.testing.assert_array_equal(made.y, [1, 1, 0, 0, np.nan] * 6)


def test_cut_offs_on_a_logged_gene_are_in_the_units_of_the_file():
    genes = {name: (20 * measured(seed)).round(1) for seed, name in enumerate(VIRAL_GENES)}
    cohort = opened(patients(**genes))
    assert cohort.table["HK3"].max() < 12
    np.testing.assert_array_equal(Scores.from_column(cohort, "HK3").values, genes["HK3"])
    limit = np.sort(genes["HK3"])[9]
    assert replay(cohort, [Filter(column="HK3", test="<=", values=(limit,))]).n == 10


def test_a_repeated_99_is_missing_beside_the_highest_sofa():
    assert opened(patients(SOFA=[99, 99, 99, 24, *whole(1)[4:]])).table["SOFA"].max() == 24


def test_a_registry_has_an_auroc_for_each_of_many_hospitals():
    cohort = changed(laboratory(280), hospital=[f"H{i % 70}" for i in range(280)])
    cohort = cohort.but(roles=cohort.roles.but(study="hospital"))
    assert len(subgroups(Scores.from_column(cohort, "CRP"), "hospital").groups) == 70


def test_each_files_own_row_numbers_are_not_taken_for_the_link():
    people = np.array([f"P{i}" for i in NUMBERS])
    clinical = csv(
        {"ID": NUMBERS, "patient_id": people, "died": coded("yes", "no"), "age": whole(1)}, "a.csv"
    )
    results = csv(
        {"ID": NUMBERS, "Sample": people[SHUFFLED], "CRP": measured(1), "PCT": measured(2)}, "b.csv"
    )
    with pytest.raises(Question, match="more than one id"):
        load(clinical, results)
    np.testing.assert_array_equal(load(clinical, results, join_by=["Sample=patient_id"]).y, DIED[SHUFFLED])


def test_the_date_of_an_assay_does_not_order_the_samples():
    assert opened(visits("Assay run", ["2024-03-01", "2024-03-04"])).roles.time is None


def test_undetected_is_the_highest_cycle_number():
    cohort = opened(patients(HK3_Ct=["not detected", *measured(3)[1:]]))
    assert cohort.table["HK3_Ct"][0] == measured(3)[1:].max()


def test_limits_in_a_matrix_are_those_of_each_gene():
    values = np.array([measured(seed) for seed in range(8)])
    cells = np.where(np.eye(8, N, dtype=bool) & (np.arange(8) != 3)[:, None], "<LOD", values.astype(str))
    matrix = pd.DataFrame(cells, pd.Index(VIRAL_GENES[:8], name="gene"), [f"S{i}" for i in NUMBERS])
    cohort = opened(matrix.reset_index())
    assert cohort.table[VIRAL_GENES[5]][5] == np.delete(values[5], 5).min()


def test_a_column_for_each_time_keeps_limits_and_the_time_of_a_late_marker():
    early = patients(visit="T1", CRP=["<LOD", *measured(1)[1:]])
    cohort = opened(
        pd.concat([early, patients(visit="T3", CRP=measured(4), PCT=measured(5))]), per_patient="wide"
    )
    assert cohort.markers == ("lactate", "CRP_T1", "CRP_T3", "PCT_T3")
    assert beyond_limits(cohort, "CRP_T1").tolist() == [-1] + [0] * (N - 1)


@pytest.mark.parametrize("label", ["Control", "CTRL", "normal"])
def test_controls_beside_two_classes_are_not_survivors(label):
    cohort = opened(patients(died=[label, "Survivor", "Non-survivor"] * 10))
    assert (cohort.n, cohort.events, cohort.controls.sum()) == (20, 10, 10)


def test_a_study_that_names_its_outcome_differently_is_not_lost_unasked():
    other = patients(CRP=measured(5), survived=coded("no", "yes")).drop(columns="died")
    with pytest.raises(Question, match="york gives no died, but survived"):
        load(csv(patients(), "leeds.csv"), csv(other, "york.csv"))


def test_a_file_from_one_training_study_takes_its_adjustment():
    sites = [changed(laboratory(80, seed=seed), study=name) for seed, name in enumerate(["Leeds", "York"])]
    training = stacked(*sites)
    signature = fitted(
        training.but(roles=training.roles.but(study="study")), harmonise="standardise"
    ).signature
    rows = opened("patient,study,CRP,LDH,sodium\nA,York,40,300,137\n")
    known = assess(signature, rows, options=ScoringOptions(site="York"))
    assert assess(signature, rows).risks == pytest.approx(known.risks)
