"""Selectors, preparation and models, against scikit-learn and inside it."""

import numpy as np
import pytest
from pytest import approx
from sklearn.feature_selection import SelectKBest, SequentialFeatureSelector
from sklearn.impute import KNNImputer, SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, PredefinedSplit, cross_val_score
from sklearn.pipeline import make_pipeline

from markerscope.core.discovery.families import NetworkSweep
from markerscope.core.discovery.folds import Labels, assign_folds
from markerscope.core.discovery.logistic import Design, by_marker, fit_logistic
from markerscope.core.discovery.model import SignatureModel
from markerscope.core.discovery.selectors import CorrelationSelector, ElasticNetSelector, ForwardSelector
from markerscope.core.preprocess.preparation import Preparation
from markerscope.core.progress import idle
from support.cohorts import simulated

COHORT = simulated(150, 10, signal=0.6)
X, Y = (COHORT.matrix() - COHORT.matrix().mean(axis=0)) / COHORT.matrix().std(axis=0), COHORT.y == 1


def test_correlation_picks_what_the_f_test_picks():
    ranked = np.argsort(-SelectKBest(k=4).fit(X, Y).scores_)
    assert CorrelationSelector(4).fit(X, Y).selected_.tolist() == ranked[:4].tolist()


def test_the_final_order_is_by_mean_rank_over_folds():
    rows = np.arange(150)
    folds = [rows[rows % 5 != fold] for fold in range(5)]
    ranks = [SelectKBest(k=1).fit(X[fold], Y[fold]).scores_.argsort().argsort() for fold in folds]
    chosen = CorrelationSelector(6).choose_finally(by_marker(X), Labels(Y, rows, rows * 0), folds, idle)
    assert chosen.tolist() == np.argsort(-np.mean(ranks, axis=0), kind="stable")[:6].tolist()


def test_forward_selection_matches_scikit_learn():
    folds = PredefinedSplit(assign_folds(Y, np.arange(150), 5, np.random.default_rng(0)))
    peer = SequentialFeatureSelector(
        LogisticRegression(), n_features_to_select=5, scoring="neg_log_loss", cv=folds
    )
    assert set(ForwardSelector(5).fit(X, Y).selected_) == set(peer.fit(X, Y).get_support(indices=True))


def test_the_elastic_net_prefers_new_information_to_another_copy():
    rng = np.random.default_rng(0)
    event = np.arange(600) % 2 == 0
    copies = (rng.normal(size=600) + event)[:, None] + 0.1 * rng.normal(size=(600, 3))
    x = np.c_[copies, rng.normal(size=600) + 0.65 * event, rng.normal(size=(600, 5))]
    assert 3 in ElasticNetSelector(3).fit(x, event).selected_
    assert 3 not in CorrelationSelector(3).fit(x, event).selected_


def test_a_linear_network_without_decay_converges_to_logistic_regression():
    network = NetworkSweep(4, 0.03, 0.0, np.array([10, 2000]), seed=0).fit(Design(by_marker(X), Y))
    coefficients = fit_logistic(X, Y)[1]
    assert network.coefficients[1] == approx(coefficients, abs=0.01)
    assert network.coefficients[0] != approx(coefficients, abs=0.01)


@pytest.mark.parametrize(
    ("method", "peer"),
    [
        ("median", lambda x: SimpleImputer(strategy="median").fit_transform(x)),
        ("minimum", lambda x: np.where(np.isnan(x), np.nanmin(x, axis=0), x)),
        ("neighbours", lambda x: KNNImputer().fit_transform(x)),
    ],
)
def test_gaps_are_filled_and_mostly_missing_markers_dropped(method, peer):
    gaps = np.random.default_rng(0).random(X.shape) < np.r_[[0.1] * 9, 0.8]
    x = np.where(gaps, np.nan, X)
    step = Preparation(log_skewed=False, impute=method)
    prepared = step.fit_transform(x)
    assert step.usable_.tolist() == [True] * 9 + [False]
    assert prepared[:, :9] == approx(peer(((x - step.center_) / step.scale_)[:, :9]))
    assert step.transform(x) == approx(prepared)


def test_the_steps_work_in_scikit_learns_pipelines_and_searches():
    assert (
        cross_val_score(make_pipeline(Preparation(), SignatureModel()), X, Y, scoring="roc_auc").mean() > 0.7
    )
    pipeline = make_pipeline(Preparation(), CorrelationSelector(), LogisticRegression())
    search = GridSearchCV(pipeline, {"correlationselector__size": [1, 3]}, scoring="roc_auc").fit(X, Y)
    assert search.best_params_ == {"correlationselector__size": 3}
