import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as some
from scipy import stats

from markerscope.core.errors import UserError
from markerscope.core.explore.contrast import contrast
from markerscope.core.explore.markers import differing, marker_table, summarise
from markerscope.core.figures.markers import volcano_figure
from support.cohorts import cohort_of, simulated
from support.shared import shared


def test_the_table_matches_scipy_with_ties_and_missing_values():
    cohort = simulated(90, 6)
    table = cohort.table.round(1)
    table.loc[::7, ["m0", "m4"]] = np.nan
    found = marker_table(cohort.but(table=table))
    for name, row in found.iterrows():
        ones, zeros = (table[name][cohort.y == side].dropna() for side in (1, 0))
        test, n = stats.mannwhitneyu(ones, zeros, method="asymptotic"), len(ones) + len(zeros)
        d = stats.ttest_ind(ones, zeros).statistic * np.sqrt(1 / len(ones) + 1 / len(zeros))
        assert (row.n, row.events) == (n, len(ones))
        assert row.p == pytest.approx(test.pvalue, rel=1e-9)
        assert row.auc == pytest.approx(test.statistic / len(ones) / len(zeros))
        assert row.effect == pytest.approx(d * (1 - 3 / (4 * n - 9)), rel=1e-4)
    np.testing.assert_allclose(found["q"], stats.false_discovery_control(found["p"]))
    assert found["p"].is_monotonic_increasing


def test_the_stratified_test_agrees_with_shuffling_within_studies():
    rng = np.random.default_rng(1)
    study, case = np.repeat([0, 1, 2], [12, 30, 50]), rng.random(92) < 0.4
    values = np.round(rng.normal(size=92) + 0.35 * case + 5 * study, 1)
    ranks = (
        pd.Series(values)
        .groupby(study)
        .transform(lambda part: part.rank() / (len(part) + 1) - 0.5)
        .to_numpy()
    )
    shuffled = ranks[np.argsort(study + rng.random((20_000, 92)), axis=1)] @ case
    expected = (np.abs(shuffled) >= abs(ranks @ case)).mean()
    assert contrast(values[:, None], case, study).p[0] == pytest.approx(expected, abs=0.01)


@given(some.lists(some.tuples(some.floats(-50, 50), some.floats(0.1, 10)), min_size=3, max_size=3))
def test_a_studys_level_and_spread_change_nothing(changes):
    rng = np.random.default_rng(0)
    values, case, study = rng.normal(size=(60, 4)), rng.random(60) < 0.4, np.arange(60) % 3
    shift, gain = np.array(changes)[study].T
    before, after = (
        contrast(values, case, study),
        contrast(values * gain[:, None] + shift[:, None], case, study),
    )
    for name in ("effect", "auc", "p"):
        np.testing.assert_allclose(getattr(after, name), getattr(before, name), atol=1e-9)


def test_a_sicker_study_makes_no_marker_differ():
    cohort = simulated(300, 40, signal=0, studies=2)
    sick = np.random.default_rng(5).random(300) < np.where(cohort.studies == "S0", 0.85, 0.15)
    cohort = cohort.but(table=cohort.table.assign(y=np.where(sick, "yes", "no")))
    assert len(differing(marker_table(cohort.but(roles=cohort.roles.but(study=None))))) > 10
    assert summarise(marker_table(cohort), cohort).startswith(
        "No marker differs clearly by outcome within studies"
    )


def test_an_outcome_that_is_the_study_is_refused():
    cohort = simulated(studies=2)
    with pytest.raises(UserError, match="No value of study has patients both"):
        marker_table(cohort.but(table=cohort.table.assign(study=cohort.table["y"])))


def test_repeat_samples_count_once():
    once = simulated(30)
    table = pd.concat(
        [once.table.assign(patient=np.arange(30.0), day=day) for day in (2.0, 1.0)], ignore_index=True
    )
    table.loc[:29, "m0"] = 0.0
    repeated = once.but(table=table, roles=once.roles.but(patient="patient", time="day"))
    pd.testing.assert_frame_equal(marker_table(repeated), marker_table(once))


def test_a_gene_seen_in_one_patient_is_not_a_discovery():
    table = pd.DataFrame({"y": (np.arange(100) < 3) * 1, "gene": (np.arange(100) == 0) * 9.0})
    assert marker_table(cohort_of(table, markers=("gene",))).loc["gene", "p"] == pytest.approx(3 / 100)


def test_markers_that_cannot_be_tested_come_last_and_do_not_count():
    cohort = simulated(signal=2)
    table = cohort.table.assign(m4=0.1, m5=np.nan, m6=cohort.table["m6"].where(cohort.y == 1))
    found = marker_table(cohort.but(table=table))
    assert set(found.index[-3:]) == {"m4", "m5", "m6"}
    assert found[["effect", "p", "q"]].iloc[-3:].isna().all(axis=None)
    assert summarise(found, cohort).startswith("3 of 9 markers differ by outcome")
    drawn = [trace for trace in volcano_figure(found, cohort).data if trace.name == "Higher"]
    assert set(found.index[drawn[0].customdata]) == {"m0", "m1", "m2"}


def test_the_trauma_table_gives_its_known_auroc():
    table = pd.read_csv(shared("data/public/FinalDatasetPS14.csv"))
    table = table[["IL-6_T1", "PS14"]].assign(y=(table["Label"] == "Y") * 1)
    found = marker_table(cohort_of(table, markers=("IL-6_T1", "PS14")))
    assert found["auc"].round(4).to_dict() == {"PS14": 0.1505, "IL-6_T1": 0.6532}
    assert found.loc["IL-6_T1", "n"] == 49
    assert found.loc["IL-6_T1", "logged"]
