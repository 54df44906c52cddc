import numpy as np
import pandas as pd
import pytest

from markerscope.core.cohort.checks import check, with_remedies
from markerscope.core.cohort.editing import with_column
from markerscope.core.cohort.load import load
from markerscope.core.cohort.plan import Plan
from markerscope.core.cohort.shaping import apply_step, replay
from markerscope.core.cohort.steps import Filter, SetOutcome, SetRoles, UndoRemedy
from markerscope.core.errors import UserError
from markerscope.data_samples.cohorts import open_cohort
from support.cohorts import cohort_of, simulated
from support.shared import shared


def plus(cohort, name, values, role="markers"):
    cohort = with_column(cohort, name, pd.Series(values))
    return (
        cohort.but(roles=cohort.roles.but(**{role: (*getattr(cohort.roles, role), name)})) if role else cohort
    )


def found(cohort, code):
    return [finding for finding in check(cohort) if finding.code == code]


def repeated(cohort, rows):
    return cohort.but(table=pd.concat([cohort.table, cohort.table.iloc[rows]], ignore_index=True))


LEAKS = {
    "copy": lambda y, rng: y,
    "reversed": lambda y, rng: 2 - y,
    "three codes": lambda y, rng: np.where(y, 2, rng.choice([1.0, 3.0], len(y))),
    "a few slips": lambda y, rng: np.where(np.arange(len(y)) < 4, 1 - y, y),
    "copy with gaps": lambda y, rng: np.where(rng.random(len(y)) < 0.3, np.nan, y),
    "jittered": lambda y, rng: y + rng.normal(0, 0.15, len(y)),
    "day of death": lambda y, rng: np.where(y, rng.integers(1, 28, len(y)), np.nan),
    "days survived": lambda y, rng: np.where(y, rng.integers(1, 28, len(y)), 28.0),
    "what it was cut from": lambda y, rng: np.exp(np.abs(rng.normal(size=len(y))) * (2 * y - 1)),
    "running number": lambda y, rng: 1000.0 + np.argsort(np.argsort(y + rng.normal(0, 0.6, len(y)))),
}


@pytest.mark.parametrize("leak", LEAKS)
def test_a_giveaway_is_left_out(leak):
    clean = simulated(80, 200)
    cohort = with_remedies(plus(clean, "leak", LEAKS[leak](clean.y, np.random.default_rng(0))))
    assert cohort.markers == clean.markers
    assert [(f.columns, f.remedy) for f in found(cohort, "giveaway")] == [(("leak",), "applied")]
    assert with_remedies(cohort).log == cohort.log


def test_a_copy_is_caught_with_three_events():
    clean = simulated(30, events=3)
    assert with_remedies(plus(clean, "leak", clean.y)).markers == clean.markers


def test_text_that_restates_the_outcome():
    clean = simulated()
    notes = [f"{'Died' if y else 'home'} on day {day}" for day, y in enumerate(clean.y)]
    assert with_remedies(plus(clean, "note", notes, "covariates")).roles == clean.roles
    assert [(f.columns, f.severity) for f in found(plus(clean, "note", notes, None), "giveaway")] == [
        (("note",), "note")
    ]


@pytest.mark.parametrize(
    ("n", "events", "markers", "signal"),
    [(375, 174, 70, 2.2), (12, 6, 19_000, 3), (40, 3, 5000, 3), (30, 15, 5000, 2.5), (2000, 600, 20, 2.8)],
)
def test_a_strong_marker_stays(n, events, markers, signal):
    cohort = simulated(n, markers, events=events, signal=signal)
    assert with_remedies(cohort).markers == cohort.markers


def test_sparse_counts_that_match_three_events_by_chance_stay():
    counts = pd.DataFrame(np.random.default_rng(0).poisson(0.2, (14, 4000))).add_prefix("g")
    y = (np.arange(14) < 3).astype(int)
    assert (counts.to_numpy() == y[:, None]).all(axis=0).any()
    cohort = cohort_of(pd.concat([counts, pd.Series(y, name="y")], axis=1), markers=tuple(counts))
    assert with_remedies(cohort).markers == cohort.markers


def test_groups_that_differ_in_many_markers_are_queried_but_kept():
    cohort = simulated()
    for name in cohort.markers[3:]:
        cohort = with_column(cohort, name, cohort.table[name] + 8 * cohort.y)
    assert with_remedies(cohort).markers == cohort.markers
    assert len(found(cohort, "very_strong")[0].columns) == 9


def test_undoing_a_remedy_is_a_step_that_lasts_until_the_outcome_changes():
    clean = simulated()
    original = with_remedies(plus(plus(clean, "leak", clean.y), "dead", np.where(clean.y, "yes", "no"), None))
    steps = (UndoRemedy(code="giveaway", columns=("leak",)), Filter(column="age", test=">", values=(25,)))
    cohort = replay(original, steps)
    assert original.plan.steps == ()
    assert "leak" in cohort.markers
    assert (found(cohort, "giveaway")[0].severity, found(cohort, "giveaway")[0].remedy) == (
        "problem",
        "undone",
    )
    assert replay(original, Plan.model_validate_json(cohort.plan.model_dump_json()).steps).hash == cohort.hash
    assert "leak" not in apply_step(cohort, SetOutcome(column="dead")).markers
    assert "leak" in apply_step(original, SetRoles(add_markers=("leak",))).markers
    with pytest.raises(UserError, match="nothing to undo"):
        apply_step(clean, steps[0])


def test_a_new_outcome_runs_the_remedies_again():
    other = np.arange(80) % 2.0
    cohort = with_remedies(plus(plus(simulated(), "leak", other), "died", other, None))
    assert "leak" in cohort.markers
    assert "leak" not in apply_step(cohort, SetOutcome(column="died")).markers


