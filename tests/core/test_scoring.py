import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from markerscope.core.cohort.cohort import Change
from markerscope.core.errors import UserError
from markerscope.core.evaluation.roc import auroc
from markerscope.core.scoring import (
    MissingMarkers,
    NeedsReference,
    OtherScale,
    SameName,
    apply_signature,
    score,
)
from markerscope.core.scoring.typed import parse_weights, weighted_sum
from markerscope.core.signature import Origin, Signature, Term
from markerscope.data_samples.published import PUBLISHED
from markerscope.data_samples.samples import SAMPLES
from support.cohorts import cohort_of, simulated
from support.shared import DATA
from support.signatures import LABS, changed, fitted, laboratory, rows_of, stacked

PANEL = ("m0", "m1", "m2")


@pytest.fixture(scope="module")
def signature():
    return fitted(laboratory()).signature


@pytest.fixture(scope="module")
def pooled():
    return fitted(simulated(150, studies=3), PANEL, harmonise="standardise").signature


def new_site(n=40):
    cohort = simulated(n, seed=5)
    return changed(cohort, **{name: 3 * cohort.table[name] + 20 for name in PANEL})


def table_of(**columns):
    return cohort_of(pd.DataFrame(columns).assign(y=1))


def logged_on_import(cohort):
    logs = changed(cohort, **{name: np.log2(cohort.table[name] + 1) for name in cohort.markers})
    return logs.but(log=(Change(code="log2", message=""),))


def test_a_term_is_logged_filled_centred_and_scaled():
    terms = (
        Term(name="a", coefficient=2, log_offset=1, center=0.5, scale=2, fill=1.5),
        Term(name="b", coefficient=-3, center=1, scale=4),
    )
    signature = Signature(name="s", terms=terms, intercept=0.25, origin=Origin(kind="typed"))
    cohort = table_of(a=[math.e - 1, -7, np.nan, 0], b=[5, 5, 5, np.nan])
    assert score(signature, cohort).values == pytest.approx([-2.25, -3.25, -1.75, np.nan], nan_ok=True)
    risks = score(signature.but(prevalence=0.2), cohort)
    assert risks.values[0] == pytest.approx(1 / (1 + math.exp(2.25)))
    assert risks.is_risk and not score(signature, cohort).is_risk


@pytest.mark.parametrize("settings", [{}, {"normalise": ("log",)}, {"normalise": ("cpm",)}])
def test_reproduces_the_fitted_model(settings):
    run = fitted(laboratory(), **settings)
    scores = score(Signature.from_json(run.signature.to_json()), run.cohort)
    assert scores.values == pytest.approx(run.apparent.values, abs=1e-9)
    assert scores.basis == "apparent"


@pytest.mark.parametrize("method", ["none", "standardise", "combat", "coconut"])
def test_reproduces_the_fitted_model_across_studies(method):
    run = fitted(SAMPLES["simulated-viral"].build(), ("DEFA4", "HK3", "LY86"), harmonise=method)
    known = run.apparent.used
    assert score(run.signature, run.cohort).values[known] == pytest.approx(
        run.apparent.values[known], abs=1e-9
    )


@given(rows=st.lists(st.integers(0, 39), min_size=1, max_size=9))
def test_a_patient_scores_exactly_the_same_in_any_batch(signature, pooled, rows):
    labs = laboratory(40, seed=1)
    labs = changed(labs, sodium=labs.table["sodium"].mask(labs.table.index % 7 == 0))
    for each, cohort, how in [
        (signature, labs, {}),
        (pooled, simulated(40, seed=5), {"site": "S1"}),
        (pooled, new_site(), {"reference": new_site(60)}),
    ]:
        whole = score(each, cohort, **how).values
        assert score(each, rows_of(cohort, rows), **how).values.tolist() == whole[rows].tolist()


def test_missing_markers_are_all_named(signature):
    with pytest.raises(MissingMarkers, match="lacks") as refusal:
        score(signature, table_of(CRP=[20.0], lactate=[300.0]))
    assert set(refusal.value.markers) == {"LDH", "sodium"}
    assert "LDH" in str(refusal.value) and "sodium" in str(refusal.value)


@pytest.mark.parametrize(
    ("marker", "column"),
    [
        ("IL-6", " il 6"),
        ("IL6", "IL–6"),
        ("MONO %_T1", "mono% t1"),
        ("SELENOP", "SEPP1"),
        ("C9orf95", "NMRK1"),
    ],
)
def test_markers_match_through_spelling_and_aliases(marker, column):
    scoring = apply_signature(weighted_sum("s", {marker: 2}), table_of(**{column: [4.0]}))
    assert scoring.total.tolist() == [8]
    assert scoring.notes == (f"{column} was read as {marker}.",)


