import numpy as np
import pandas as pd
import pytest

from markerscope.core.cohort import steps as s
from markerscope.core.cohort.plan import Plan
from markerscope.core.cohort.shaping import apply_step, replay, step_messages
from markerscope.core.cohort.timepoints import in_time_order, split_time_suffix
from markerscope.core.errors import UserError
from markerscope.core.recipe import Recipe
from markerscope.core.signature import Origin, Signature, Term
from markerscope.data_samples.panels import VIRAL_GENES
from markerscope.data_samples.samples import SAMPLES
from markerscope.data_samples.simulated.trauma import trauma
from support.cohorts import cohort_of, simulated

VIRAL = SAMPLES["simulated-viral"].build()
TRAUMA = SAMPLES["simulated-trauma"].build()
GAP = np.nan


def long_table():
    frame = pd.DataFrame(
        {"who": [*"aaabbccc"], "day": [3, 4, 10, 3, 4, 3, 4, 10], "y": [1, 1, 1, 0, 0, 0, 0, 0]}
    )
    frame["SOFA"], frame["x"] = [7, 6, 2, 7, 5, 1, 1, GAP], [1, 2, 3, 4, 5, 6, 7, GAP]
    return cohort_of(frame, patient="who", time="day", markers=("x", "SOFA"))


@pytest.mark.parametrize(
    ("column", "test", "values", "query"),
    [
        ("Age", ">=", (65,), "age >= 65"),
        ("age", "between", ("60", 30), "30 <= age <= 60"),
        ("age", "in", ("50.0",), "age == 50"),
        ("study", "in", ("s01", "S02"), "study in ['S01', 'S02']"),
        ("severity", ">", ("Serious",), "severity in ['critical', 'fatal']"),
        ("severity", "not in", ("mild",), "severity != 'mild'"),
        ("CRP", "missing", (), "CRP != CRP"),
    ],
)
def test_filter(column, test, values, query):
    cohort = apply_step(VIRAL, s.Filter(column=column, test=test, values=values))
    assert list(cohort.ids[cohort.counted]) == VIRAL.table[VIRAL.counted].query(query)["sample"].tolist()


def test_controls_stay_with_their_studies_unless_filtered_out():
    graded = apply_step(VIRAL, s.Filter(column="severity", values=("fatal",)))
    assert set(graded.studies[graded.controls]) == set(graded.studies[graded.counted]) < set(VIRAL.studies)
    assert not apply_step(VIRAL, s.Filter(column="group", values=("patient",))).controls.any()


def test_dates_compare_as_dates():
    cohort = cohort_of(
        pd.DataFrame({"y": [0, 1, 1], "seen": ["2020-03-01", "2020-03-31 14:00", "2020-04-01"]})
    )
    assert apply_step(cohort, s.Filter(column="seen", test="<=", values=("2020-03-31",))).n == 2


def test_rows_keep_their_numbers():
    steps = [s.KeepRows(ids=("5", "7", "9", "20")), s.KeepRows(ids=("7", "20"), name="the lasso")]
    cohort = replay(simulated(), steps)
    assert list(cohort.ids) == ["7", "20"]
    assert cohort.table["m0"].tolist() == simulated().table["m0"][[6, 19]].tolist()


def test_keep_by_a_column_or_a_signature_includes_the_cutoff():
    cohort = simulated()
    assert apply_step(cohort, s.KeepByScore(column="SOFA", cutoff=5)).n == (cohort.table["SOFA"] >= 5).sum()
    terms = Term(name="m0", coefficient=1), Term(name="m1", coefficient=-1)
    signature = Signature(name="gap", terms=terms, origin=Origin(kind="typed"))
    kept = apply_step(cohort, s.KeepByScore(signature=signature.to_json(), cutoff=0, direction="lower"))
    assert kept.table["m0"].tolist() == cohort.table.query("m0 <= m1")["m0"].tolist()


def test_complete_follow_up():
    assert set(apply_step(long_table(), s.CompleteFollowUp()).ids) == {"a"}
    assert set(apply_step(long_table(), s.CompleteFollowUp(times=("3", "4"))).ids) == {"a", "b", "c"}
    frame = pd.DataFrame(
        {"y": [1, 0, 0, GAP, 0], "days": [3, 10, 30, 30, 30], "a_T1": 1, "a_T2": [1, 2, 3, 4, GAP]}
    )
    wide = cohort_of(frame, markers=("a_T1", "a_T2"))
    assert list(apply_step(wide, s.CompleteFollowUp(column="days", days=28)).ids) == ["1", "3"]


