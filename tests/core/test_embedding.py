from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from scipy.spatial import KDTree

from markerscope.core.errors import UserError
from markerscope.core.explore.embedding import embed
from markerscope.core.explore.grouping import grouping
from markerscope.core.explore.neighbours import nearest
from markerscope.core.explore.subgroup import describe_subgroup
from markerscope.core.figures.embedding import map_figure
from markerscope.core.progress import Cancelled
from markerscope.core.recipe import Recipe
from markerscope.core.scores import Scores
from support.cohorts import cohort_of, simulated


def changed(cohort, **columns):
    return cohort.but(table=cohort.table.assign(**columns))


def test_neighbours_are_exact_across_blocks():
    points = np.random.default_rng(0).normal(size=(1600, 6))
    distances, expected = KDTree(points).query(points, 8)
    found, ours = nearest(points, 7)
    np.testing.assert_array_equal(found, expected[:, 1:])
    np.testing.assert_allclose(ours, distances[:, 1:])


@pytest.mark.parametrize("markers", [8, 300])
def test_pca_matches_scikit_learn(markers):
    from sklearn.decomposition import PCA

    cohort = simulated(60, markers)
    values = cohort.matrix()
    expected = PCA(2, svd_solver="full")
    scores = expected.fit_transform((values - values.mean(axis=0)) / values.std(axis=0, ddof=1))
    embedding = embed(cohort, method="pca")
    np.testing.assert_allclose(np.abs(embedding.coordinates), np.abs(scores), atol=1e-8)
    np.testing.assert_allclose(embedding.space.explained[:2], expected.explained_variance_ratio_)


def test_tsne_keeps_as_many_neighbours_as_a_full_length_run():
    from sklearn.manifold import TSNE, trustworthiness

    embedding = embed(simulated(200, 15, studies=5))
    peer = TSNE(random_state=0).fit_transform(embedding.features)
    ours, theirs = (trustworthiness(embedding.features, layout) for layout in (embedding.coordinates, peer))
    assert ours > theirs - 0.01


def test_the_same_seed_gives_the_same_map_whatever_the_outcome():
    cohort = simulated()
    relabelled = changed(cohort, y=cohort.table["y"].to_numpy()[::-1])
    np.testing.assert_array_equal(embed(cohort, seed=3).coordinates, embed(relabelled, seed=3).coordinates)
    assert not np.allclose(embed(cohort, seed=3).coordinates, embed(cohort, seed=4).coordinates)


def test_two_umaps_at_once_agree_and_keep_the_groups():
    cohort = simulated(signal=4)
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(lambda _: embed(cohort, method="umap"), range(2))
    np.testing.assert_array_equal(first.coordinates, second.coordinates)
    assert grouping(first).outcome.strength > 0.7


def test_cancelling_stops_tsne_midway():
    seen = []

    def progress(fraction, message):
        seen.append(fraction)
        if fraction > 0.4:
            raise Cancelled

    with pytest.raises(Cancelled):
        embed(simulated(), progress=progress)
    assert seen == sorted(seen)
    assert seen[-1] < 0.5


@pytest.mark.parametrize("method", ["tsne", "umap", "pca"])
def test_three_patients_get_a_pca(method):
    embedding = embed(simulated(3, 5), method=method)
    assert embedding.name == "PCA"
    assert len(np.unique(embedding.coordinates, axis=0)) == 3
    assert any("at least 10" in note for note in embedding.notes) == (method != "pca")
    assert "too few" in grouping(embedding).sentence


def test_what_cannot_be_mapped_is_refused_with_the_reason():
    with pytest.raises(UserError, match="at least 3 samples"):
        embed(simulated(2, 5, events=1))
    with pytest.raises(UserError, match="no two samples differ in m0"):
        embed(changed(simulated(), m0=1.0), markers=["m0"])
    with pytest.raises(UserError, match="no markers"):
        embed(simulated(), markers=[])
    with pytest.raises(UserError, match="perplexity"):
        embed(simulated(), perplexity=0)


