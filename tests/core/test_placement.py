from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as some

from markerscope.core.errors import UserError
from markerscope.core.explore.embedding import embed
from markerscope.core.explore.neighbours import smallest
from markerscope.core.explore.placement import place
from markerscope.core.recipe import Recipe
from support.cohorts import simulated


def part(cohort, rows):
    return cohort.but(table=cohort.table.iloc[rows].reset_index(drop=True))


@cache
def mapped(method):
    """A harmonised map, and newcomers from its own sites and a new one, with missing values."""
    cohort = simulated(130, signal=3, studies=3)
    table = cohort.table.iloc[100:].reset_index(drop=True)
    table.loc[::4, "m5"] = np.nan
    table.loc[20:, "study"] = "new"
    embedding = embed(part(cohort, range(100)), method=method, recipe=Recipe(harmonise="standardise"))
    return embedding, cohort.but(table=table)


@pytest.mark.parametrize("method", ["tsne", "pca"])
@settings(max_examples=12)
@given(rows=some.lists(some.integers(0, 29), min_size=1, max_size=12), adjusted=some.booleans())
def test_a_place_does_not_depend_on_who_else_was_submitted(method, rows, adjusted):
    embedding, new = mapped(method)
    reference = new.but(roles=new.roles.but(study=None)) if adjusted else None
    new = reference or new
    together, apart = (place(embedding, cohort, reference=reference) for cohort in (new, part(new, rows)))
    np.testing.assert_array_equal(apart.coordinates, together.coordinates[rows])
    np.testing.assert_array_equal(apart.unlike, together.unlike[rows])


@pytest.mark.parametrize("method", ["tsne", "pca"])
def test_the_maps_own_patients_land_where_they_are(method):
    embedding, _ = mapped(method)
    placement = place(embedding, embedding.source)
    np.testing.assert_allclose(placement.coordinates, embedding.coordinates, atol=1e-6)
    assert list(placement.nearest) == list(embedding.cohort.ids)
    assert not placement.unlike.any()


def test_new_patients_land_among_those_with_their_outcome():
    embedding, new = mapped("tsne")
    placement = place(embedding, new)
    gaps = np.linalg.norm(placement.coordinates[:, None] - embedding.coordinates, axis=2)
    assert (embedding.cohort.y[smallest(gaps, 1)[0][:, 0]] == new.y).mean() > 0.9
    assert "unadjusted (10)" in placement.notes[0]


def test_another_platform_is_flagged_and_reference_samples_correct_it():
    cohort = simulated(signal=3)
    embedding = embed(cohort, method="pca")
    other = cohort.but(
        table=cohort.table.assign(**{name: 3 * cohort.table[name] + 50 for name in cohort.markers})
    )
    assert place(embedding, other).unlike.all()
    lone = place(embedding, part(other, [7]), reference=other)
    np.testing.assert_allclose(lone.coordinates[0], embedding.coordinates[7], atol=1e-6)
    with pytest.raises(UserError, match="reference samples"):
        place(embedding, other, reference=part(other, [7]))


def test_markers_match_by_spelling_and_missing_ones_are_named():
    cohort = simulated()
    embedding = embed(cohort, method="pca")

    def with_only(count):
        table = cohort.table.drop(columns=list(cohort.markers[count:])).rename(columns={"m0": "M 0"})
        return cohort.but(table=table, roles=cohort.roles.but(markers=("M 0", *cohort.markers[1:count])))

    np.testing.assert_allclose(place(embedding, with_only(12)).coordinates, embedding.coordinates, atol=1e-9)
    assert "lacks (1): m11" in place(embedding, with_only(11)).notes[0]
    with pytest.raises(UserError, match="only 3 of the 12 markers"):
        place(embedding, with_only(3))


def test_a_patient_with_too_few_values_is_listed_and_not_placed():
    cohort = simulated()
    table = cohort.table.iloc[:3].copy()
    table.loc[1, list(cohort.markers[2:])] = np.nan
    placement = place(embed(cohort, method="pca"), cohort.but(table=table))
    assert placement.placed.tolist() == [True, False, True]
    assert "(1): 2." in placement.notes[0]
