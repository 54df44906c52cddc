"""Cohorts whose design would fool a naive analysis."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import markerscope.core as ms
from markerscope.core.cohort.direction import propose_direction
from markerscope.core.cohort.shaping import apply_step
from markerscope.core.cohort.steps import KeepMarkers
from markerscope.core.evaluation.delong import auc
from markerscope.core.evaluation.stratified import auc_within
from support.cohorts import cohort_of, simulated

QUICK = ms.Recipe(repeats=2)


def build(x, facts, **roles):
    markers = pd.DataFrame(x).add_prefix("m")
    return cohort_of(pd.DataFrame(facts).join(markers), markers=tuple(markers), **roles)


def followed(rng, onset):
    """Four days of markers that drift alike in everyone."""
    day, who = np.tile([0, 2, 4, 6], len(onset)), np.repeat(np.arange(len(onset)), 4)
    x = rng.normal(size=(len(day), 10)) + 0.5 * day[:, None]
    return build(x, {"y": (day >= onset[who]) * 1, "who": who, "day": day}, patient="who", time="day")


def test_drift_with_time_is_no_marker_of_an_outcome_that_comes_with_time():
    rng = np.random.default_rng(0)
    cohort = followed(rng, np.where(rng.random(150) < 0.35, rng.choice([2, 4, 6], 150), 99))
    days = cohort.table["day"][cohort.counted].groupby(cohort.y[cohort.counted]).mean()
    assert (cohort.n, days[0]) == (150, approx(days[1], abs=0.1))
    assert not ms.discover(cohort, QUICK).auroc.beats_chance


def test_before_and_after_samples_count_once_under_each_outcome():
    cohort = followed(np.random.default_rng(0), np.full(20, 4))
    assert (cohort.n, cohort.events) == (40, 20)


def test_later_samples_of_cases_do_not_teach_the_model():
    rng = np.random.default_rng(0)
    event = np.arange(200) < 50
    who = np.repeat(np.arange(200), np.where(event, 6, 2))
    day = pd.Series(who).groupby(who).cumcount().to_numpy()
    x = rng.normal(size=(len(who), 8)) + np.c_[np.outer(event[who], [1, 1]), np.outer(day, [0.5] * 6)]
    cohort = build(x, {"y": event[who] * 1, "who": who, "day": day}, patient="who", time="day")
    signature = ms.discover(cohort, QUICK.but(size=2)).signature
    assert set(signature.markers) == {"m0", "m1"}
    assert ms.score(signature, cohort).values[day == 0].mean() == approx(0.25, abs=0.01)


def two_sites(events):
    """A batch effect, and no signal."""
    rng, site = np.random.default_rng(0), np.repeat([0, 1], [60, 100])
    y = np.r_[np.arange(60) < events[0], np.arange(100) < events[1]] * 1
    x = rng.normal(size=(160, 20)) + rng.normal(size=(2, 20))[site]
    facts = {"y": y, "site": np.where(site, "ward", "ICU"), "SOFA": rng.normal(size=160)}
    return build(x, facts, study="site", comparators={"SOFA": "higher"})


@pytest.mark.parametrize(("events", "words"), [((40, 3), "Within studies"), ((60, 0), "No study has both")])
def test_recognising_the_site_beats_neither_chance_nor_a_comparator(events, words):
    run = ms.discover(two_sites(events), QUICK.but(harmonise="none"))
    assert run.auroc.auc > 0.8
    assert run.signature.origin.ci[0] < 0.5
    assert run.sentence.startswith("Not shown to beat chance")
    assert words in run.sentence
    assert run.comparisons[0].result == "unclear"
    assert "whole studies" in run.caveats[0]


def test_a_column_that_only_tells_sites_apart_is_not_better_than_chance():
    cohort = two_sites((40, 3))
    batch = (cohort.studies == "ICU") * 3 + cohort.matrix(["SOFA"])[::-1, 0]
    judgement = ms.judge(ms.Scores("batch", cohort, batch, "column"))
    assert "not shown to beat chance within studies" in judgement.sentence


def noisy_copy(seed):
    """Of a comparator that one of two sites gives in other units."""
    rng = np.random.default_rng(seed)
    y, site = np.arange(600) % 3 == 0, np.arange(600) < 300
    truth = rng.normal(size=600) + 1.5 * y
    facts = {"y": y * 1, "site": site * 1, "CRP": np.exp(truth) * np.where(site, 100, 1)}
    cohort = build(truth + 0.6 * rng.normal(size=600), facts, study="site", comparators={"CRP": "higher"})
    return ms.Scores.from_column(cohort, "m0")


def test_a_noisy_copy_neither_beats_nor_adds_to_a_comparator_in_mixed_units():
    comparison = ms.compare(noisy_copy(0), "CRP")
    assert comparison.ci[0] > 0
    assert comparison.verdict.startswith("m0 is worse than CRP within studies")
    assert np.mean([ms.added_value(noisy_copy(seed), "CRP").adds for seed in range(20)]) <= 0.05


def test_a_comparators_direction_is_the_one_within_studies():
    cohort = two_sites((50, 10))
    values = -cohort.y + 10 * (cohort.studies == "ICU")
    assert auc(values, cohort.y == 1) > 0.5
    assert propose_direction(cohort.but(table=cohort.table.assign(index=values)), "index") == "lower"


def test_a_comparator_read_the_wrong_way_is_not_beaten():
    cohort = simulated(200)
    cohort = cohort.but(roles=cohort.roles.but(comparators={"SOFA": "lower"}))
    assert "can't yet be compared" in ms.judge(ms.Scores.from_column(cohort, "m0")).sentence


def test_the_area_within_groups_is_van_elterens_mean():
    cohort = simulated(90)
    values, event, groups = cohort.matrix()[:, 0], cohort.y == 1, np.repeat([0, 1, 2], [15, 25, 50])
    parts = [groups == group for group in range(3)]
    weights = [event[rows].sum() * (~event[rows]).sum() / (rows.sum() + 1) for rows in parts]
    areas = [auc(values[rows], event[rows]) for rows in parts]
    assert auc_within(values, event, groups) == approx(np.average(areas, weights=weights))


@pytest.mark.parametrize(
    ("step", "recipe", "picked"),
    [
        (KeepMarkers(markers=("m0", "m7")), QUICK, True),
        (KeepMarkers(markers=("m0", "m7")), QUICK.but(prespecified=True), False),
        (KeepMarkers(markers=("m0", "m7"), prespecified=True), QUICK, False),
    ],
)
def test_the_users_own_short_list_counts_as_hand_picking(step, recipe, picked):
    run = ms.discover(apply_step(simulated(), step), recipe)
    assert (run.hand_picked, run.signature.origin.hand_picked) == (picked, picked)


def test_patients_with_no_marker_at_all_are_left_out_and_counted():
    cohort = simulated(120)
    table = cohort.table.copy()
    table.loc[:39, list(cohort.markers)] = np.nan
    run = ms.discover(cohort.but(table=table), QUICK)
    assert (run.held_out.n, run.comparisons[0].score.n) == (80, 80)
    assert "(40)" in run.caveats[0]


def test_a_few_patients_in_two_studies_do_not_set_a_held_out_studys_scale():
    apart = simulated(240, studies=3)
    who = np.arange(240.0)
    who[[100, 103, 106]] = [0, 3, 6]
    table, roles = apart.table.assign(who=who), apart.roles.but(patient="who")
    rest = (apart.studies == "S1") & (who > 6)
    risks = [
        ms.discover(cohort).held_out.values[rest] for cohort in (apart, apart.but(table=table, roles=roles))
    ]
    assert np.abs(risks[0] - risks[1]).max() < 0.05
