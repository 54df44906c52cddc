import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from markerscope.core import Recipe, UserError
from markerscope.core.explore.preview import harmonise
from markerscope.core.explore.study_effects import study_effects
from markerscope.core.preprocess.frozen import FrozenHarmonisation
from markerscope.core.preprocess.harmonise import Harmoniser, NeedsReference, choose_harmonisation
from markerscope.core.preprocess.prepared import prepared
from support.cohorts import cohort_of
from support.reference import cases

METHODS = ["coconut", "combat", "standardise"]
each_method = pytest.mark.parametrize("method", METHODS)


def studies(patients=(30, 20, 25), controls=(8, 6, 5), *, markers=8, batch=2.0, seed=0):
    """Values, the keywords that describe their rows, and the values without the batch effects."""
    rng = np.random.default_rng(seed)
    study = np.repeat([*range(len(patients))] * 2, [*patients, *controls])
    healthy = np.arange(len(study)) >= sum(patients)
    true = 8 + rng.normal(size=(len(study), markers)) + ~healthy[:, None]
    shift, gain = rng.normal(size=(2, len(patients), markers))
    values = 8 + (true - 8) * np.exp(0.1 * batch * gain)[study] + batch * shift[study]
    return values, {"studies": np.array([f"S{s}" for s in study], dtype=object), "controls": healthy}, true


def some(rows, which):
    return {name: values[which] for name, values in rows.items()}


def as_cohort(values, rows, seed=0):
    table = pd.DataFrame(values).add_prefix("m")
    y = np.random.default_rng(seed).integers(0, 2, len(table))
    extra = {"y": y, "study": rows["studies"], "kind": np.where(rows["controls"], "healthy", "ill")}
    roles = {"study": "study", "control": "kind", "control_value": "healthy"}
    return cohort_of(table.assign(**extra), markers=tuple(table), **roles)


def through_json(harmoniser, columns):
    return Harmoniser.thaw(
        FrozenHarmonisation.model_validate_json(harmoniser.freeze(columns).model_dump_json())
    )


@cases("coconut")
def test_coconut_matches_r(case):
    data, want = case.data, case.expected
    harmoniser = Harmoniser("coconut")
    corrected = harmoniser.fit_transform(
        data.iloc[:, 3:], studies=data["study"], controls=data["disease"] == 0
    )
    tolerance = 1e-6 if case.args["itConv"] < 1e-6 else 1e-4
    mean, sd = harmoniser.controls_
    gain, shift = np.array([harmoniser.adjustments_[study] for study in want["studies"]]).transpose(1, 0, 2)
    assert corrected == approx(np.array(want["corrected"]), abs=tolerance)
    assert mean == approx(want["grand_mean"], abs=1e-9)
    assert sd**2 == approx(want["pooled_variance"], abs=1e-9)
    assert gain**-2 == approx(np.array(want["delta_star"]), abs=tolerance)
    assert ((mean - shift) / gain - mean) / sd == approx(np.array(want["gamma_star"]), abs=tolerance)


@cases("coconut")
def test_combat_matches_r_on_the_rows_that_coconut_gives_to_it(case):
    fitted = (case.data["disease"] == 0).to_numpy()
    data = case.data[fitted]
    corrected = Harmoniser("combat").fit_transform(data.iloc[:, 3:], studies=data["study"])
    assert corrected == approx(np.array(case.expected["corrected"])[fitted], abs=1e-5)


def test_standardising_uses_the_patients_alone_and_keeps_the_units():
    values, rows, _ = studies()
    values[::7, 2] = np.nan
    ill = ~rows["controls"]
    groups = pd.DataFrame(values[ill]).groupby(rows["studies"][ill])
    z = groups.transform(lambda column: (column - column.mean()) / column.std())
    sd = np.sqrt((groups.var() * (groups.count() - 1)).sum() / (groups.count() - 1).sum())
    want = (z * sd + np.nanmean(values[ill], axis=0)).to_numpy()
    assert Harmoniser("standardise").fit_transform(values, **rows)[ill] == approx(want, nan_ok=True)


def test_coconut_keeps_a_sicker_study_sicker_and_standardising_does_not():
    values, rows, _ = studies(controls=(40, 40, 40))
    sicker = (rows["studies"] == "S1") & ~rows["controls"]
    values[sicker] += 2
    others = ~sicker & ~rows["controls"]
    for method, gap in ("coconut", 2), ("standardise", 0):
        result = Harmoniser(method).fit_transform(values, **rows)
        assert result[sicker].mean() - result[others].mean() == approx(gap, abs=0.4)