@pytest.mark.parametrize(("marker", "column"), [("CD4+", "CD4-"), ("IL-12", "IL-1 2"), ("CD4", "CD4 %")])
def test_different_markers_stay_different(marker, column):
    with pytest.raises(MissingMarkers):
        score(weighted_sum("s", {marker: 1}), table_of(**{column: [1.0]}))


def test_two_candidates_are_never_guessed_between():
    signature, cohort = weighted_sum("s", {"IL-6": 1}), table_of(IL6=[1.0], il_6=[2.0])
    with pytest.raises(MissingMarkers, match="IL6 and il_6"):
        score(signature, cohort)
    assert score(signature, cohort, columns={"IL-6": "il_6"}).values.tolist() == [2]


def test_no_score_without_most_of_the_weight():
    terms = tuple(Term(name=name, coefficient=w, fill=0) for name, w in {"a": 3, "b": 1, "c": -1}.items())
    signature = Signature(name="s", terms=terms, origin=Origin(kind="typed"))
    cohort = table_of(a=[1, np.nan, np.nan, np.inf], b=[np.nan, 1, np.nan, 1], c=[np.nan, 1, np.nan, 1])
    assert score(signature, cohort).values == pytest.approx([3, np.nan, np.nan, np.nan], nan_ok=True)


@pytest.mark.parametrize("share", [0, 0.05, 0.4, 1])
@pytest.mark.parametrize("n", [12, 300])
def test_case_mix_is_not_another_scale(signature, share, n):
    for seed in range(1, 8):
        assert score(signature, laboratory(n, seed=seed, share=share)).basis == "external"


@pytest.mark.parametrize(("marker", "factor"), [("CRP", 0.1), ("CRP", 10), ("LDH", 1 / 60), ("sodium", 2.3)])
def test_other_units_stop_until_converted(signature, marker, factor):
    cohort = laboratory(seed=1)
    other = changed(cohort, **{marker: cohort.table[marker] * factor})
    with pytest.raises(OtherScale, match=marker) as refusal:
        score(signature, other)
    assert refusal.value.markers == (marker,)
    right = score(signature, cohort).values
    assert score(signature, other, factors={marker: 1 / factor}).values == pytest.approx(right)
    matched = score(signature, other, scale="match").values
    assert matched == pytest.approx(score(signature, cohort, scale="match").values)
    assert np.abs(matched - right).mean() < 0.05
    assert score(signature, other, scale="trust").values != pytest.approx(right, abs=0.1)


def test_logs_against_linear_values_stop_until_converted(signature):
    cohort = laboratory(seed=1)
    logs = logged_on_import(cohort)
    with pytest.raises(OtherScale):
        score(signature, logs.but(log=()))
    right = pytest.approx(score(signature, cohort).values)
    assert score(signature, logs.but(log=()), convert="antilog2").values == right
    assert score(signature, logs).values == right


def test_a_log_taken_on_import_is_repeated_however_the_new_rows_come():
    signature, cohort = fitted(logged_on_import(laboratory())).signature, laboratory(seed=1)
    right = score(signature, logged_on_import(cohort)).values
    assert score(signature, cohort).values == pytest.approx(right)
    assert score(signature, logged_on_import(cohort).but(log=())).values == pytest.approx(right)
    assert score(signature, rows_of(cohort, [7])).values == pytest.approx(right[[7]])


def test_one_study_on_another_scale_is_named(signature):
    here, there = laboratory(seed=1), laboratory(30, seed=2)
    both = stacked(changed(here, site="Leeds"), changed(there, site="Oslo", LDH=there.table["LDH"] / 60))
    with pytest.raises(OtherScale, match="in Oslo"):
        score(signature, both.but(roles=both.roles.but(study="site")))


def test_a_lone_patient_is_refused_only_when_wildly_off(signature):
    scoring = apply_signature(signature, table_of(CRP=[900.0], LDH=[250.0], sodium=[139.0]))
    assert {signature.markers[j] for j in np.flatnonzero(scoring.beyond[0])} == {"CRP"}
    with pytest.raises(OtherScale, match=r"sodium is 13\.9"):
        score(signature, table_of(CRP=[20.0], LDH=[250.0], sodium=[13.9]))


def test_a_new_study_is_harmonised_by_itself_and_says_so(pooled):
    scoring = apply_signature(pooled, new_site())
    assert scoring.total == pytest.approx(apply_signature(pooled, simulated(40, seed=5)).total)
    assert scoring.by_itself and "harmonised by itself" in scoring.notes[0]
    assert auroc(scoring.scores).auc > 0.8


