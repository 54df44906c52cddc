import numpy as np
import pytest
from scipy.special import expit, ndtri

from markerscope.core.evaluation.delong import placements
from markerscope.core.evaluation.pooling import pool_aurocs
from markerscope.core.evaluation.roc import Auroc, area_of
from markerscope.core.evaluation.small_samples import with_safe_interval
from markerscope.core.evaluation.uncertainty import Placed


def drawn(rng, events, others, area):
    event = np.arange(events + others) < events
    values = rng.normal(size=len(event)) + event * ndtri(area) * 2**0.5
    return area_of(Placed(placements(values, event)[None], event, False, None))


def test_one_pair_has_wilsons_interval():
    assert with_safe_interval(Auroc(1, (1, 1), np.nan, 2, 1)).ci == pytest.approx((0.20655, 1), abs=1e-5)


def test_only_small_or_separated_samples_leave_delong():
    usual = Auroc(0.8, (0.7, 0.9), 0.002, 40, 10)
    assert with_safe_interval(usual) == usual
    assert 0.8 < with_safe_interval(Auroc(1, (1, 1), 0, 40, 10)).ci[0] < 0.95


@pytest.mark.parametrize(("events", "area"), [(1, 0.5), (2, 0.5), (2, 0.85), (5, 0.85)])
def test_the_interval_covers_with_few_events(events, area):
    rng = np.random.default_rng(0)
    intervals = [with_safe_interval(drawn(rng, events, 50, area)).ci for _ in range(400)]
    assert np.mean([low <= area <= high for low, high in intervals]) > 0.92


@pytest.mark.parametrize("large", [0, 2])
def test_tiny_studies_pool_without_bias(large):
    rng, sizes = np.random.default_rng(0), [(1, 9)] * 20 + [(15, 30)] * large
    pooled = [pool_aurocs([drawn(rng, *size, 0.85) for size in sizes]) for _ in range(60)]
    assert np.mean([one.auc for one in pooled]) == pytest.approx(0.85, abs=0.02)
    assert np.mean([one.ci[0] <= 0.85 <= one.ci[1] for one in pooled]) > 0.9
    assert pooled[0].prediction is None


def test_perfect_tiny_studies_leave_doubt():
    summary = pool_aurocs([Auroc(1, (1, 1), np.nan, 10, 1)] * 12)
    assert summary.auc == pytest.approx(1) and 0.8 < summary.ci[0] < 0.95


def test_a_prediction_takes_five_studies_and_uses_t():
    studies = [Auroc(area, (0, 1), 0.001, 100, 40) for area in (0.65, 0.7, 0.8, 0.85, 0.9)]
    assert pool_aurocs(studies[:4]).prediction is None
    summary = pool_aurocs(studies)
    half = 3.182446 * np.sqrt(summary.logit.se**2 + summary.logit.tau2)
    assert summary.prediction == pytest.approx(expit(summary.logit.effect + np.array([-half, half])))