def test_outcome_from_grades_leaves_out_controls_and_named_grades():
    cohort = apply_step(
        VIRAL, s.OutcomeFromGrades(column="severity", events=("critical", "fatal"), unknown=("serious",))
    )
    assert (cohort.roles.outcome, cohort.n, cohort.events) == ("severe", 705 - 115, 75)
    assert cohort.roles.other_outcomes == ("died",)


def test_the_source_of_an_outcome_cannot_predict_it():
    cohort = apply_step(VIRAL, s.OutcomeFromThreshold(column="CRP", test=">", threshold=100))
    assert (cohort.n, cohort.events) == (VIRAL.table["CRP"].count(), (VIRAL.table["CRP"] > 100).sum())
    assert "CRP" not in cohort.roles.columns()
    for step in s.SetRoles(add_markers=("CRP",)), s.SetRoles(changes={"comparators": {"CRP": "higher"}}):
        with pytest.raises(UserError, match="was made from CRP"):
            apply_step(cohort, step)
    back = replay(cohort, [s.SetOutcome(column="died"), s.SetRoles(add_markers=("CRP",))])
    assert "CRP" not in apply_step(back, s.SetOutcome(column="CRP > 100")).markers


@pytest.mark.parametrize("seed", range(4))
def test_the_mods_rule_gives_the_simulated_outcome(seed):
    cohort = trauma(seed).cohort
    np.testing.assert_array_equal(apply_step(cohort, s.OutcomeFromSofa(columns=("SOFA_day*",))).y, cohort.y)


@pytest.mark.parametrize("first_day", [0, 1])
def test_the_mods_rule_day_by_day(first_day):
    courses = [
        ([1, 1, 6, 6, 1], 1),
        ([9, 9, 9, 5, 9], 0),
        ([9, 9, 5, 5, 5], 0),
        ([GAP, GAP, GAP, 7, 7], 1),
        ([3, 2, GAP, GAP, GAP], 0),
        ([9, 9, GAP, GAP, GAP], GAP),
        ([1, 1, 7, GAP, 7], GAP),
        ([GAP] * 5, GAP),
    ]
    names = [f"SOFA d{first_day + day}" for day in range(5)]
    frame = pd.DataFrame([scores for scores, _ in courses], columns=names).assign(y=0)
    cohort = cohort_of(frame, markers=tuple(names[1:]), comparators=dict.fromkeys(names[::2], "higher"))
    cohort = apply_step(cohort, s.OutcomeFromSofa(columns=tuple(names[::-1])))
    np.testing.assert_array_equal(cohort.y, [mods for _, mods in courses])
    assert (cohort.markers, list(cohort.roles.comparators)) == ((), names[:1])


def test_mods_from_a_row_a_day():
    cohort = apply_step(long_table(), s.OutcomeFromSofa(columns=("SOFA",)))
    assert (cohort.y.tolist(), cohort.markers) == ([1, 1, 1, 0, 0, 0, 0, 0], ("x",))


def test_a_panel_matches_old_names_and_lists_the_absent():
    cohort = apply_step(VIRAL, s.KeepMarkers(markers=("hk3", "SEPP1", "KIAA1370", "nonsense")))
    assert cohort.markers == ("HK3", "ATOSA", "SELENOP")
    assert step_messages(cohort)[0].endswith("Not among the markers: nonsense.")
    assert apply_step(TRAUMA, s.KeepMarkers(markers=("CD63",))).markers == ("CD63_T1", "CD63_T2", "CD63_T3")


def test_a_time_point_restricts_markers_or_rows():
    assert {name[-3:] for name in apply_step(TRAUMA, s.KeepTimes(times=("t1",))).markers} == {"_T1"}
    assert apply_step(long_table(), s.KeepTimes(times=("4",))).table["x"].tolist() == [2, 5, 7]


