import numpy as np
import pytest

from markerscope.core.discovery.discover import discover
from markerscope.core.errors import UserError
from markerscope.core.evaluation.bands import bands
from markerscope.core.evaluation.delong import auc
from markerscope.core.evaluation.patient import assess
from markerscope.core.evaluation.validating import validate
from markerscope.core.figures.validation import validation_forest, validation_roc
from markerscope.core.report.build import build_report
from markerscope.core.report.document import Table
from markerscope.core.scoring import MissingMarkers, OtherScale, apply_signature, score
from markerscope.core.scoring.describe import describe
from markerscope.core.signature import Cutoffs
from markerscope.data_samples.cohorts import open_cohort
from markerscope.data_samples.published import PUBLISHED
from markerscope.data_samples.samples import SAMPLES
from support.shared import shared
from support.signatures import changed, fitted, laboratory, rows_of, stacked


@pytest.fixture(scope="module")
def signature():
    return fitted(laboratory()).signature


def test_each_cohort_all_together_and_the_summary(signature):
    cohorts = [laboratory(60, seed=seed, name=f"c{seed}") for seed in (1, 2, 3)]
    result = validate(signature, *cohorts).to_dict()
    risks, events = [score(signature, c).values for c in cohorts], [c.y == 1 for c in cohorts]
    areas = list(map(auc, risks, events))
    assert [part["auc"] for part in result["cohorts"]] == pytest.approx(areas)
    assert result["together"]["auc"] == pytest.approx(auc(np.concatenate(risks), np.concatenate(events)))
    assert min(areas) < result["pooled"]["auc"] < max(areas)
    first = result["cohorts"][0]
    assert first["rule_out_sensitivity"] == (risks[0][events[0]] >= signature.cutoffs.rule_out).mean()
    assert first["rule_in_specificity"] == (risks[0][~events[0]] < signature.cutoffs.rule_in).mean()
    assert [(one["cohort"], one["name"]) for one in result["comparisons"]] == [
        (c.name, "SOFA") for c in cohorts
    ]


def test_a_marker_with_an_empty_column_is_refused_and_not_filled(signature):
    empty = changed(laboratory(60, seed=1), sodium=np.nan)
    for judge in lambda: validate(signature, empty), apply_signature(signature, empty).for_judging:
        with pytest.raises(MissingMarkers, match="no value of sodium"):
            judge()


def test_a_study_that_lacks_a_marker_is_named_and_left_out(signature):
    whole = changed(laboratory(60, seed=1), site="north")
    both = stacked(whole, changed(laboratory(50, seed=2), site="south", sodium=np.nan))
    both = both.but(roles=both.roles.but(study="site"))
    result = validate(signature, both)
    assert result.to_dict()["pooled"]["auc"] == validate(signature, whole).to_dict()["pooled"]["auc"]
    assert [part.unscored for part in result.parts] == [0, 50]
    scores, notes = apply_signature(signature, both).for_judging()
    assert scores.n == 60
    assert "south has no value of sodium, so its patients are left out." in set(notes) & set(result.notes)


def test_the_answer_names_an_event_that_is_not_the_trained_one(signature):
    cohort = laboratory(60, seed=1)
    assert "judged on" not in validate(signature, cohort).sentence
    other = cohort.but(glosses={cohort.outcome_names[1]: "ventilation"})
    assert "is judged on “ventilation”" in validate(signature, other).sentence


def test_a_report_validates_the_cut_offs_that_it_gives():
    run, new, cutoffs = fitted(laboratory()), laboratory(90, seed=1), Cutoffs(rule_out=0.43, rule_in=0.43)
    report = build_report(run, validate(run.signature, new), cutoffs=cutoffs)
    (shown,) = (one for one in report.blocks if isinstance(one, Table) and one.title == "Bands in validation")
    assert shown.frame.equals(bands(score(run.signature, new), cutoffs).table())


def test_one_cohort_is_its_own_summary(signature):
    result = validate(signature, laboratory(seed=1)).to_dict()
    assert (result["pooled"]["ci"], result["pooled"]["i2"]) == (result["cohorts"][0]["ci"], None)


def test_one_class_and_perfect_cohorts(signature):
    easy = laboratory(200, seed=2, name="easy")
    risks = score(signature, easy).values
    easy = changed(easy, y=np.where(risks > 0.5, "yes", "no"))
    validation = validate(signature, laboratory(seed=1), easy, laboratory(30, seed=3, share=0, name="well"))
    assert [part.auroc and part.auroc.auc for part in validation.parts][1:] == [1, None]
    assert validation.summary.logit.k == 2 and validation.summary.auc < 1
    assert "One outcome only" in validation.table()["Note"][2]
    assert validation.together.n == 430
    assert len(validation_roc(validation).data) == 3
    assert "well" in validation_forest(validation).layout.yaxis.ticktext


def test_training_patients_never_count_as_validation(signature):
    new = laboratory(50, seed=1)
    mixed = validate(signature, stacked(rows_of(laboratory(), range(199, 100, -1)), new))
    assert (mixed.parts[0].training, mixed.parts[0].scores.n) == (99, 50)
    assert mixed.headline == validate(signature, new).headline
    own = validate(signature, rows_of(laboratory(), range(20, 150)))
    assert own.to_dict()["pooled"] is None and own.to_dict()["cohorts"][0]["basis"] == "apparent"
    assert "can't validate" in own.sentence and own.tone == "caution"
    assert validation_roc(own) is None and not own.judgements


