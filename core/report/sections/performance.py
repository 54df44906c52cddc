"""How well the score does: against its comparators, as a risk, and at its cut-offs."""

from collections.abc import Iterator

from markerscope.core.errors import listed
from markerscope.core.evaluation.optimism import outlook, rates_table
from markerscope.core.evaluation.verdict import Judgement
from markerscope.core.figures.bands import bands_figure
from markerscope.core.figures.calibration import calibration_figure
from markerscope.core.figures.decision import decision_figure
from markerscope.core.figures.judging import subgroups_figure
from markerscope.core.figures.precision import precision_figure
from markerscope.core.figures.roc import roc_figure
from markerscope.core.report.document import Block, Figure, Table, Text
from markerscope.core.report.evidence import Evidence

_MOST_PANELS = 4


def discrimination(evidence: Evidence) -> Iterator[Block]:
    judgement = evidence.judgement
    lacking = ["There is no usual score to compare it with."] * (not judgement.comparisons)
    yield Text(" ".join([judgement.sentence, *lacking]))
    yield _curves(judgement)
    yield from comparisons(judgement, "Each comparator, on the patients who have both")
    if added := evidence.added:
        yield Text(added.sentence)
        note = "NRI: net reclassification improvement. IDI: integrated discrimination improvement."
        yield Table(f"Added value over {added.comparison.comparator.name}", added.table(), note)
    for groups in evidence.subgroups:
        study = groups.column == evidence.cohort.roles.study
        within = f" Within studies it averages {groups.within:.2f}." * (study and len(groups.areas) > 1)
        yield Text(groups.sentence + within)
        if study:
            note = "A study needs patients of both outcomes to have an AUROC."
            yield Figure("Study by study", (subgroups_figure(groups),), note)
        yield Table(f"AUROC by {groups.column}", groups.table())


def comparisons(judgement: Judgement, title: str) -> Iterator[Block]:
    if judgement.comparisons:
        note = (
            "Brackets hold 95% intervals. The difference is the score's AUROC less the comparator's. p "
            "is not corrected for the number of comparators."
        )
        yield Table(title, judgement.table(), note)
    yield from (Text(caution, "caution") for caution in judgement.cautions.values())


def _curves(judgement: Judgement) -> Figure:
    panels = judgement.panels()
    if len(panels) == 1:
        figures = (roc_figure(panels[0]), precision_figure(panels[0]))
        return Figure("ROC and precision-recall curves", figures, "Precision depends on the prevalence.")
    return Figure(
        "ROC curves",
        tuple(
            roc_figure(curves, title=f"Against {listed((one.name for one in curves[1:]), 3)}")
            for curves in panels[:_MOST_PANELS]
        ),
        "Each panel has the patients with all of its scores."
        + " The weaker comparators are in the table only." * (len(panels) > _MOST_PANELS),
    )


def risks(evidence: Evidence) -> Iterator[Block]:
    result, scores = evidence.calibration, evidence.scores
    if result is None:
        return
    basis = (
        f"{scores.name} is not a risk, so risks were cross-fitted to it here. This checks that fit, and says "
        "nothing of another hospital."
        if scores.prevalence is None
        else f"The risks assume a prevalence of {scores.prevalence:.1%}."
    )
    yield Text(f"{result.sentence} {basis}")
    yield Figure(
        "Calibration and net benefit",
        (calibration_figure(result), decision_figure([result.scores], title="Decision curve")),
        "Bars are 95% intervals. Net benefit counts the events found, less the false alarms weighted by the "
        "risk at which one would treat.",
    )
    yield Table("Calibration", result.table(), "Brackets hold 95% intervals.")


def cutoffs(evidence: Evidence) -> Iterator[Block]:
    result, corrected = evidence.bands, evidence.corrected
    whose = "the cohort's" if evidence.prevalence is None else "as given, not the cohort's"
    yield Text(outlook(result, corrected)[0])
    yield Figure(
        "Scores and their bands",
        (bands_figure(result.scores, result.cutoffs),),
        "Patients with the event are above the line, and those without are below it.",
    )
    assumed = f"Brackets hold 95% intervals. The prevalence is {result.prevalence:.1%} ({whose})."
    yield Table(f"Bands at the {'tuned' if evidence.tuned else 'locked'} cut-offs", result.table(), assumed)
    yield Table(
        "Rates at the cut-offs",
        rates_table(locked=evidence.locked, tuned=evidence.tuned, corrected=corrected),
        f"{assumed} NPV and PPV are the negative and positive predictive values."
        + (
            " Cut-offs flatter the patients they were tuned on: the corrected rates are those to expect "
            "in new ones."
        )
        * bool(corrected),
    )
