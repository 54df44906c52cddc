import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy.special import expit
from sklearn.svm import LinearSVC

from markerscope.core.discovery.glmnet import cross_validate_penalty, log_loss
from markerscope.core.discovery.logistic import Design, by_marker, fit_logistic
from support.reference import cases


def arrays(case):
    data = case.data
    return (
        by_marker(data.drop(columns=["y", "fold"]).to_numpy()),
        data["y"].to_numpy() == 1,
        data["fold"].to_numpy() - 1,
    )


@cases("glmnet_path")
def test_path_matches_glmnet(case):
    markers, event, _ = arrays(case)
    alpha, penalties = case.args["alpha"], np.array(case.args["lambda"], dtype=float)
    models = Design(markers, event).fit(penalties, alpha=alpha)
    standardised = models.dense(len(markers)) * markers.std(axis=1)
    loss = log_loss(models.predict(markers, np.arange(len(event))), event).mean(axis=1)
    size = alpha * np.abs(standardised).sum(axis=1) + (1 - alpha) / 2 * (standardised**2).sum(axis=1)
    assert loss + penalties * size == approx(case.expected["objective"], abs=1e-8)
    assert np.abs(standardised - np.array(case.expected["coef"]) * markers.std(axis=1)).max() < 1e-4


@cases("glmnet_cv")
def test_cross_validation_matches_glmnet(case):
    markers, event, folds = arrays(case)
    given = None if case.args["lambda"] == "default" else np.array(case.args["lambda"])
    settings = {"alphas": (case.args["alpha"],), "measure": case.args["measure"], "penalties": given}
    [curve] = cross_validate_penalty(markers, event, np.arange(len(event)), folds, **settings)
    want = case.expected
    # At its default accuracy glmnet stalls on one of these paths, and ends it four penalties early.
    assert curve.penalties[: len(want["lambda"])] == approx(want["lambda"], rel=1e-9)
    if given is not None:
        assert curve.mean == approx(want["cvm"], abs=1e-4)
        assert curve.se == approx(want["cvsd"], abs=1e-4)
        assert (curve.best, curve.within_one_se) == (want["index_min"], want["index_1se"])


@cases("logistic")
def test_plain_fit_matches_glm(case):
    data = case.data[["y", *case.args["predictors"]]].dropna()
    intercept, coefficients = fit_logistic(data.iloc[:, 1:].to_numpy(float), data["y"].to_numpy() == 1)
    assert [intercept, *coefficients] == approx(case.expected["coef"], rel=1e-6)


def awkward(seed, n, p):
    """Correlated, heavy-tailed markers with a copy, a constant and a near-perfect one among them."""
    rng = np.random.default_rng(seed)
    event = np.arange(n) < rng.integers(2, n // 2 + 1)
    x = rng.standard_t(2, (n, p)) + rng.normal(size=(n, 1)) * rng.choice([0, 3])
    x[:, 0] += event * rng.choice([0, 2, 20])
    x[:, 1], x[:, 2] = x[:, 0], 0.1
    return x, event


@given(st.integers(0, 999), st.integers(6, 70), st.sampled_from([4, 20, 90, 900]), st.sampled_from([0.5, 1]))
def test_paths_are_optimal_for_every_marker(seed, n, p, alpha):
    x, event = awkward(seed, n, p)
    markers = by_marker(x)
    design = Design(markers, event)
    penalties = design.penalties(alpha)
    models = design.fit(penalties, alpha=alpha)
    count = len(models.intercepts)
    beta = models.dense(p) * x.std(axis=0)
    residual = event - expit(models.predict(markers, np.arange(n)))
    pull = residual @ design.z[:-1, :n].T / n - (1 - alpha) * penalties[:count, None] * beta
    level = alpha * penalties[:count, None]
    assert np.where(beta != 0, np.abs(pull - level * np.sign(beta)), np.abs(pull) - level).max() < 1e-4
    assert count == len(penalties) or (beta[-1] != 0).sum() >= 2 * n


def test_separated_data_gives_finite_scores_in_the_right_order():
    x = np.array([[0.0], [1], [2], [2.01], [3], [50]])
    event = x[:, 0] > 2
    intercept, coefficients = fit_logistic(x, event)
    assert np.isfinite(intercept)
    assert ((intercept + x @ coefficients > 0) == event).all()


@pytest.mark.parametrize("balanced", [False, True])
def test_hinge_loss_matches_liblinear(balanced):
    rng = np.random.default_rng(1)
    x = rng.normal(size=(150, 5))
    x = (x - x.mean(axis=0)) / x.std(axis=0)
    event = x[:, 0] - x[:, 1] + rng.normal(size=150) > 1
    models = Design(by_marker(x), event).fit(np.array([0.05]), alpha=0, hinge=True, balanced=balanced)
    weights = "balanced" if balanced else None
    peer = LinearSVC(C=1 / (150 * 0.05), class_weight=weights, intercept_scaling=1e3, tol=1e-12).fit(x, event)
    assert models.dense(5)[0] == approx(peer.coef_[0], abs=1e-3)
