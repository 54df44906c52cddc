"""Added value, calibration and decision curves."""

import numpy as np
import pandas as pd
import pytest

from markerscope.core.errors import UserError
from markerscope.core.evaluation.added_value import added_value, reclassification
from markerscope.core.evaluation.calibration import calibration
from markerscope.core.evaluation.decision import net_benefit, treat_all
from markerscope.core.evaluation.risks import as_risk, cross_fit
from markerscope.core.scores import Scores
from support.cohorts import cohort_of, simulated
from support.reference import cases


def risks(cohort, column):
    return Scores.from_column(cohort, column).but(prevalence=0.3)


@cases("nri_idi")
def test_reclassification_matches_hmisc(case):
    cohort = cohort_of(case.data)
    gains = reclassification(risks(cohort, case.args["p_old"]), risks(cohort, case.args["p_new"]))
    for name, gain in gains.items():
        expected = [case.expected[name][key] for key in ("estimate", "ci_low", "ci_high", "se", "p")]
        assert [*gain.estimate, gain.se, gain.p] == pytest.approx(expected, abs=1e-10)


@cases("net_benefit")
def test_net_benefit_matches_dcurves(case):
    scores, thresholds = risks(cohort_of(case.data), case.args["prob"]), case.args["thresholds"]
    assert net_benefit(scores, thresholds) == pytest.approx(case.expected["model"], abs=1e-10)
    assert treat_all(scores, thresholds) == pytest.approx(case.expected["treat_all"], abs=1e-10)


@cases("calibration")
def test_calibration_matches_rms(case):
    result = calibration(risks(cohort_of(case.data), case.args["prob"]))
    ours = result.to_dict() | {
        "intercept_slope_fixed_at_1": result.in_the_large.value,
        "spiegelhalter_z": result.spiegelhalter_z,
    }
    assert {name: ours[name] for name in case.expected} == pytest.approx(case.expected, abs=1e-6)
    assert result.brier == pytest.approx(case.expected["brier"], abs=1e-12)


@pytest.mark.parametrize("values", [[0.3] * 12, [0, 1] * 6, [0.1, 0.9] * 6, [0.2] * 9 + [0.5, 0.6, 0.7]])
def test_degenerate_risks_still_get_a_brier_score(values):
    y = np.arange(12) % 2
    result = calibration(risks(cohort_of(pd.DataFrame({"p": values, "y": y})), "p"))
    assert result.brier == pytest.approx(((np.array(values) - y) ** 2).mean())
    assert "nan" not in result.sentence + result.table().to_string()


def test_a_bare_score_is_not_taken_for_a_risk():
    scores = Scores.from_column(simulated(300), "m0")
    with pytest.raises(UserError, match="bare score"):
        calibration(scores)
    assert not calibration(as_risk(scores)).faults
    assert calibration(risks(simulated(300), "m0").but(values=as_risk(scores).values ** 0.3)).faults


@pytest.mark.parametrize("studies", [0, 5])
def test_no_risk_depends_on_its_own_study_or_outcome(studies):
    cohort = simulated(100, studies=studies)
    scores = Scores.from_column(cohort, "m0")
    base = cross_fit([scores])
    moved = scores.values.copy()
    moved[0] += 3
    unchanged = cross_fit([scores.but(values=moved)]).repeats == base.repeats
    # Only the rest of the patient's own fold is scored by a model that never saw the change.
    assert (unchanged.sum(axis=1) == 19).all()
    if studies:
        assert (cohort.studies[unchanged.any(axis=0)] == cohort.studies[0]).all()


def test_signal_adds_and_noise_seldom_does():
    assert added_value(Scores.from_column(simulated(300), "m0"), "SOFA").adds
    cohort = simulated(80, 63)
    results = [added_value(Scores.from_column(cohort, name), "SOFA") for name in cohort.markers[3:]]
    assert sum(result.adds for result in results) <= 3
    assert sum(result.gains["nri"].estimate.low > 0 for result in results) <= 5


def test_the_log_of_a_skewed_comparator_adds_nothing_to_it():
    table = simulated(400).table
    cohort = cohort_of(
        pd.DataFrame({"y": 1 * (table.y == "yes"), "log": table.m0, "IL-6": np.exp(2 * table.m0)})
    )
    result = added_value(Scores.from_column(cohort, "log"), "IL-6")
    assert not result.adds
    assert abs(result.gains["idi"].value) < 0.002


def test_an_apparent_score_stays_labelled_and_two_events_are_refused():
    scores = Scores.from_column(simulated(), "m0").but(basis="apparent")
    assert added_value(scores, "SOFA").comparison.score.basis == "apparent"
    with pytest.raises(UserError, match="2 of 80 had the event"):
        added_value(Scores.from_column(simulated(events=2), "m0"), "SOFA")