def test_patients_in_two_validation_cohorts_count_once(signature):
    first = laboratory(100, seed=1, name="first")
    second = stacked(rows_of(first, range(20, 70)), laboratory(40, seed=2)).but(name="second")
    validation = validate(signature, first, second, first)
    assert [part.scores.n for part in validation.parts] == [100, 40, 0]


def test_studies_are_split_and_healthy_controls_stay_out():
    cohort = SAMPLES["simulated-viral-retrospective"].build()
    validation = validate(PUBLISHED["viral-six"], cohort)
    assert len(validation.parts) == 6
    assert validation.together.n == cohort.n == len(cohort.table) - cohort.controls.sum()
    assert len(validate(PUBLISHED["viral-six"], cohort, by_study=False).parts) == 1


def test_refuses_a_cohort_without_outcomes(signature):
    cohort = laboratory(seed=1)
    with pytest.raises(UserError, match="known outcome"):
        validate(signature, cohort.but(roles=cohort.roles.but(outcome=None)))


def study(name):
    return open_cohort(str(shared(f"data/studies/{name}.csv")))


def test_five_real_studies_validate_on_albany(monkeypatch):
    six = study("pooled_six_studies")
    signature = discover(rows_of(six, np.flatnonzero(six.studies != "GSE157103"))).signature
    validation = validate(signature, study("GSE157103"))
    assert validation.parts[0].scores.n == 100
    assert validation.headline[0] == pytest.approx(0.83, abs=0.04)
    (judgement,) = validation.judgements
    sofa = next(one for one in judgement.comparisons if one.comparator.name == "sofa")
    assert (sofa.score.n, sofa.of_comparator.auc) == (56, pytest.approx(0.91, abs=0.005))
    assert "unlike the other 44" in judgement.cautions["sofa"]
    assert (
        "sofa" in validation.sentence
        and "on the 56 with both, who are unlike the rest" in validation.sentence
    )
    monkeypatch.setenv("MARKERSCOPE_DATA", str(shared("data/public")))
    assert validate(signature, open_cohort("albany")).headline[0] == pytest.approx(
        validation.headline[0], abs=0.005
    )
    assert [part.name for part in validate(signature, six).parts if part.external] == ["GSE157103"]


def test_the_viral_six_on_six_real_studies():
    validation = validate(PUBLISHED["viral-six"], study("pooled_six_studies"))
    expected = {"GSE157103": 0.80, "GSE152641": 0.86, "GSE172114": 0.91, "GSE13015": 0.72, "GSE51808": 0.62}
    expected["E-MEXP-3567"] = 0.64
    assert {part.name: part.auroc.auc for part in validation.parts} == pytest.approx(expected, abs=0.005)


def test_a_signature_from_one_real_platform_stops_at_another():
    signature = fitted(study("GSE172114"), PUBLISHED["viral-six"].markers).signature
    with pytest.raises(OtherScale):
        validate(signature, study("GSE51808"))


def test_wuhan_validates_on_its_healthier_test_file(monkeypatch):
    monkeypatch.setenv("MARKERSCOPE_DATA", str(shared("data/public")))
    test = open_cohort("wuhan-test")
    signature = fitted(open_cohort("wuhan"), test.markers).signature
    (part,) = validate(signature, test).parts
    assert (part.scores.n, part.scores.events, part.training) == (110, 13, 0)
    assert part.auroc.auc > 0.94
    crp = next(name for name in test.markers if "C-reactive" in name)
    with pytest.raises(OtherScale, match="C-reactive"):
        validate(signature, changed(test, **{crp: test.table[crp] / 10}))


def test_the_trauma_three_are_apparent_on_the_cohort_that_chose_them():
    cohort = open_cohort(str(shared("data/public/FinalDatasetPS14.csv")))
    (part,) = validate(PUBLISHED["trauma-three"], cohort).parts
    assert not part.external and part.auroc.auc > 0.85


def test_another_outcome_than_the_trained_one_is_pointed_out():
    signature, cohort = fitted(laboratory()).signature, laboratory(seed=1)
    other = cohort.but(table=cohort.table.rename(columns={"y": "icu"}), roles=cohort.roles.but(outcome="icu"))
    assert "trained for “y: yes” and is judged on “icu: yes”" in " ".join(validate(signature, other).notes)
    assert not validate(signature, cohort).notes


def test_two_events_prove_little(signature):
    cohort = laboratory(22, seed=1, share=0)
    worst = np.argsort(np.argsort(-score(signature, cohort).values)) < 2
    validation = validate(signature, changed(cohort, y=np.where(worst, "yes", "no")))
    assert "AUROC 1.00 (0.58 to 1.00)" in validation.sentence and validation.tone == "caution"
    result = validation.to_dict()
    assert "only 2 with the event" in result["caution"] and result["caution"] in validation.sentence
    assert result["pooled"]["ci"] == result["together"]["ci"] == result["cohorts"][0]["ci"]


def test_a_hand_picked_training_figure_is_called_optimistic(signature):
    picked = signature.but(origin=signature.origin.but(hand_picked=True))
    validation = validate(picked, laboratory(seed=1))
    labels = " ".join(validation_forest(validation).layout.yaxis.ticktext)
    for text in (
        validation.sentence,
        labels,
        describe(picked),
        assess(picked, laboratory(seed=1)).sentence(0),
    ):
        assert "optimistic" in text and "held-out" not in text