def test_harmonising_does_not_hide_unlogged_values():
    genes = ("DEFA4", "HK3", "LY86")
    signature = fitted(SAMPLES["simulated-viral"].build(), genes).signature
    cohort = SAMPLES["simulated-viral-prospective"].build()
    linear = changed(cohort, **{gene: 2 ** cohort.table[gene] - 1 for gene in genes})
    with pytest.raises(OtherScale, match="convert them to log2"):
        score(signature, linear)
    assert score(signature, linear, convert="log2").values == pytest.approx(score(signature, cohort).values)


def test_a_lone_patient_from_a_new_site_needs_reference_samples(pooled):
    site = new_site()
    with pytest.raises(NeedsReference):
        score(pooled, rows_of(site, [3]))
    assert score(pooled, rows_of(site, [3]), reference=site).values == pytest.approx(
        score(pooled, site).values[3]
    )
    with pytest.raises(UserError, match="S0, S1 and S2"):
        score(pooled, rows_of(site, [3]), site="S9")
    with pytest.raises(OtherScale):
        score(pooled, rows_of(site, [3]), reference=simulated(40, seed=5))


def test_a_reference_with_several_studies_must_name_one(pooled):
    training, patient = simulated(150, studies=3), rows_of(simulated(seed=9), [0])
    with pytest.raises(UserError, match="Say which study"):
        score(pooled, patient, reference=training)
    chosen = score(pooled, patient, reference=training, reference_study="S2")
    assert chosen.values == score(pooled, patient, site="S2").values


def test_a_study_name_that_only_coincides_is_noticed(pooled):
    site = changed(new_site(), study="S0")
    site = site.but(roles=site.roles.but(study="study"))
    with pytest.raises(SameName, match="in S0"):
        score(pooled, site)
    assert score(pooled, site, scale="match").values == pytest.approx(score(pooled, new_site()).values)


def test_outcomes_never_change_a_score(pooled):
    site = new_site()
    shuffled = changed(site, y=site.table["y"].to_numpy()[::-1])
    assert score(pooled, shuffled).values.tolist() == score(pooled, site).values.tolist()


def test_training_patients_make_the_basis_apparent(signature):
    scoring = apply_signature(signature, stacked(rows_of(laboratory(), range(5, 35)), laboratory(50, seed=1)))
    assert scoring.scores.basis == "apparent"
    assert (scoring.external.basis, scoring.external.n) == ("external", 50)
    other_units = changed(laboratory(), CRP=laboratory().table["CRP"] / 10)
    assert score(signature, other_units, factors={"CRP": 10}).basis == "apparent"


def test_the_viral_six_is_the_signed_score_of_standardised_logs():
    cohort = SAMPLES["simulated-viral-prospective"].build()
    signature = PUBLISHED["viral-six"]
    genes = cohort.table[list(signature.markers)]
    z = (genes - genes[~cohort.controls].mean()) / genes[~cohort.controls].std()
    expected = z[["DEFA4", "BATF", "HK3"]].mean(axis=1) - z[["TGFBI", "LY86", "HLA-DPB1"]].mean(axis=1)
    assert score(signature, cohort).values == pytest.approx(expected)
    assert score(signature, changed(cohort, **(2**genes - 1))).values == pytest.approx(expected)
    alone = score(signature, rows_of(cohort, [4]), reference=cohort)
    assert alone.values == pytest.approx(expected[4])


@pytest.mark.parametrize("signature", PUBLISHED.values(), ids=PUBLISHED)
def test_published_signatures_are_unweighted_bare_scores(signature):
    assert len({abs(term.coefficient) for term in signature.terms}) == 1
    assert signature.prevalence is None and signature.cutoffs is None
    assert "not the authors' model" in signature.origin.note


def test_weights_are_read_as_people_type_them():
    text = "CRP 0.012\n\n IL-6: −0,8\nMONO %_T1\t+2\nCD 4,-1.5\nIL 8 = 1e-3\nLY86, - 1"
    expected = {"CRP": 0.012, "IL-6": -0.8, "MONO %_T1": 2, "CD 4": -1.5, "IL 8": 0.001, "LY86": -1}
    assert parse_weights(text) == expected
    for bad, reason in [("IL-6", "not a marker"), ("a 1,234", "comma"), ("a 1\na 2", "twice")]:
        with pytest.raises(UserError, match=reason):
            parse_weights(bad)


def test_a_first_version_file_still_gives_the_same_risks():
    signature = Signature.load(DATA / "formats" / "signature-1.json")
    cohort = table_of(CRP=[12.0, 140.0], LDH=[210.0, np.nan], sodium=[140.0, 133.0])
    assert score(signature, cohort).values == pytest.approx([0.0154364, 0.9606311], abs=1e-6)
    assert set(signature.markers) == set(LABS)
    assert apply_signature(signature, rows_of(laboratory(), range(30))).training.all()
