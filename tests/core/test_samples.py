import numpy as np
import pytest

from markerscope.core.cohort.checks import check, with_remedies
from markerscope.core.evaluation.delong import auc
from markerscope.core.evaluation.roc import auroc
from markerscope.core.scores import Scores
from markerscope.data_samples.samples import SAMPLES
from markerscope.data_samples.simulated import trauma, viral

GENERATORS = [viral.viral, viral.retrospective, viral.prospective, viral.assay, trauma.trauma]


@pytest.mark.parametrize("name", SAMPLES)
def test_a_sample_is_tidy_and_says_if_it_is_simulated(name):
    sample = SAMPLES[name]
    cohort = sample.build()
    assert (cohort.name, cohort.sources) == (name, (name,))
    assert cohort.simulated == ("simulated" in name) == ("simulated" in sample.title)
    assert set(cohort.table.dtypes.astype(str)) <= {"float64", "str", "category"}
    assert set(sample.companions) <= set(SAMPLES)
    assert with_remedies(cohort).hash == cohort.hash
    assert {finding.code for finding in check(cohort)} <= {"few_events", "study_confounding"}


@pytest.mark.parametrize("generate", GENERATORS)
def test_a_seed_fixes_a_cohort(generate):
    assert generate(1).cohort.hash == generate(1).cohort.hash != generate(2).cohort.hash


def test_the_viral_study_has_the_shape_of_the_paper():
    cohort = viral.viral().cohort
    assert (cohort.n, cohort.events, len(set(cohort.studies)), len(cohort.markers)) == (705, 23, 21, 29)
    assert set(cohort.studies[cohort.controls]) == set(cohort.studies)
    assert ((cohort.table["severity"] == "fatal") == (cohort.y == 1)).all()


def test_the_stated_batch_shifts_hide_the_stated_signature():
    simulation = viral.viral()
    cohort, truth = simulation.cohort, simulation.truth
    raw = cohort.matrix()[cohort.counted]
    clean = raw - np.array([truth.batch_shifts[study] for study in cohort.studies[cohort.counted]])
    links = [np.abs(np.corrcoef(truth.illness[cohort.counted], x.T)[0, 1:]) for x in (raw, clean)]
    assert {cohort.markers[j] for j in np.argsort(-links[1])[:6]} == set(truth.signature)
    assert links[0].max() < links[1].max()
    signs = np.array(
        [np.sign(truth.effects[gene]) if gene in truth.signature else 0 for gene in cohort.markers]
    )
    assert 0.85 < auc(clean @ signs, cohort.y[cohort.counted] == 1) < 0.96


def test_the_trauma_signature_is_its_strongest_markers():
    simulation = trauma.trauma(patients=3000)
    areas = {
        name: auroc(Scores.from_column(simulation.cohort, name)).auc for name in simulation.cohort.markers
    }
    ranked = sorted(areas, key=lambda name: -abs(areas[name] - 0.5))
    assert set(ranked[:3]) == set(simulation.truth.signature)
    assert all(abs(areas[name] - 0.5) < 0.05 for name in areas.keys() - simulation.truth.effects.keys())


def test_the_rapid_assay_reads_lower_with_more_rna():
    table = viral.assay().cohort.table
    assert table["DEFA4"].corr(table.filter(like="DEFA4_rapid_").mean(axis=1)) < -0.85


def test_ad_data_gives_the_known_areas():
    cohort = SAMPLES["ad_data"].build()
    areas = [auroc(Scores.from_column(cohort, name)).auc for name in ("tau", "p_tau", "Ab_42")]
    assert (cohort.n, cohort.events, len(cohort.markers)) == (333, 91, 124)
    assert areas == pytest.approx([0.784, 0.716, 0.761], abs=5e-4)
