"""The verdict, and what must be read with it."""

from collections.abc import Iterator

import pandas as pd

from markerscope.core.discovery.results.permutation import Permutation
from markerscope.core.evaluation.optimism import outlook
from markerscope.core.evaluation.roc import Auroc, auroc
from markerscope.core.evaluation.validation import Validation
from markerscope.core.report.document import Block, Table, Text
from markerscope.core.report.evidence import Evidence
from markerscope.core.report.privacy import finding_text
from markerscope.core.scores import BASIS_WORDS


def summary(evidence: Evidence) -> Iterator[Block]:
    run, judgement = evidence.run, evidence.judgement
    yield Text(judgement.sentence, "verdict")
    if run:
        yield Text(f"{run.sentence} {run.gap}")
    yield from (Text(one.sentence) for one in evidence.analyses if isinstance(one, Permutation | Validation))
    yield Text(outlook(evidence.bands, evidence.corrected)[0])
    yield Table(
        "Main results",
        pd.DataFrame(
            _areas(evidence), columns=["Score", "Basis", "Patients", "Events", "AUROC (95% interval)"]
        ),
        "The AUROC is the chance that a patient with the event scores worse than one without: 0.5 is a coin "
        f"toss. The event is {evidence.cohort.outcome_names[1]}.",
    )
    yield from (Text(caution, "caution") for caution in _cautions(evidence))


def _areas(evidence: Evidence) -> Iterator[tuple[str, str, int, int, str]]:
    def row(name: str, basis: str, area: Auroc) -> tuple[str, str, int, int, str]:
        return name, basis, area.n, area.events, str(area)

    scores, judgement = evidence.scores, evidence.judgement
    hand_picked = evidence.run and evidence.run.hand_picked
    basis = "cross-validated (optimistic)" if hand_picked else BASIS_WORDS[scores.basis]
    yield row(scores.name, basis, judgement.overall)
    if evidence.run:
        yield row(scores.name, BASIS_WORDS["apparent"], auroc(evidence.run.apparent))
    for first in judgement.comparisons[:1]:
        if first.score.n < scores.n:
            yield row(scores.name, f"{basis}, those with {first.comparator.name}", first.of_score)
        yield row(first.comparator.name, "strongest comparator", first.of_comparator)


def _cautions(evidence: Evidence) -> Iterator[str]:
    judgement, tried = evidence.judgement, evidence.runs_tried or 0
    if evidence.simulated:
        yield "This report rests on simulated data. It says nothing about real patients."
    yield from judgement.notes
    for first in judgement.comparisons[:1]:
        if caution := judgement.cautions.get(first.comparator.name):
            yield caution
    for finding in evidence.findings:
        if finding.severity == "problem":
            yield finding_text(finding, patients=evidence.patients)
    if evidence.run and tried > 1:
        yield (
            f"This is one of {tried:,} runs that were tried on this cohort. If it was picked for its result, "
            "even its held-out AUROC is optimistic."
        )
    if evidence.run and not any(one.headline for one in evidence.of_kind(Validation)):
        yield "This report has no test of the signature in another cohort."
