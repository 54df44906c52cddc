import numpy as np
import pytest

from markerscope.core.evaluation.validating import validate
from markerscope.core.scoring import NeedsReference, SameName, score
from markerscope.core.scoring.namesakes import is_generic
from support.cohorts import simulated
from support.signatures import changed, fitted, rows_of

PANEL, TOWNS, NUMBERS = ("m0", "m1", "m2"), ("Leeds", "Oslo", "Graz"), (1.0, 2.0, 3.0)
SHIFTS = (0, 1.5, -1.5)


def hospital(names, shifts, seed):
    cohort, site = simulated(300, 3, seed=seed), np.arange(300) % 3
    values = {name: cohort.table[name] + np.array(shifts)[site] for name in PANEL}
    return changed(cohort, site=np.array(names)[site], **values).but(roles=cohort.roles.but(study="site"))


@pytest.fixture(scope="module")
def trained():
    return {
        names: fitted(hospital(names, SHIFTS, 0), PANEL, harmonise="standardise").signature
        for names in (TOWNS, NUMBERS)
    }


@pytest.mark.parametrize("names", [TOWNS, NUMBERS])
def test_another_hospital_does_not_take_the_adjustments_of_its_namesakes(trained, names):
    signature, other = trained[names], hospital(names, (0, 0, 0), 1)
    with pytest.raises(SameName, match="not at the level"):
        validate(signature, other)
    with pytest.raises(SameName):
        score(signature, simulated(1, 3), reference=rows_of(other, range(1, 300, 3)))
    answered = score(signature, other, same_sites="no")
    assert answered.values == pytest.approx(score(signature, hospital((11, 12, 13), (0, 0, 0), 1)).values)
    assert (answered.values[2::3][other.y[2::3] == 1] >= signature.cutoffs.rule_out).mean() > 0.85
    with pytest.raises(NeedsReference):
        score(signature, rows_of(other, [1]), same_sites="no")


def test_new_patients_of_a_training_study_score_the_same_alone(trained):
    later = hospital(TOWNS, SHIFTS, 2)
    batch = score(trained[TOWNS], later).values
    assert score(trained[TOWNS], rows_of(later, [4])).values == pytest.approx(batch[[4]])
    alone = rows_of(hospital(NUMBERS, SHIFTS, 2), [4])
    with pytest.raises(SameName, match="anyone might use"):
        score(trained[NUMBERS], alone)
    assert score(trained[NUMBERS], alone, same_sites="yes").values == pytest.approx(batch[[4]], abs=0.02)


def test_training_patients_vouch_for_their_study(trained):
    training = hospital(NUMBERS, SHIFTS, 0)
    part = score(trained[NUMBERS], rows_of(training, range(50))).values
    assert part == pytest.approx(score(trained[NUMBERS], training).values[:50])


def test_generic_names():
    assert all(map(is_generic, ["1", "B", "S0", "Site 03", "centre_A", "2021", "no study", "batch2", "III"]))
    assert not any(map(is_generic, ["Leeds", "GSE13015", "E-MEXP-3567", "Oslo site 2", "北京协和"]))
