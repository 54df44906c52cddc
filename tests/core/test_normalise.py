import numpy as np
import pandas as pd
import pytest
from pytest import approx

from markerscope.core import UserError
from markerscope.core.cohort.cohort import Change
from markerscope.core.preprocess.frozen import FrozenNormalisation
from markerscope.core.preprocess.normalise import LOGGED, apply_frozen, normalise, obstacles, with_values
from markerscope.core.preprocess.normexp import normexp
from support.cohorts import cohort_of


def counts(n=12, genes=120, **roles):
    """Simulated counts with NanoString's control probes, in samples of differing depth."""
    rng = np.random.default_rng(0)
    depth = np.exp(rng.normal(0, 0.5, (n, 1)))
    table = pd.DataFrame(rng.poisson(depth * (20 + rng.exponential(300, genes)))).add_prefix("g")
    levels = {"Positive:POS_A(128)": 9000, "Positive:POS_B(32)": 2000, "Negative:NEG_A(0)": 30}
    levels |= {"Housekeeping:GAPDH": 4000, "Housekeeping:TBP": 300}
    probes = pd.DataFrame(rng.poisson(depth * list(levels.values())), columns=list(levels))
    probes = probes.assign(y=np.arange(n) % 2, study=np.where(np.arange(n) < n // 2, "A", "B"))
    return cohort_of(table.join(probes), markers=tuple(table), **roles)


def logged_on_import(cohort):
    return with_values(cohort, np.log2(cohort.matrix() + 1)).but(
        log=(Change(code=LOGGED, message="Logged."),)
    )


def linear(cohort):
    return np.exp2(cohort.matrix()) - 1


def test_counts_per_million():
    cohort = counts()
    values = cohort.matrix()
    assert linear(normalise(cohort, ["cpm"])[0]) == approx(1e6 * values / values.sum(axis=1, keepdims=True))


def test_quantile_normalisation_gives_each_sample_its_studys_mean_distribution():
    cohort = counts(study="study")
    cohort = with_values(cohort, cohort.matrix() + np.random.default_rng(1).random((12, 120)))
    values, result = cohort.matrix(), normalise(cohort, ["quantile"])[0].matrix()
    for rows in slice(6), slice(6, 12):
        target = np.sort(values[rows]).mean(axis=0)
        assert result[rows] == approx(target[values[rows].argsort().argsort()])


def test_a_whole_transcriptomes_quantiles_are_close_with_ties_and_gaps():
    cohort = logged_on_import(counts(4, 5000))
    values = np.array(cohort.matrix())
    ranks = pd.DataFrame(values).rank(axis=1).to_numpy()
    exact = np.interp(ranks, np.arange(1, 5001), np.sort(values).mean(axis=0))
    values[0, 0] = exact[0, 0] = np.nan
    result = normalise(with_values(cohort, values), ["quantile"])[0].matrix()
    assert result == approx(exact, abs=0.03, nan_ok=True)


@pytest.mark.parametrize("probes", [500, 20_000])
def test_normexp_is_the_posterior_mean_under_scipys_own_fit(probes):
    from scipy import stats

    rng = np.random.default_rng(0)
    values = rng.normal(100, 15, probes) + rng.exponential(200, probes)
    shape, mean, sd = stats.exponnorm.fit(values, 13, loc=100, scale=15)
    centre = values[:200] - mean - sd / shape
    assert normexp(values)[:200] == approx(stats.truncnorm.mean(-centre / sd, np.inf, centre, sd), rel=2e-3)


def test_nanostring_raises_to_the_background_and_evens_out_the_housekeeping_probes():
    cohort = counts()
    result, (frozen,) = normalise(cohort, ["nanostring"])
    table = cohort.table
    housekeeping = np.sqrt(table["Housekeeping:GAPDH"] * table["Housekeeping:TBP"]).to_numpy()
    positive = np.sqrt(table["Positive:POS_A(128)"] * table["Positive:POS_B(32)"]).to_numpy()
    first = positive.mean() / positive
    second = (housekeeping * first).mean() / (housekeeping * first)
    want = np.maximum(cohort.matrix(), table[["Negative:NEG_A(0)"]].to_numpy()) * (first * second)[:, None]
    assert linear(result) == approx(want)
    without = cohort.but(table=table.drop(columns="Housekeeping:TBP"))
    with pytest.raises(UserError, match="Housekeeping:TBP"):
        apply_frozen(without, [frozen])


@pytest.mark.parametrize("steps", [["log"], ["cpm", "log"], ["quantile", "normexp"], ["nanostring"]])
def test_steps_repeat_on_one_sample_whether_or_not_it_was_logged_on_import(steps):
    raw = counts(study="study")
    want = normalise(raw, steps)[0].matrix()
    for training in raw, logged_on_import(raw):
        result, frozen = normalise(training, steps)
        assert result.matrix() == approx(want, abs=1e-4)
        saved = [FrozenNormalisation.model_validate_json(step.model_dump_json()) for step in frozen]
        for new in raw, logged_on_import(raw):
            assert apply_frozen(new.but(table=new.table[7:8]), saved).matrix()[0] == approx(want[7], abs=1e-4)


def test_a_log_on_import_is_repeated_on_raw_counts_but_not_on_logs():
    raw = counts()
    logs = logged_on_import(raw).but(log=())
    frozen = normalise(logged_on_import(raw), [])[1]
    assert apply_frozen(raw, frozen).matrix() == approx(logs.matrix())
    logs = with_values(logs, np.full((12, 1), 70.0), ["g0"])
    assert apply_frozen(logs, frozen) is logs


def test_a_step_over_all_markers_uses_those_of_training():
    cohort = counts()
    panel = cohort.but(roles=cohort.roles.but(markers=cohort.markers[:30]))
    result, frozen = normalise(panel, ["cpm"])
    assert apply_frozen(cohort, frozen).matrix(panel.markers) == approx(result.matrix())
    with pytest.raises(UserError, match="120 markers in training, and test has only 30"):
        apply_frozen(counts(genes=30), normalise(cohort, ["cpm"])[1])


def test_steps_that_do_not_suit_are_refused_and_known_beforehand():
    cohort = counts(genes=20)
    cohort = with_values(cohort, np.log2(cohort.matrix()) - 8)
    assert set(obstacles(cohort)) == {"normexp", "nanostring", "cpm", "log"}
    for step, word in {"cpm": "logs already", "log": "negative values", "normexp": "100 or more"}.items():
        with pytest.raises(UserError, match=word):
            normalise(cohort, [step])
    whole = counts(genes=800)
    assert obstacles(whole) == {}
    with pytest.raises(UserError, match="set aside"):
        normalise(whole.but(roles=whole.roles.but(markers=whole.markers[:29])), ["cpm"])
