"""From a result to its report."""

from collections.abc import Sequence
from datetime import date

from markerscope.core.cohort.draft import counted
from markerscope.core.discovery.result import Discovery
from markerscope.core.errors import UserError
from markerscope.core.evaluation.cutoffs import Rule
from markerscope.core.progress import Progress, silent
from markerscope.core.report.document import Report, Section
from markerscope.core.report.evidence import Evidence, Subject, bears_on
from markerscope.core.report.sections import (
    methods,
    model,
    performance,
    robustness,
    summary,
    tripod,
)
from markerscope.core.report.sections import patients as cohort_sections
from markerscope.core.signature import Cutoffs
from markerscope.core.workspace.saved import Analysis

_SECTIONS = {
    "Summary": summary.summary,
    "Patients": cohort_sections.participants,
    "The signature": model.model,
    "Discrimination": performance.discrimination,
    "Calibration and net benefit": performance.risks,
    "Cut-offs": performance.cutoffs,
    "Stability and chance": robustness.stability,
    "External validation": robustness.validation,
    "Data checks": cohort_sections.data_checks,
    "Methods": methods.methods,
}


def build_report(
    subject: Subject,
    *analyses: Analysis,
    cutoffs: Cutoffs | None = None,
    rule: Rule | None = None,
    prevalence: float | None = None,
    runs_tried: int | None = None,
    patients: bool = False,
    title: str | None = None,
    seed: int | None = None,
    progress: Progress = silent,
) -> Report:
    """The report of a `Discovery`, of a signature's `Scoring`, or of any `Scores`. Call its `save`.

    `analyses` are further results of the same cohort or signature: stability, resplits, a permutation test,
    panel sizes and validation. The cut-offs are `cutoffs`, else those of `rule`, else a locked signature's,
    else the default targets'. Give `runs_tried` if this discovery was one of several. Patients' rows and ids
    are left out unless `patients`. `seed` is by default the discovery's.
    """
    _refuse_strangers(analyses, subject)
    if seed is None:
        seed = subject.recipe.seed if isinstance(subject, Discovery) else 0
    evidence = Evidence(subject, analyses, cutoffs, rule, prevalence, runs_tried, patients, seed)
    sections = []
    for place, (heading, write) in enumerate(_SECTIONS.items()):
        progress(place / len(_SECTIONS), heading.lower())
        if blocks := tuple(write(evidence)):
            sections.append(Section(heading, blocks))
    numbers = {section.title: number for number, section in enumerate(sections, 1)}
    sections.append(Section(tripod.TITLE, tuple(tripod.tripod(evidence, numbers))))
    if patients:
        sections.append(Section("Patient rows", (cohort_sections.patient_rows(evidence),)))
    cohort, scores = evidence.cohort, evidence.scores
    name = f"A {len(evidence.run.signature.terms)}-marker signature" if evidence.run else scores.name
    return Report(
        title=title or f"{name} for {cohort.outcome_names[1]}",
        subtitle=f"{cohort.name} · {counted(scores.n, 'patient')} · {date.today().isoformat()}",
        labels=("Simulated data",) * evidence.simulated + ("Contains patient rows",) * patients,
        sections=tuple(sections),
    )


def _refuse_strangers(analyses: Sequence[Analysis], subject: Subject) -> None:
    for analysis in analyses:
        if not bears_on(analysis, subject):
            raise UserError(
                f"The {type(analysis).__name__} given is of another cohort, recipe or signature than this "
                "report. Run it again on these, or leave it out."
            )
