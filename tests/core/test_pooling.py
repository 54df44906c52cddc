import numpy as np
import pytest
from scipy.special import logit

from markerscope.core.errors import UserError
from markerscope.core.evaluation.pooling import pool, pool_aurocs
from markerscope.core.evaluation.roc import Auroc
from support.reference import cases


@cases("meta_auc", real=False)
def test_matches_metafor(case):
    studies = case.data[case.data["set"] == case.args["set"]]
    auc, se, knha = studies["auc"], studies["se"], case.args["test"] == "knha"
    pooled = pool(logit(auc), (se / (auc * (1 - auc))) ** 2, method=case.args["method"], knapp_hartung=knha)
    ours = {"k": pooled.k, "logit_auc": pooled.effect, "se": pooled.se, "tau2": pooled.tau2, "q": pooled.q}
    ours |= zip(("ci_low", "ci_high", "pi_low", "pi_high"), (*pooled.ci, *pooled.prediction), strict=True)
    ours |= {"q_p": pooled.q_p, "i2_percent": 100 * pooled.i2}
    if case.args["method"] == "REML":
        aurocs = [Auroc(a, (0, 1), s**2, 100, 50) for a, s in zip(auc, se, strict=True)]
        summary = pool_aurocs(aurocs, knapp_hartung=knha)
        ours |= zip(("auc", "auc_ci_low", "auc_ci_high"), (summary.auc, *summary.ci), strict=True)
    assert ours == pytest.approx({name: case.expected[name] for name in ours}, abs=1e-6)
    assert 100 * pooled.weights == pytest.approx(case.expected["weights_percent"], abs=1e-6)


def test_one_usable_study_keeps_its_own_interval():
    pooled = pool([0.5, np.nan, 2.0], [0.04, 0.04, 0.0])
    assert pooled.ci == pytest.approx((0.108, 0.892), abs=1e-3)
    assert pooled.weights.tolist() == [1, 0, 0]
    assert np.isnan([pooled.i2, pooled.tau2, *pooled.prediction]).all()
    with pytest.raises(UserError, match="nothing to pool"):
        pool([], [])


@pytest.mark.parametrize(("auc", "variance", "events"), [(1, 0, 6), (0, 0, 6), (0.5, 0, 6), (0.9, np.nan, 1)])
def test_a_study_without_a_variance_counts_without_taking_over(auc, variance, events):
    usual = Auroc(0.8, (0.7, 0.9), 0.002, 100, 40)
    summary = pool_aurocs([usual, usual, Auroc(auc, (auc, auc), variance, 12, events)])
    assert 0 < summary.logit.weights[2] < summary.logit.weights[0]
    assert (summary.auc > 0.8) == (auc > 0.8)