def test_a_column_that_the_user_named_stays_with_a_warning():
    clean = simulated()
    cohort = with_remedies(
        plus(clean, "leak", clean.y).but(plan=Plan.checked({"options": {"markers": ["leak"]}}))
    )
    assert "leak" in cohort.markers
    assert found(cohort, "giveaway")[0].severity == "problem"


@pytest.mark.parametrize("markers", [1, 4, 600])
def test_duplicate_rows_share_a_patient_and_count_once(markers):
    cohort = with_remedies(repeated(simulated(80, markers), [3, 3, 10]))
    assert (cohort.n, len(cohort.table)) == (80, 83)
    assert cohort.patients[[80, 81, 82]].tolist() == cohort.patients[[3, 3, 10]].tolist()
    assert len(set(cohort.ids)) == 83
    undone = apply_step(cohort, UndoRemedy(code="duplicate_rows"))
    assert (undone.n, found(undone, "duplicate_rows")[0].remedy) == (83, "undone")


def test_a_table_pasted_twice_counts_once():
    assert with_remedies(repeated(simulated(40, 3), slice(None))).n == 40


def test_duplicates_stay_grouped_when_the_patient_column_changes():
    cohort = with_remedies(
        plus(repeated(simulated(), [0]), "who", [f"p{i}" for i in [1, 1, *range(2, 81)]], None)
    )
    cohort = apply_step(cohort, SetRoles(changes={"patient": "who"}))
    assert len(set(cohort.patients[[0, 1, 80]])) == 1
    parted = apply_step(cohort, UndoRemedy(code="repeated_patients"))
    assert parted.patients[0] == parted.patients[80] != parted.patients[1]


@pytest.mark.parametrize("kind", ["scores", "detection limits", "empty rows", "one rounded marker"])
def test_patients_who_match_by_chance_are_not_duplicates(kind):
    rng = np.random.default_rng(0)
    level = rng.normal(size=(600, 1))
    values = {
        "scores": (2 * level + 0.6 * rng.normal(size=(600, 6))).round().clip(-4, 4),
        "detection limits": np.maximum(level + 0.3 * rng.normal(size=(600, 30)), 0),
        "empty rows": np.where(level > 1, np.nan, rng.normal(size=(600, 30))),
        "one rounded marker": level.round(4),
    }[kind]
    frame = pd.DataFrame(values).add_prefix("m")
    assert frame.duplicated().any()
    assert with_remedies(cohort_of(frame.assign(y=np.arange(600) % 2), markers=tuple(frame))).n == 600


def test_a_repeated_id_is_one_patient_within_a_study_only():
    cohort = plus(simulated(80, studies=2), "id", [f"{i // 2}" for i in range(80)], None)
    cohort = cohort.but(roles=cohort.roles.but(id="id"))
    assert len(set(with_remedies(cohort).patients)) == 80
    one_study = with_remedies(cohort.but(roles=cohort.roles.but(study=None)))
    assert len(set(one_study.patients)) == 40
    assert found(one_study, "repeated_patients")[0].remedy == "applied"
    assert apply_step(one_study, UndoRemedy(code="repeated_patients")).n == 80
    assert apply_step(one_study, SetRoles(changes={"patient": None})).n == 80


def test_an_outcome_tied_to_the_study_or_the_plate():
    clean = simulated(120, studies=3)
    assert not found(clean, "study_confounding")
    tied = with_column(clean, "study", pd.Series(np.where(clean.y, "A", "B")))
    assert found(tied, "study_confounding")[0].severity == "problem"
    plates = plus(simulated(120), "Plate", np.where((clean.y == 1) | (np.arange(120) < 30), 1.0, 2.0), None)
    assert "Make Plate the study" in found(plates, "study_confounding")[0].message


def test_gaps_that_predict_the_outcome_within_a_study():
    clean = simulated(300)
    chance = np.random.default_rng(0).random(300)
    gappy = with_column(clean, "m5", clean.table["m5"].where(chance > np.where(clean.y, 0.1, 0.5)))
    assert found(gappy, "informative_missingness")[0].columns == ("m5",)
    by_study = plus(gappy, "study", gappy.table["m5"].isna().map({True: "A", False: "B"}), None)
    assert not found(by_study.but(roles=by_study.roles.but(study="study")), "informative_missingness")


def test_rows_sorted_by_outcome_and_too_few_events():
    cohort = simulated(200, events=9)
    cohort = cohort.but(table=cohort.table.sort_values("y", ignore_index=True))
    assert [(f.code, f.severity) for f in check(cohort)] == [("few_events", "problem"), ("order", "note")]


def test_clean_cohorts_with_random_gaps_raise_no_alarm():
    for seed in range(20):
        cohort = simulated(100, 40, seed=seed)
        gaps = np.random.default_rng(seed + 100).random(cohort.table.shape) < 0.1
        cohort = cohort.but(table=cohort.table.mask(gaps & cohort.table.columns.isin(cohort.markers)))
        assert check(with_remedies(cohort)) == []


@pytest.mark.parametrize("name", ["trauma", "wuhan", "wuhan-test", "race", "albany"])
def test_no_remedy_touches_a_public_cohort(name, monkeypatch):
    monkeypatch.setenv("MARKERSCOPE_DATA", str(shared("data/public")))
    assert [finding for finding in check(open_cohort(name)) if finding.remedy] == []


def test_real_hazards_are_found():
    sepsis = load(shared("data/studies/sepsis_mortality_12_studies_58genes.csv"))
    assert {"repeated_patients", "study_confounding"} <= {finding.code for finding in check(sepsis)}
    assert found(sepsis, "giveaway")[0].columns == ("survivor",)
    assert "sofa" in found(load(shared("data/studies/GSE157103.csv")), "informative_missingness")[0].columns