def test_time_suffixes():
    names = ["IL-6_T1", "IL-6_T2", "CRP (day 3)", "CRP (baseline)", "HLA-DR.24h", "PCT.24h", "Vitamin D3"]
    split = split_time_suffix([*names, *VIRAL_GENES, "H3-3A", "IGHV3-D1", "IGHV3-D2", "IGHD2-D15"])
    assert list(split) == names[:-1]
    assert (split["IL-6_T2"], split["CRP (day 3)"]) == (("IL-6", "T2"), ("CRP", "day 3"))
    assert in_time_order(["day 3", "24h", "baseline", "4h"]) == ["baseline", "4h", "24h", "day 3"]
    assert split_time_suffix(VIRAL_GENES) == {}


def test_a_marker_that_gains_a_role_stops_being_a_marker():
    changes = {"comparators": {"m0": "lower"}, "covariates": ["m1"], "id": "m2"}
    cohort = apply_step(
        simulated(markers=5), s.SetRoles(changes=changes, drop_markers=("m3",), add_markers=("age",))
    )
    assert cohort.markers == ("m4", "age")


def test_severity_takes_the_order_given():
    step = s.SetRoles(
        changes={"severity": "platform"}, severity_order=("RNA-seq", "array c", "array A", "array B")
    )
    grades = apply_step(VIRAL, step).table["platform"]
    assert list(grades.cat.categories) == ["RNA-seq", "array C", "array A", "array B"]
    assert VIRAL.table["platform"].dtype == "str"


@pytest.mark.parametrize(
    "step", [s.SetOutcome(column="MODS", event="no"), s.SetRoles(changes={"event": "no"})]
)
def test_comparators_turn_round_with_the_event(step):
    cohort = apply_step(TRAUMA, step)
    assert (cohort.events, cohort.roles.comparators) == (
        26,
        {"NISS": "lower", "ISS": "lower", "PS14": "higher"},
    )


@pytest.mark.parametrize(
    ("step", "named"),
    [
        (s.Filter(column="agee", values=(1,)), "no column named 'agee'"),
        (s.Filter(column="sex", values=("femal",)), "female and male"),
        (s.Filter(column="sex", test=">", values=("male",)), "no order"),
        (s.Filter(column="age", test=">", values=("1,5",)), "'1,5' is not one"),
        (s.Filter(column="age", test=">", values=(200,)), "nothing would be left"),
        (s.OutcomeFromThreshold(column="age", threshold=0), "every patient"),
        (s.OutcomeFromSofa(columns=("SOFA_day1", "SOFA_day2")), "end on day 2"),
        (s.OutcomeFromSofa(columns=("SOFA_day3", "SOFA_day5")), "consecutive"),
        (s.OutcomeFromSofa(columns=("SOFA_day3", "NISS")), "NISS holds"),
        (s.KeepTimes(times=("T9",)), "T1, T2 and T3"),
        (s.KeepMarkers(markers=VIRAL_GENES), "None of the panel"),
        (s.SetRoles(add_markers=("sex",)), "holds text"),
        (s.SetRoles(add_markers=("MODS",)), "outcome column"),
        (s.SetRoles(changes={"severity": "sex"}), "in order"),
        (s.SetRoles(changes={"control": "sex"}), "healthy control"),
        (s.SetRoles(changes={"colour": "sex"}), "colour"),
    ],
)
def test_a_bad_step_names_its_fault(step, named):
    with pytest.raises(UserError, match=named):
        apply_step(TRAUMA, step)


def test_a_saved_recipe_replays_to_the_same_cohort():
    steps = (
        s.SetRoles(changes={"covariates": ("age",)}),
        s.Filter(column="age", test="<", values=(80,)),
        s.KeepByScore(column="ISS", cutoff=12),
        s.OutcomeFromSofa(columns=("SOFA_day*",), threshold=5),
        s.CompleteFollowUp(),
        s.KeepTimes(times=("T1",)),
        s.KeepMarkers(markers=("CD63", "IL-6")),
    )
    before = TRAUMA.table.copy()
    cohort = replay(TRAUMA, steps)
    saved = Recipe.from_json(Recipe(cohort=cohort.plan).to_json()).cohort
    assert saved == Plan(steps=steps)
    assert replay(TRAUMA, saved.steps).hash == cohort.hash
    assert len(step_messages(cohort)) == len(steps)
    pd.testing.assert_frame_equal(TRAUMA.table, before)
