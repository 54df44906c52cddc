import numpy as np
import pytest
from scipy.special import logit

from markerscope.core.errors import UserError
from markerscope.core.evaluation.patient import assess, risk_text
from markerscope.core.report.patient import patient_page
from markerscope.core.scoring.typed import weighted_sum
from support.signatures import changed, fitted, laboratory

SICK = {"CRP": 150, "LDH": 520, "sodium": 134}


@pytest.fixture(scope="module")
def signature():
    return fitted(laboratory()).signature


def test_contributions_add_up_to_the_risk(signature):
    result = assess(signature, SICK)
    parts = result.explanation(0)["Contribution"]
    assert parts.sum() + signature.intercept == pytest.approx(logit(result.risks[0]))
    assert parts.abs().is_monotonic_decreasing
    assert (result.bands[0], result.flags[0]) == ("high", [])
    assert "assuming that 40%" in result.sentence(0)


def test_prevalence_moves_the_odds_and_not_the_band(signature):
    cohort = laboratory(seed=1)
    here, there = assess(signature, cohort), assess(signature, cohort, prevalence=0.04)
    assert logit(here.risks) - logit(there.risks) == pytest.approx(np.log(16))
    assert here.bands.tolist() == there.bands.tolist()
    with pytest.raises(UserError, match="between 0 and 1"):
        assess(signature, SICK, prevalence=4)


def test_flags(signature):
    result = assess(signature, SICK | {"CRP": 1500, "sodium": None})
    assert result.flags[0] == [
        "No value for sodium: a typical one was used.",
        "CRP is above the training range.",
    ]
    empty = assess(signature, {"CRP": None, "LDH": None, "sodium": 140})
    assert np.isnan(empty.risks[0]) and empty.bands[0] is None and "no score" in empty.sentence(0)


def test_a_mistyped_row_in_a_batch_gets_no_risk(signature):
    cohort = laboratory(30, seed=1)
    result = assess(signature, changed(cohort, sodium=np.r_[1390, cohort.table["sodium"][1:]]))
    assert np.isnan(result.risks[0]) and "check its units" in result.flags[0][0]
    assert result.risks[1:].tolist() == assess(signature, cohort).risks[1:].tolist()


def test_a_bare_score_is_never_a_risk():
    signature = weighted_sum("sum", {"CRP": 0.001})
    result = assess(signature, SICK)
    assert result.to_dict()["patients"][0]["risk"] is None
    assert result.sentence(0) == "This patient's score is 0.15. Higher is worse; it is not a risk."
    with pytest.raises(UserError, match="bare score"):
        assess(signature, SICK, prevalence=0.1)


def test_a_risk_never_rounds_to_certainty():
    assert list(map(risk_text, [1e-5, 0.0314, 0.5, 0.9951])) == ["under 0.1%", "3.1%", "50%", "over 99%"]


def test_the_printable_page_keeps_text_as_text():
    name = "<img src=x>{{ 7 * 7 }}"
    page = patient_page(assess(weighted_sum(name, {name: 1}), {name: 2}), label=name)
    assert "<img" not in page and "<script" not in page and "http" not in page.replace("http-equiv", "")
    assert "&lt;img src=x&gt;{{ 7 * 7 }}" in page
    assert "research tool" in page


def test_the_printable_page_of_an_unscored_patient(signature):
    page = patient_page(assess(signature, dict.fromkeys(SICK)))
    assert "gets no score" in page and "nan" not in page.replace("Contribution", "")


def test_a_risk_from_a_signature_no_better_than_chance_says_so(signature):
    doubted = signature.but(origin=signature.origin.but(auc=0.56, ci=(0.44, 0.68)))
    assert "no better than chance" in assess(doubted, SICK).sentence(0)
    assert "chance" not in assess(signature, SICK).sentence(0)
