import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize_scalar
from scipy.special import expit

from markerscope.core.errors import UserError
from markerscope.core.evaluation.adjustment import adjust
from markerscope.core.evaluation.regression import fit, pool, profile
from markerscope.core.figures.judging import odds_figure
from markerscope.core.scores import Scores
from support.cohorts import cohort_of, simulated
from support.reference import cases


def fitted(table, predictors):
    table = table[["y", *predictors]].dropna()
    return fit(np.c_[np.ones(len(table)), table[predictors]], table["y"].to_numpy() == 1)


def adjusted(table, covariates, **options):
    return adjust(Scores.from_column(cohort_of(table), "x"), covariates, **options)


@pytest.fixture
def confounded():
    rng = np.random.default_rng(0)
    age, site = rng.normal(size=600), rng.choice(["A", "B", "C"], 600, p=[0.5, 0.3, 0.2])
    y = rng.random(600) < expit(1.5 * age + (site == "B"))
    return pd.DataFrame({"y": y.astype(int), "x": age + rng.normal(size=600), "age": age, "site": site})


@cases("logistic")
def test_matches_glm(case):
    result = fitted(case.data, case.args["predictors"])
    pooled = pool([result], case.expected["n"])
    assert pooled.estimate == pytest.approx(case.expected["coef"], rel=1e-6)
    assert pooled.se == pytest.approx(case.expected["se"], rel=1e-6)
    assert pooled.p == pytest.approx(case.expected["p"], abs=1e-6)
    assert result.deviance == pytest.approx(case.expected["deviance"])


@cases("rubin", real=False)
def test_matches_mice(case):
    tables = [table for _, table in case.data.groupby("imp")]
    pooled = pool([fitted(table, case.args["predictors"]) for table in tables], len(tables[0]))
    names = {"estimate": "estimate", "se": "se", "df": "df", "p": "p", "low": "ci_low", "high": "ci_high"}
    for ours, theirs in names.items():
        assert getattr(pooled, ours) == pytest.approx(case.expected[theirs], rel=1e-6)


def test_firth_adds_a_half_to_each_cell_of_a_separated_table():
    X, event = np.c_[np.ones(30), np.arange(30) < 8], np.arange(30) < 14
    assert not fit(X, event).converged
    firth = fit(X, event, firth=True)
    assert np.exp(firth.coefficients[1]) == pytest.approx(8.5 / 0.5 / (6.5 / 16.5))

    def deviance(intercept, slope):
        exposed, rest = expit(intercept + slope), expit(intercept)
        cells = np.log([exposed, 1 - exposed, rest, 1 - rest])
        return -2 * cells @ [8.5, 0.5, 6.5, 16.5]

    for limit in profile([X], event, [firth], 1)[:2]:
        excess = minimize_scalar(deviance, args=(limit,)).fun - deviance(*firth.coefficients)
        assert excess == pytest.approx(3.8415, abs=1e-3)


def test_a_confounded_score_is_not_independent(confounded):
    result = adjusted(confounded, ["age", "site"])
    assert result.unadjusted.estimate.low > 1.5
    assert not result.independent
    assert [one.label for one in result.ratios[2:]] == ["site: B against A", "site: C against A"]
    plain = fitted(
        confounded.assign(B=confounded.site == "B", C=confounded.site == "C").astype(
            {"B": float, "C": float}
        ),
        ["x", "age", "B", "C"],
    )
    expected = np.exp(plain.coefficients[1:] * [confounded.x.std(), confounded.age.std(), 1, 1])
    assert [one.estimate.value for one in result.ratios] == pytest.approx(expected)


def test_imputation_keeps_the_patients_and_the_effect(confounded):
    whole = adjusted(confounded, ["age", "site"]).ratios[1].estimate
    holed = confounded.assign(
        age=confounded.age.mask(confounded.index % 5 < 2),
        site=confounded.site.mask(confounded.index % 7 == 0),
    )
    result = adjusted(holed, ["age", "site"], imputations=8)
    age = result.ratios[1].estimate
    assert np.log(age.value) == pytest.approx(np.log(whole.value), rel=0.2)
    assert age.high / age.low > whole.high / whole.low
    assert "240 of age and 86 of site" in result.notes[0]


