import numpy as np
import pytest

from markerscope.core import Question, load
from markerscope.core.cohort.timepoints import in_time_order
from support.tables import DIED, N, coded, csv, logged, measured, opened, patients, whole


def with_outcome(name, values, **options):
    return opened(patients().drop(columns="died").assign(**{name: values}), **options)


@pytest.mark.parametrize(
    ("name", "event", "other"),
    [
        ("mort_28d", 1, 0),
        ("Mortality (30 days)", 1, 0),
        ("Alive at 30 days", 0, 1),
        ("Label", "Y", "N"),
        ("death", True, False),
        ("28-day survival", "No", "Yes"),
        ("Good outcome", 0, 1),
        ("Outcome (1=alive, 0=dead)", 0, 1),
        ("Status (1=died; 2=survived)", 1, 2),
        ("hospitaldischargestatus", "Expired", "Alive"),
        ("Group", "Sepsis", "Control"),
        ("Group", "Severe", "Non-severe"),
        ("Response", "Non-responder", "Responder"),
        ("Outcome", "Not recovered", "Recovered"),
        ("verstorben", "ja", "nein"),
        ("Décès J28", "oui", "non"),
        ("Exitus", "Sí", "No"),
    ],
)
def test_the_event_is_proposed_by_meaning(name, event, other):
    cohort = with_outcome(name, coded(event, other))
    np.testing.assert_array_equal(cohort.y, DIED)
    assert cohort.markers == ("CRP", "lactate")


@pytest.mark.parametrize(
    ("name", "event", "other"),
    [
        ("status", "2", "1"),
        ("Outcome", "D", "A"),
        ("Survival", "1", "0"),
        ("Response", "NR", "R"),
        ("Group", "Nosocomial", "Community"),
    ],
)
def test_an_unclear_event_is_asked_for(name, event, other):
    with pytest.raises(Question) as asked:
        with_outcome(name, coded(event, other))
    assert (asked.value.option, set(asked.value.choices)) == ("positive", {event, other})
    np.testing.assert_array_equal(with_outcome(name, coded(event, other), positive=event).y, DIED)


@pytest.mark.parametrize("mark", ["x", "1", "Yes"])
def test_blanks_beside_marked_events_are_asked_about(mark):
    with pytest.raises(Question, match="20 blanks"):
        with_outcome("Died", coded(mark, ""))
    np.testing.assert_array_equal(with_outcome("Died", coded(mark, ""), blank_outcome="no-event").y, DIED)
    assert with_outcome("Died", coded(mark, ""), blank_outcome="unknown").n == 0


def test_two_likely_outcomes_are_asked_about_and_neither_is_a_marker():
    table = patients(**{"ICU mortality": DIED * (np.arange(N) > 9)})
    with pytest.raises(Question, match="Which column"):
        opened(table)
    roles = opened(table, outcome="died").roles
    assert (roles.other_outcomes, roles.markers) == (("ICU mortality",), ("CRP", "lactate"))


@pytest.mark.parametrize(
    ("code", "names"),
    [
        ("later_outcomes", "icu_los|vent_hrs|dc_dispo|mRS at 3 months|OS.time|PFI.time|FU (months)|SOFA max"),
        ("later_outcomes", "Months to event|Days from onset to death|peak_creatinine|Liegedauer|Días UCI"),
        ("later_outcomes", "ICULOS|Ventilation (h)|survtime|CPC"),
        ("bookkeeping", "Cage|Operator|Encounter"),
        ("bookkeeping", "hadm_id|patientunitstayid|Injection order|Batch|Bed|Total reads|LOD"),
        ("categories", "smoking_status|infection_source|Ethnicity|Arm (1=drug, 2=placebo)"),
    ],
)
def test_columns_that_are_not_markers(code, names):
    names = names.split("|")
    cohort = opened(patients(**{name: whole(seed) for seed, name in enumerate(names)}))
    assert (cohort.markers, cohort.roles.comparators) == (("CRP", "lactate"), {})
    assert {name for line in cohort.log if line.code == code for name in line.columns} == set(names)


def test_markers_with_misleading_names_stay():
    names = ["Survivin", "Dead space", "Prothrombin time", "Free T4", "Days since symptom onset", "BP dias"]
    names += ["Neutrophil percentage", "Uric acid", "Peak flow", "IL-6_T1", "Ferritin z score", "stage"]
    cohort = opened(patients(**{name: measured(seed + 3) for seed, name in enumerate(names)}))
    assert cohort.markers == ("CRP", "lactate", *names)