@pytest.mark.parametrize("method", ["tsne", "pca"])
def test_one_marker_with_many_ties_is_mapped(method):
    embedding = embed(changed(simulated(), m0=np.arange(80) % 2.0), markers=["m0"], method=method)
    assert np.isfinite(embedding.coordinates).all()


def test_constant_and_mostly_missing_data_are_left_out_and_listed():
    cohort = simulated(40, 8)
    table = cohort.table.assign(m3=0.1, m4=np.where(np.arange(40) < 30, np.nan, cohort.table["m4"]))
    table.loc[5, list(cohort.markers)] = np.nan
    table.loc[6, "m0"] = np.nan
    embedding = embed(cohort.but(table=table))
    assert set(cohort.markers) - set(embedding.markers) == {"m3", "m4"}
    assert set(range(40)) - set(embedding.rows) == {5}
    assert np.isfinite(embedding.coordinates).all()
    for words in ("constant (1): m3", "missing (1): m4", "markers (1): 6", "mean: 1 "):
        assert words in " ".join(embedding.notes)


def test_units_and_skew_do_not_change_the_picture():
    cohort = simulated(signal=3)
    skewed = changed(cohort, m0=1e6 * np.exp(2 * cohort.table["m0"]), m5=cohort.table["m5"] / 1e6)
    first, second = (embed(each, method="pca").coordinates[:, 0] for each in (cohort, skewed))
    assert abs(np.corrcoef(first, second)[0, 1]) > 0.99


def test_grouping_finds_outcome_and_study_and_harmonising_removes_the_latter():
    cohort = simulated(150, signal=2.5, studies=3)
    raw = grouping(embed(cohort))
    assert raw.outcome.found
    assert raw.study.clear
    assert not grouping(embed(cohort, recipe=Recipe())).study.clear
    assert "by chance" not in grouping(embed(simulated()), chosen_with_outcome=True).sentence


def test_a_sicker_site_is_not_grouping_by_outcome():
    found = []
    for seed in range(20):
        cohort = simulated(80, signal=0, studies=2, seed=seed)
        risk = np.where(cohort.studies == "S0", 0.8, 0.2)
        outcome = np.where(np.random.default_rng(seed + 100).random(80) < risk, "yes", "no")
        found.append(grouping(embed(changed(cohort, y=outcome), method="pca")).outcome.found)
    assert sum(found) <= 3


def test_repeat_samples_are_not_grouping_by_outcome():
    once = simulated(40, signal=0)
    table = pd.concat([once.table.assign(patient=np.arange(40.0))] * 4, ignore_index=True)
    repeated = once.but(table=table, roles=once.roles.but(patient="patient"))
    single, several = (grouping(embed(each, method="pca")).outcome for each in (once, repeated))
    assert several.observed == pytest.approx(single.observed)


def test_every_colouring_draws_each_sample_once():
    cohort = simulated(studies=3)
    cohort = changed(
        cohort, SOFA=cohort.table["SOFA"].mask(np.arange(80) < 9), note=[f"<b>{i}" for i in range(80)]
    )
    embedding = embed(cohort, method="pca")
    for colour in (None, "study", "SOFA", "m1", "note", Scores.from_column(cohort, "SOFA")):
        figure = map_figure(embedding, colour)
        assert sorted(np.concatenate([trace.customdata for trace in figure.data])) == list(range(80))
        assert not any("<b>" in trace.name for trace in figure.data)


def test_a_subgroup_is_described_by_what_was_planted_in_it():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(50, 6)), columns=list("abcdef")).assign(y=(np.arange(50) < 8) * 1)
    table.loc[:9, "e"] -= 6
    subgroup = describe_subgroup(cohort_of(table, markers=tuple("abcdef")), np.arange(10))
    assert subgroup.markers.index[0] == "e"
    assert list(subgroup.members.index) == [str(number) for number in range(1, 11)]
    assert "8 of 10 (80%)" in subgroup.sentence
    assert "e (lower)" in subgroup.sentence
    assert describe_subgroup(simulated(), np.array([4])).markers.empty
