import itertools

import numpy as np
import pandas as pd
import pytest

from markerscope.core.errors import UserError
from markerscope.core.evaluation import overlap
from markerscope.core.evaluation.overlap import fingerprint, training_rows
from support.cohorts import cohort_of, simulated

GENES, COARSE = ["m0", "m1", "m2", "m3"], ["a", "b", "c"]


def rows_of(cohort, rows, *more):
    return cohort.but(table=pd.concat([cohort.table.iloc[rows], *more], ignore_index=True))


def coarse(n, seed, spread=15):
    """Three correlated whole numbers, and a finer marker."""
    rng = np.random.default_rng(seed)
    values = np.round(100 + spread * (0.6 * rng.normal(size=(n, 1)) + 0.8 * rng.normal(size=(n, 3))))
    table = pd.DataFrame(values, columns=COARSE).assign(y=np.arange(n) % 2)
    table[["d", "e", "f"]] = rng.lognormal(size=(n, 3))
    return cohort_of(table, markers=tuple("abcdef"))


def test_finds_a_reordered_subset_among_new_patients():
    training, new = simulated(200), simulated(100, seed=1)
    mixed = rows_of(training, [150, 3, 77], new.table)
    assert np.flatnonzero(training_rows(fingerprint(training, GENES), mixed)).tolist() == [0, 1, 2]


def test_survives_single_precision_and_other_column_names():
    training = simulated(200)
    training = training.but(table=training.table.round(3))
    resaved = training.table.astype(dict.fromkeys(GENES, "float32")).rename(columns={"m0": "M 0"})
    cohort = cohort_of(resaved.assign(y=training.y))
    assert training_rows(fingerprint(training, GENES), cohort, columns={"m0": "M 0"}).all()


def test_a_recognised_patients_other_samples_count_too():
    training, new = simulated(200), simulated(20, seed=1)
    mixed = rows_of(training, [0], new.table)
    mixed = mixed.but(table=mixed.table.assign(who=["p", "p", *"abcdefghijklmnoqrst"]))
    mixed = mixed.but(roles=mixed.roles.but(patient="who"))
    assert np.flatnonzero(training_rows(fingerprint(training, GENES), mixed)).tolist() == [0, 1]


@pytest.mark.parametrize("spread", [1, 5, 15, 60])
def test_coarse_markers_raise_no_false_alarms(spread):
    stored = fingerprint(coarse(300, 0, spread), COARSE)
    assert not any(training_rows(stored, coarse(200, seed, spread)).any() for seed in range(1, 30))


def test_coarse_markers_alone_still_show_a_subset():
    training = coarse(200, 0)
    subset = cohort_of(training.table.iloc[40:90][COARSE].assign(y=1))
    assert training_rows(fingerprint(training, COARSE), subset).all()


def test_other_columns_tell_apart_patients_whose_markers_cannot():
    training = coarse(300, 0, spread=1)
    mixed = rows_of(training, range(10), coarse(100, 1, spread=1).table)
    found = training_rows(fingerprint(training, COARSE), mixed)
    assert found[:10].all()
    assert found[10:].sum() <= 1


def test_trying_every_plausible_row_mostly_finds_impostors():
    training = coarse(100, 0)
    grid = pd.DataFrame(itertools.product(range(80, 121), repeat=3), columns=COARSE)
    real = grid.merge(training.table[COARSE].drop_duplicates().astype(int), how="left", indicator=True)
    bloom = overlap._Fingerprint.model_validate_json(fingerprint(training, COARSE)).filters[0]
    matches = overlap._matches(bloom, overlap._rounded(grid.to_numpy(float)))[0]
    assert matches[real["_merge"] == "both"].all()
    assert matches.sum() > 20 * (real["_merge"] == "both").sum()


def test_stays_small():
    assert len(fingerprint(simulated(700), GENES)) < 4000
    assert len(fingerprint(simulated(40_000, 4), GENES)) < 70_000


@pytest.mark.parametrize(
    "damage", [lambda text: text[:40], lambda text: text.replace('"bits":"', '"bits":"A')]
)
def test_damage_is_named(damage):
    cohort = simulated()
    with pytest.raises(UserError, match="fingerprint is damaged"):
        training_rows(damage(fingerprint(cohort, GENES)), cohort)