def test_separation_is_named_and_finite(confounded):
    table = confounded.head(80).assign(y=lambda table: table.y.mask(table.site == "C", 1))
    result = adjusted(table, ["site"])
    assert result.separated
    assert "site = C" in result.notes[0]
    assert np.isfinite([one.estimate for one in result.ratios]).all()
    assert "Firth" in odds_figure(result).layout.title.text


def test_a_perfect_score_with_gaps_in_a_covariate(confounded):
    table = confounded.head(40).assign(
        y=lambda table: 1 * (table.x > 0), age=confounded.age.mask(confounded.index < 4)
    )
    result = adjusted(table, ["age"], imputations=3)
    assert result.separated and result.independent


def test_useless_covariates_are_left_out_by_name(confounded):
    table = confounded.assign(months=12 * confounded.age, ward="one", empty=np.nan)
    result = adjusted(table, ["age", "months", "ward", "empty"])
    assert result.covariates == ("age",)
    assert "months, ward and empty" in result.notes[0]
    with pytest.raises(UserError, match="600 categories"):
        adjusted(table.assign(name=table.index.astype(str)), ["name"])


def test_lower_is_worse_gives_the_same_ratio():
    scores = Scores.from_column(simulated(), "m0")
    mirrored = scores.but(values=-scores.values, direction="lower")
    assert adjust(mirrored).ratios == adjust(scores).ratios


def test_a_category_of_one_patient_still_gets_odds_ratios():
    cohort = simulated(300)
    cohort = cohort.but(table=cohort.table.assign(sex=["X", *np.resize(["F", "M"], 299)]))
    scores = Scores.from_column(cohort, "m0")
    result = adjust(scores, ["sex"])
    assert result.separated and "sex = X" in " ".join(result.notes)
    without = adjust(scores.within(np.arange(300) > 0), ["sex"])
    assert result.ratios[0].estimate == pytest.approx(without.ratios[0].estimate, rel=0.06)


def in_studies(count, size, effect, seed=0):
    """Studies with more events also read higher. `effect` is the true log odds ratio for a unit of x."""
    rng, study = np.random.default_rng(seed), np.arange(count * size) % count
    level, own = 2.0 * (study % 2) - 1, rng.normal(size=count * size)
    y = (rng.random(len(own)) < expit(level + effect * own)).astype(int)
    table = pd.DataFrame({"y": y, "x": own + level, "study": study.astype(str), "level": level})
    return Scores.from_column(cohort_of(table, study="study"), "x")


def test_a_batch_marker_is_not_independent_of_the_study():
    scores = in_studies(2, 300, 0)
    result = adjust(scores, ["level"])
    ratios = [adjust(in_studies(2, 300, 0, seed)).ratios[0].estimate.value for seed in range(40)]
    assert np.mean(ratios) == pytest.approx(1, abs=0.07)
    assert result.covariates == ("study",) and "allowing for study" in result.sentence
    assert adjust(scores, by_study=False).ratios[0].estimate.low > 1.5
    assert adjust(scores, ["study"], by_study=False).ratios == result.ratios
    assert "optimistic" in adjust(scores.but(basis="apparent")).sentence


@pytest.mark.parametrize("effect", [0, 0.7])
def test_many_small_studies_neither_confound_nor_inflate(effect):
    results = [adjust(in_studies(60, 5, effect, seed)) for seed in range(20)]
    slopes = [np.log(one.ratios[0].estimate.value) / one.scores.observed()[0].std() for one in results]
    assert np.mean(slopes) == pytest.approx(effect, abs=0.08)
    assert "one outcome only" in results[0].notes[0]


def test_an_outcome_that_is_the_study_is_refused():
    cohort = simulated(studies=2)
    cohort = cohort.but(table=cohort.table.assign(study=cohort.table["y"]))
    with pytest.raises(UserError, match="told apart from the study"):
        adjust(Scores.from_column(cohort, "m0"))