@each_method
def test_a_patient_of_a_known_study_is_the_same_alone_and_after_saving(method):
    values, rows, _ = studies()
    harmoniser = Harmoniser(method).fit(values, **rows)
    together = harmoniser.transform(values, **rows)
    alone = through_json(harmoniser, [5, 1]).transform(values[[35]][:, [5, 1]], **some(rows, [35]))
    assert (alone == together[35, [5, 1]]).all()


@each_method
def test_a_new_study_is_placed_by_its_own_rows_and_changes_nothing(method):
    values, rows, true = studies((60, 60, 60), (30, 30, 30), batch=4)
    new = rows["studies"] == "S2"
    harmoniser = Harmoniser(method).fit(values[~new], **some(rows, ~new))
    before = harmoniser.freeze(range(8))
    error = harmoniser.transform(values, **rows) - true
    assert np.abs(error[new].mean(axis=0) - error[~new].mean(axis=0)).max() < 0.8
    assert harmoniser.freeze(range(8)) == before


@each_method
def test_a_lone_patient_from_a_new_site_needs_reference_samples(method):
    values, rows, _ = studies()
    new = rows["studies"] == "S2"
    harmoniser = Harmoniser(method).fit(values[~new], **some(rows, ~new))
    lone = np.flatnonzero(new)[:1]
    with pytest.raises(NeedsReference, match=r"from S2 .* reference samples.* 3 healthy controls"):
        harmoniser.transform(values[lone], **some(rows, lone))
    assert np.isnan(harmoniser.transform(values[lone], **some(rows, lone), strict=False)).all()
    for reference in new & rows["controls"], new & ~rows["controls"]:
        adopted = harmoniser.adopt(values[reference], **some(rows, reference))
        assert np.isfinite(adopted.transform(values[lone], **some(rows, lone))).all()
    assert harmoniser.studies == ("S0", "S1")


def test_a_coconut_signature_takes_a_cohort_without_controls():
    values, rows, _ = studies()
    harmoniser = through_json(Harmoniser("coconut").fit(values, **rows), range(8))
    trained = harmoniser.transform(values, **rows)[~rows["controls"]]
    other = 100 * np.random.default_rng(1).normal(size=(40, 8))
    assert harmoniser.anchors(studies=None, controls=None, rows=40) == {"": "patients"}
    assert harmoniser.transform(other).mean(axis=0) == approx(trained.mean(axis=0))


def test_a_one_study_signature_moves_to_another_platform_only_when_asked():
    values = studies((40,), (0,))[0]
    harmoniser = through_json(Harmoniser("none").fit(values), range(8))
    assert (harmoniser.transform(3 * values + 20) == 3 * values + 20).all()
    assert harmoniser.for_new_site().transform(3 * values + 20) == approx(values)


def test_a_bare_frozen_step_gives_z_scores():
    values = studies((40,), (0,))[0]
    result = Harmoniser.thaw(FrozenHarmonisation(method="standardise")).transform(values)
    assert result == approx((values - values.mean(axis=0)) / values.std(axis=0, ddof=1))


@each_method
def test_a_constant_marker_is_listed_and_leaves_the_others_alone(method):
    values, rows, _ = studies()
    values[rows["studies"] == "S1", 0] = 0.1
    harmoniser = Harmoniser(method)
    result = harmoniser.fit_transform(values, **rows)
    assert np.isfinite(result).all()
    assert np.flatnonzero(harmoniser.skipped_).tolist() == [0]
    assert result[:, 1:] == approx(Harmoniser(method).fit_transform(values[:, 1:], **rows))


@each_method
def test_tiny_studies_leave_no_trace_in_what_is_frozen(method):
    values, rows, _ = studies((30, 20, 2), (8, 6, 0))
    tiny = rows["studies"] == "S2"
    frozen = Harmoniser(method).fit(values, **rows).freeze(range(8))
    without = Harmoniser(method).fit(values[~tiny], **some(rows, ~tiny)).freeze(range(8))
    assert frozen == without.but(too_small=("S2",))
    assert (np.isnan(Harmoniser.thaw(frozen).transform(values, **rows)).all(axis=1) == tiny).all()