def test_record_numbers_are_known_by_their_values():
    rng = np.random.default_rng(0)
    numbers = {"K": rng.integers(10**6, 10**7, N), "platelets": 1000 * (100 + 7 * rng.permutation(N))}
    cohort = opened(numbers | {"V1": rng.permutation(N)} | patients().to_dict("list"))
    assert cohort.markers == ("platelets", "CRP", "lactate")


def test_comparators_get_their_direction_by_meaning():
    ways = dict.fromkeys(
        ["sofa_total", "APACHE II", "NIHSS", "il6_pgml", "SAPS predicted mortality"], "higher"
    )
    ways |= dict.fromkeys(["GCS", "PS14"], "lower")
    table = patients(**{name: whole(seed) for seed, name in enumerate(ways)})
    assert opened(table).roles.comparators == ways
    assert opened(table, positive="no").roles.comparators["GCS"] == "higher"
    assert opened(table, direction={"GCS": "higher"}).roles.comparators["GCS"] == "higher"


def test_a_date_is_not_an_id():
    dates = {"admission date": np.datetime64("2024-01-01") + np.arange(N)}
    assert opened(dates | patients().to_dict("list")).ids[1] == "001"


def test_centres_that_each_count_from_one_have_different_patients():
    table = patients(patient=np.arange(N) % 10, centre=np.arange(N) // 10, age=whole(1) + 50)
    assert opened(table).n == N
    sampled_thrice = table.assign(age=60 + table["patient"], died=table["patient"] % 2)
    assert opened(sampled_thrice.rename(columns={"centre": "site"})).n == 10


def long_table(column, times):
    rows = [(f"P{i}", times[k], i % 2, 10 * i + k + 0.5) for i in range(6) for k in (2, 0, 1)]
    return dict(zip(["patient", column, "died", "CRP"], zip(*rows, strict=True), strict=True))


@pytest.mark.parametrize(
    ("column", "times"),
    [
        ("Timepoint", ["T0", "T4", "T24"]),
        ("Timepoint", ["12 h", "2 d", "1 wk"]),
        ("Visit", ["Admission", "Day 3", "Discharge"]),
        ("ICU day", [1, 2, 10]),
        ("redcap_event_name", ["screening_arm_1", "day_2_arm_1", "discharge_arm_1"]),
        ("charttime", ["28/01/2024", "03/02/2024", "01/03/2024"]),
    ],
)
def test_first_and_last_follow_the_time_not_the_file(column, times):
    table = long_table(column, times)
    every = opened(table)
    assert every.table["CRP"][every.counted].tolist() == [0.5, 10.5, 20.5, 30.5, 40.5, 50.5]
    assert [opened(table, per_patient=which).table["CRP"][1] for which in ("first", "last")] == [10.5, 12.5]


def test_one_column_for_each_time_point():
    cohort = opened(long_table("day", [1, 2, 10]), per_patient="wide")
    assert (cohort.markers, cohort.n) == (("CRP_day1", "CRP_day2", "CRP_day10"), 6)
    assert cohort.matrix()[1].tolist() == [10.5, 11.5, 12.5]


def test_dates_that_could_reorder_a_patients_rows_are_asked_about():
    table = long_table("date", ["02/01/2024", "01/02/2024", "03/03/2024"])
    with pytest.raises(Question, match="day or the month"):
        opened(table)
    assert opened(table, date_order="month-first", per_patient="first").table["CRP"][0] == 1.5


def test_time_points_in_order():
    times = ["baseline", "Day -1", "30 min", "4h", "D1", "36 hours", "week 1", "Month 3", "follow-up"]
    assert in_time_order(reversed(times)) == times


def test_a_row_for_each_well_becomes_a_column_for_each_target():
    wells = [(s, gene, ct + step) for s in "AB" for gene, ct in (("HK3", 20), ("TST", 30)) for step in (0, 1)]
    cohort = load(csv(dict(zip(["Sample Name", "Target Name", "CT"], zip(*wells, strict=True), strict=True))))
    assert (cohort.markers, cohort.matrix().tolist()) == (("HK3", "TST"), [[20.5, 30.5]] * 2)
    assert logged(cohort, "replicates")
