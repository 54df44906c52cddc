"""The peers in scikit-learn. A function sets up, and returns the work to be timed."""

import warnings
from collections.abc import Callable, Iterator
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_selection import SelectKBest, SequentialFeatureSelector
from sklearn.linear_model import LogisticRegression, LogisticRegressionCV, SGDClassifier
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

from benchmarks.race.exchange import read

Work = Callable[[], list[float]]
warnings.simplefilter("ignore", ConvergenceWarning)


def resplits(folder: Path) -> Work:
    x, y, training, permuted = (read(folder, name) for name in ("x", "y", "training", "permuted"))

    def auc(outcome: np.ndarray, train: np.ndarray) -> float:
        model = LogisticRegression(C=np.inf).fit(x[train], outcome[train])
        return roc_auc_score(outcome[~train], model.decision_function(x[~train]))

    return lambda: [
        np.mean(list(map(auc, outcomes, training == 1))) for outcomes in ([y] * len(training), permuted)
    ]


def _search(folder: Path) -> tuple[np.ndarray, np.ndarray, PredefinedSplit, int]:
    """With the number of patients in a training fold, which turns a penalty into scikit-learn's C."""
    x, folds = read(folder, "x"), PredefinedSplit(read(folder, "folds"))
    return x, read(folder, "y"), folds, len(next(folds.split())[0])


def configurations(folder: Path) -> Work:
    x, y, folds, n = _search(folder)

    def auc(penalty: float) -> float:
        model = make_pipeline(SelectKBest(k=6), StandardScaler(), LogisticRegression(C=1 / (n * penalty)))
        scores = cross_val_predict(model, x, y, cv=folds, method="decision_function")
        # Like ours, each fold's scores are taken from the log odds of its training prevalence.
        for train, test in folds.split():
            scores[test] -= np.log(y[train].mean() / (1 - y[train].mean()))
        return roc_auc_score(y, scores)

    return lambda: list(map(auc, read(folder, "penalties")))


def built_in_search(folder: Path) -> Work:
    """It selects once, outside the folds, and averages the folds' AUROCs: so only the best is comparable."""
    x, y, folds, n = _search(folder)
    search = LogisticRegressionCV(
        Cs=1 / (n * read(folder, "penalties")),
        l1_ratios=(0,),
        cv=folds,
        scoring="roc_auc",
        use_legacy_attributes=False,
    )
    return lambda: search.fit(SelectKBest(k=6).fit_transform(x, y), y).scores_.mean(axis=0).ravel().tolist()


def forward(folder: Path) -> Work:
    x, y, folds, _ = _search(folder)
    selector = SequentialFeatureSelector(
        LogisticRegression(), n_features_to_select=6, scoring="neg_log_loss", cv=folds
    )
    return lambda: selector.fit(x, y).get_support(indices=True).tolist()


def _models(family: str, count: int, n: int) -> Iterator[Any]:
    """As many as we try, over the same kinds of setting, each with the quickest solver that supports it."""
    if family == "mlp":
        rng = np.random.default_rng(0)
        for seed in range(count):
            yield MLPClassifier(
                (int(rng.choice([2, 4, 8, 16, 32])),),
                activation="identity",
                batch_size=n,
                learning_rate_init=rng.choice([0.03, 0.05, 0.1, 0.2]),
                alpha=n * rng.choice([1e-4, 1e-3, 1e-2, 0.03, 0.1]),
                max_iter=int(rng.integers(30, 211)),
                random_state=seed,
            )
        return
    for share, weights in product((0, 0.5, 1), (None, "balanced")):
        for penalty in np.geomspace(0.03 if share else 1, 1e-4, count // 6):
            shared = {"C": 1 / (n * penalty), "class_weight": weights, "random_state": 0}
            if family == "logistic":
                yield LogisticRegression(
                    l1_ratio=share, solver="saga" if share == 0.5 else "liblinear", **shared
                )
            elif share == 0.5:
                yield SGDClassifier(
                    "modified_huber",
                    penalty="elasticnet",
                    l1_ratio=0.5,
                    alpha=penalty,
                    class_weight=weights,
                    random_state=0,
                )
            else:
                yield LinearSVC(penalty="l1" if share else "l2", dual=False, **shared)


def viral(folder: Path) -> Work:
    """Selection and scaling happen once a fold, not once a model."""
    x, y, folds, n = _search(folder)
    count = int(read(folder, "each")[0])

    def auc(model: Any, parts: list[tuple[np.ndarray, np.ndarray, np.ndarray]]) -> float:
        scores = np.empty(len(y))
        for panel, train, test in parts:
            model.fit(panel[train], y[train])
            is_network = isinstance(model, MLPClassifier)
            scores[test] = (
                model.predict_proba(panel[test])[:, 1] if is_network else model.decision_function(panel[test])
            )
        return roc_auc_score(y, scores)

    def work() -> list[float]:
        prepare = make_pipeline(SelectKBest(k=6), StandardScaler())
        parts = [(prepare.fit(x[train], y[train]).transform(x), train, test) for train, test in folds.split()]
        winners = [
            max(
                ((auc(model, parts), model) for model in _models(family, count, n)),
                key=lambda tried: tried[0],
            )
            for family in ("logistic", "svm", "mlp")
        ]
        max(winners, key=lambda tried: tried[0])[1].fit(prepare.fit_transform(x, y), y)
        return [best for best, _ in winners]

    return work
