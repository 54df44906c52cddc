import numpy as np
import pandas as pd
import pytest

from markerscope.core.evaluation.roster import on_roster, rosters, same_people
from markerscope.core.evaluation.validating import validate
from markerscope.core.signature import Signature
from markerscope.dashboard.reproduce import of_result
from support.cohorts import cohort_of
from support.signatures import changed, fitted, rows_of, stacked

PANEL = tuple(f"m{j}" for j in range(6))


def sampled(people, day, *, n=60, first=0, noise=0.4):
    """Simulated noise. Every hospital numbers its patients alike, and lists the events first."""
    rng = np.random.default_rng(people)
    values = rng.normal(size=(n, 6)) + noise * np.random.default_rng([people, day, 1]).normal(size=(n, 6))
    table = pd.DataFrame(values, columns=PANEL).assign(
        patient=[f"P{first + row:03}" for row in range(n)],
        y=(np.arange(n) < n // 2).astype(int),
        age=rng.integers(20, 90, n),
        sex=rng.choice(["F", "M", None], n),
        ward=pd.Categorical(rng.choice(["east", "west"], n)),
    )
    return cohort_of(table, markers=PANEL, patient="patient").but(name=f"{people} on day {day}")


def listed_in(kept, cohort):
    return on_roster(kept, cohort, cohort.counted, columns={})


@pytest.fixture(scope="module")
def signature():
    return Signature.from_json(fitted(sampled(0, 1), PANEL).signature.to_json())


def test_later_samples_of_training_patients_are_not_new(signature):
    later = rows_of(sampled(0, 3), range(57, 4, -1))
    validation = validate(signature, later)
    assert validation.headline is None and "can't validate" in validation.sentence
    assert "by their ids" in validation.notes[0]
    assert "P00" not in signature.to_json()


def test_the_training_cohort_finds_a_few_among_new_patients(signature):
    mixed = stacked(rows_of(sampled(0, 3), range(0, 60, 4)), sampled(1, 1, first=100))
    (part,) = validate(signature, mixed, trained_on=sampled(0, 1)).parts
    assert (part.training, part.scores.n) == (15, 60)


def test_two_validation_cohorts_of_the_same_people_count_once(signature):
    assert [part.scores.n for part in validate(signature, sampled(1, 1), sampled(1, 3)).parts] == [60, 0]


def test_the_same_ids_and_outcomes_in_another_hospital_are_no_proof(signature):
    others = [sampled(people, 1) for people in range(1, 41)]
    assert not any(listed_in(signature.origin.rosters, other) for other in others)
    assert not any(same_people(sampled(0, 1), other, columns={}).any() for other in others)


def test_covariates_recognise_patients_whose_markers_have_moved():
    first, later = (sampled(0, day, noise=9) for day in (1, 3))
    first = first.but(roles=first.roles.but(covariates=("age", "sex", "ward")))
    assert listed_in(rosters(first, PANEL), later)
    assert same_people(first, later, columns={}).all()


def test_a_roster_confirms_no_single_id_nor_the_ids_alone(signature):
    training, kept = sampled(0, 1), signature.origin.rosters
    assert not any(listed_in(kept, rows_of(training, [row, row + 1])) for row in range(0, 60, 2))
    assert not listed_in(kept, changed(training, **dict.fromkeys(PANEL, 1.0)))


def test_a_large_cohort_keeps_a_small_roster():
    (kept,) = rosters(sampled(0, 1, n=3000), PANEL)
    assert len(kept.bits) < 400 and listed_in([kept], sampled(0, 3, n=3000))


def test_a_reproduction_names_the_training_cohort_only_if_it_mattered(signature):
    mixed = stacked(rows_of(sampled(0, 3), range(0, 60, 4)), sampled(1, 1, first=100))
    overlapping, apart = (
        of_result(validate(signature, cohort, trained_on=sampled(0, 1))) for cohort in (mixed, sampled(1, 1))
    )
    assert "trained_on=trained_on" in overlapping.python
    assert "--trained-on=0 on day 1" in overlapping.arguments
    assert "trained" not in apart.python + apart.command
