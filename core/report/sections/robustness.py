"""The further analyses that were run: stability, resplits, permutation, panel size and validation."""

from collections.abc import Iterator

from markerscope.core.cohort.cohort import Cohort
from markerscope.core.cohort.steps import KeepTimes
from markerscope.core.discovery.results.permutation import Permutation
from markerscope.core.discovery.results.resplit import Resplit
from markerscope.core.discovery.results.sizes import SizeCurve
from markerscope.core.discovery.results.stability import Stability
from markerscope.core.errors import listed
from markerscope.core.evaluation.bands import bands
from markerscope.core.figures.discovery import size_figure
from markerscope.core.figures.stability import dumbbell_figure, permutation_figure, selection_figure
from markerscope.core.figures.validation import validation_forest
from markerscope.core.report.document import Block, Figure, Table, Text
from markerscope.core.report.evidence import Evidence
from markerscope.core.report.sections.performance import comparisons

_MARKERS_LISTED = 15


def stability(evidence: Evidence) -> Iterator[Block]:
    for selection in evidence.of_kind(Stability):
        when = at_time(selection.cohort, evidence.cohort)
        yield Text(f"Stability selection{when}", "heading")
        yield Text(selection.sentence())
        if selection.shares.size:
            figure = selection_figure(selection, selection.recipe.threshold)
            note = "The subsamples overlap, so a marker that fits this cohort by luck can still look stable."
            yield Figure(f"Selection across subsamples{when}", (figure,), note)
            table = selection.table().round(3)
            note = f"Of {selection.recipe.subsamples:,} subsamples. {len(table):,} markers were ever chosen."
            yield Table(f"The markers most often chosen{when}", table.head(_MARKERS_LISTED), note)
    for splits in evidence.of_kind(Resplit):
        panel = listed(splits.markers) or "a panel chosen within each training set"
        title = f"Random splits of {panel}{at_time(splits.cohort, evidence.cohort)}"
        yield Text(title, "heading")
        yield Text(splits.sentence)
        if splits.markers:
            yield Figure("Real and shuffled outcomes across splits", (dumbbell_figure(splits),))
        note = "The splits share their patients, so their range is not a confidence interval."
        yield Table(title, splits.table().round(3), note)
    for chance in evidence.of_kind(Permutation):
        yield Text("Permutation test", "heading")
        yield Text(chance.sentence)
        yield Figure("The AUROC that chance gives", (permutation_figure(chance),))
    for curve in evidence.of_kind(SizeCurve):
        yield Text("Panel size", "heading")
        yield Text(curve.sentence)
        yield Figure("AUROC by panel size", (size_figure(curve),))
        yield Table("AUROC by panel size", curve.table().round(3), "Brackets hold 95% intervals.")


def at_time(part: Cohort, whole: Cohort) -> str:
    """Such as " at T1", for a cohort that is one time point of another."""
    extra = part.plan.steps[len(whole.plan.steps) :] if part.hash != whole.hash else ()
    return "".join(f" at {listed(step.times)}" for step in extra if isinstance(step, KeepTimes))


def validation(evidence: Evidence) -> Iterator[Block]:
    for result in evidence.validations:
        yield Text(" ".join(filter(None, [result.sentence, result.heterogeneity, *result.notes])))
        yield Figure("The locked signature in other cohorts", (validation_forest(result),))
        events = dict.fromkeys(scores.cohort.outcome_names[1] for scores in result.cohorts)
        note = f"Brackets hold 95% intervals. The event is {' or '.join(events)}."
        yield Table("Validation, study by study", result.table(), note)
        if result.other_event:
            trained = result.signature.origin.outcome
            yield Text(
                f"The signature was made for {trained}. If the event here means something else, its risks "
                "and cut-offs will not carry over, whatever its AUROC.",
                "caution",
            )
        if result.together and (locked := result.signature.cutoffs):
            banded = bands(result.together, locked)
            yield Text(banded.sentence)
            note = "All new patients together, at the signature's cut-offs."
            yield Table("Bands in validation", banded.table(), note)
        for judgement in result.judgements:
            name = judgement.scores.cohort.name
            yield Text(f"In {name}: {judgement.sentence}")
            yield from comparisons(judgement, f"Comparators in {name}")
