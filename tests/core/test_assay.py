import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import cohen_kappa_score

from markerscope.core.cohort.cohort import Cohort
from markerscope.core.cohort.roles import Roles
from markerscope.core.errors import Question, UserError
from markerscope.core.evaluation.agreement import Agreement, BandAgreement
from markerscope.core.evaluation.assay import transfer
from markerscope.core.evaluation.cutoffs import BANDS
from markerscope.core.scoring import apply_signature, score
from markerscope.data_samples.published import PUBLISHED
from markerscope.data_samples.simulated import viral
from support.cohorts import simulated
from support.signatures import LABS, changed, fitted, laboratory, rows_of

PANEL = ("m0", "m1", "m2")


@pytest.fixture(scope="module")
def signature():
    return fitted(simulated(200), PANEL).signature


def paired(reading, seed=1, noise=0.0):
    cohort, rng = simulated(40, seed=seed), np.random.default_rng(seed)
    new = {f"{name}_new": reading(cohort.table[name] + rng.normal(0, noise, 40)) for name in PANEL}
    return changed(cohort, sample=[f"s{i}" for i in range(40)], **new).but(
        roles=cohort.roles.but(id="sample")
    )


def test_a_copy_of_a_partly_logged_panel_maps_exactly():
    mixed = fitted(laboratory()).signature
    assert {term.log_offset is None for term in mixed.terms} == {True, False}
    cohort = laboratory(90, seed=1)
    copies = {f"{name}_new": cohort.table[name] - 150 * (name == "sodium") for name in LABS}
    result = transfer(mixed, changed(cohort, **copies))
    assert result.second == pytest.approx(result.first, abs=0.05)


def test_one_marker_may_read_the_other_way(signature):
    both = paired(lambda x: 30 - 2 * x if x.name == "m1" else 5 * x + 2)
    result = transfer(signature, both)
    assert score(result.signature, both).values == pytest.approx(score(signature, both).values, abs=1e-3)
    assert "Unlike the others, a lower reading of m1 means more." in result.notes


def test_agreement_matches_scipy_and_scikit_learn():
    rng = np.random.default_rng(0)
    first = rng.normal(size=50)
    second = 0.3 + first + rng.normal(0, 0.5, 50)
    agreement, pearson = Agreement.of(first, second), stats.pearsonr(first, second)
    assert agreement.r == pytest.approx((pearson.statistic, *pearson.confidence_interval()))
    lin = 1 - np.mean((first - second) ** 2) / np.mean(np.subtract.outer(first, second) ** 2)
    assert agreement.concordance == pytest.approx(lin)
    assert agreement.limits == pytest.approx(
        stats.norm.interval(0.95, np.mean(second - first), stats.tstd(second - first))
    )
    codes = [np.digitize(values, [-0.5, 0.5]) for values in (first, second)]
    bands = BandAgreement.of(*(np.array(BANDS)[code] for code in codes))
    assert bands.kappa == pytest.approx(cohen_kappa_score(*codes, weights="linear"))


@pytest.mark.parametrize(
    ("reading", "lower_is_more"),
    [(lambda x: 30 - 1.4 * x, True), (lambda x: 5 * x + 2, False), (lambda x: 2 ** (x + 14), False)],
)
def test_an_exact_assay_gives_new_patients_the_same_risks(signature, reading, lower_is_more):
    result = transfer(signature, paired(reading))
    assert (result.lower_is_more, result.bands.same.value) == (lower_is_more, 1)
    new = paired(reading, seed=2)
    assert score(result.signature, new).values == pytest.approx(score(signature, new).values, abs=1e-3)
    assert result.signature.cutoffs == signature.cutoffs


def test_each_sample_is_judged_by_a_mapping_that_never_saw_it(signature):
    cohort = paired(lambda x: 30 - x, noise=0.5)
    without_first = transfer(signature, rows_of(cohort, range(1, 40))).signature
    assert transfer(signature, cohort).second[0] == pytest.approx(
        apply_signature(without_first, cohort).total[0]
    )


def test_replicate_rows_in_another_table_pair_by_id_and_outvote_a_failed_well(signature):
    cohort = paired(lambda x: 30 - x)
    wells = pd.concat([30 - cohort.table[list(PANEL)]] * 3).assign(sample=[*cohort.ids] * 3)
    wells.iloc[0, 0] = 60
    wells = wells[wells["sample"] != "s9"].sample(frac=1, random_state=0).reset_index(drop=True)
    result = transfer(signature, cohort, Cohort("LAMP", wells, Roles(patient="sample", markers=PANEL)))
    assert result.second == pytest.approx(result.first)
    assert len(result.ids) == 39 and "s9" not in result.ids


def test_the_simulated_rapid_assay_in_triplicate():
    result = transfer(PUBLISHED["viral-six"], viral.assay().cohort)
    assert result.lower_is_more and result.agreement.r.value > 0.95
    assert result.markers["Replicate SD"].mean() == pytest.approx(0.25, abs=0.03)
    again = viral.assay().cohort
    assert score(result.signature, again).values == pytest.approx(result.second, abs=0.15)


def test_refusals(signature):
    cohort = paired(lambda x: 30 - x)
    with pytest.raises(UserError, match="opposite"):
        transfer(signature, cohort, lower_is_more=False)
    with pytest.raises(UserError, match="no second set"):
        transfer(signature, simulated(seed=1))
    with pytest.raises(UserError, match="too few for m1"):
        transfer(signature, changed(cohort, m1_new=40.0))
    with pytest.raises(UserError, match="ids match"):
        transfer(
            signature, cohort, changed(simulated(40, seed=3), sample="x").but(roles=cohort.roles), assay=""
        )
    with pytest.raises(Question, match="'new' and 'PCR'"):
        transfer(signature, changed(cohort, **{f"PCR {name}": cohort.table[name] for name in PANEL}))