@given(
    method=st.sampled_from(METHODS),
    sizes=st.lists(st.tuples(st.integers(1, 12), st.integers(0, 5)), min_size=1, max_size=4),
    markers=st.integers(1, 6),
    missing=st.sampled_from([0, 0.3]),
    seed=st.integers(0, 999),
)
def test_any_table_keeps_its_order_within_studies_and_can_be_saved(method, sizes, markers, missing, seed):
    values, rows, _ = studies(*zip(*sizes, strict=True), markers=markers, seed=seed)
    rng = np.random.default_rng(seed)
    values = np.where(rng.random(values.shape) < missing, np.nan, np.round(values / (1 + seed % 5)))
    harmoniser = Harmoniser(method)
    result = harmoniser.fit_transform(values, **rows)
    assert not np.isinf(result).any()
    ranks = [pd.DataFrame(part).groupby(rows["studies"]).rank().to_numpy() for part in (values, result)]
    assert (ranks[0] == ranks[1])[~np.isnan(result)].all()
    ill = pd.DataFrame(np.where(rows["controls"][:, None], np.nan, values))
    enough = ill.groupby(rows["studies"]).transform("count").to_numpy() >= 3
    assert (np.isnan(result) == np.isnan(values))[enough].all()
    order = rng.permutation(len(values))
    assert Harmoniser(method).fit_transform(values[order], **some(rows, order)) == approx(
        result[order], nan_ok=True
    )
    again = through_json(harmoniser, range(markers)).transform(values, **rows, strict=False)
    assert again == approx(result, nan_ok=True)


def test_it_can_be_cloned_and_refuses_the_wrong_shape():
    from sklearn.base import clone

    values, rows, _ = studies()
    harmoniser = Harmoniser("combat").fit(values, **rows)
    assert vars(clone(harmoniser)) == {"method": "combat"}
    with pytest.raises(UserError, match="8 markers"):
        harmoniser.transform(values[:, :3], **rows)
    with pytest.raises(ValueError, match="one entry for every marker"):
        harmoniser.freeze([0, 1]).but(patients=harmoniser.freeze([0]).patients)


@pytest.mark.parametrize(
    ("design", "method", "word"),
    [
        ({}, "coconut", "Every study has healthy controls"),
        ({"controls": (8, 0, 5)}, "standardise", "S1 lacks"),
        ({"controls": (0, 0, 0)}, "standardise", "no study has"),
        ({"batch": 0.2}, "none", "share an assay"),
        ({"patients": (40,), "controls": (5,)}, "none", "one study"),
        ({"patients": (2,) * 20, "controls": (0,) * 20}, "none", "too small"),
        ({"patients": (900, 8), "controls": (0, 0), "batch": 1.5}, "standardise", "no study has"),
    ],
)
def test_the_default_follows_the_design_and_not_the_outcome(design, method, word):
    values, rows, _ = studies(**design)
    choice = choose_harmonisation(as_cohort(values, rows))
    assert choice[0] == method
    assert word in choice[1]
    assert choice == choose_harmonisation(as_cohort(values, rows, seed=1))


def test_the_share_due_to_study_is_epsilon_squared():
    from scipy.stats import f_oneway

    values, rows, _ = studies()
    f = f_oneway(*(values[(rows["studies"] == s) & ~rows["controls"]] for s in ("S0", "S1", "S2"))).statistic
    assert study_effects(as_cohort(values, rows)).shares.to_numpy() == approx(
        ((f - 1) / (f + 72 / 2)).clip(0)
    )


def test_the_preview_shows_what_other_pages_get_and_lists_the_exceptions():
    values, rows, _ = studies((30, 20, 25, 1), (8, 6, 0, 0))
    values[rows["studies"] == "S0", 1] = 5
    values[rows["studies"] == "S1", 2] = np.nan
    cohort, recipe = as_cohort(values, rows), Recipe(harmonise="coconut")
    result = harmonise(cohort, recipe)
    assert result.after.hash == prepared(cohort, recipe).hash != cohort.hash
    assert result.effects[1].share < 0.2 < 0.4 < result.effects[0].share
    assert [note.split(": ")[1] for note in result.notes] == ["S2.", "S3.", "m1.", "m2."]
    assert prepared(cohort, Recipe(harmonise="none")) is cohort
