"""Who was analysed, what was done to their data and, when asked for, their rows."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from markerscope.core.cohort.draft import counted
from markerscope.core.errors import listed
from markerscope.core.evaluation.cutoffs import band_names
from markerscope.core.explore.baseline import baseline_columns, baseline_table
from markerscope.core.report import privacy
from markerscope.core.report.document import Block, Flow, Table, Text
from markerscope.core.report.evidence import Evidence
from markerscope.core.scores import BASIS_WORDS

_ROW_CHANGES = ("rows_kept", "per_patient_first", "per_patient_last", "per_patient_wide")
_ROW_STEPS = ("filter", "rows", "score", "follow-up", "times")


def participants(evidence: Evidence) -> Iterator[Block]:
    cohort = evidence.cohort
    if cohort.credit:
        yield Text(f"Credit for the data. {cohort.credit}")
    yield Flow("Patient flow", tuple(_stages(evidence)))
    markers = evidence.signature.markers if evidence.signature else (evidence.scores.name,)
    wanted = dict.fromkeys([*baseline_columns(cohort), *(name for name in markers if name in cohort.table)])
    baseline = baseline_table(cohort, [name for name in wanted if not privacy.is_identifying(cohort, name)])
    note = "One sample a patient, with values as read. Percentages are of those with a value."
    if "Test" in baseline:
        tests = listed(dict.fromkeys(filter(None, baseline.pop("Test"))))
        note += f" p is not corrected for the number of rows. Tests: {tests}." * bool(tests)
        note += " The signature's markers were chosen for differing, so their p is too small." * bool(
            evidence.run
        )
    yield Table("Baseline characteristics", baseline, note)


def _stages(evidence: Evidence) -> Iterator[tuple[str, str]]:
    cohort, scores, shown = evidence.cohort, evidence.scores, evidence.patients
    earlier = [text for code, text in privacy.import_lines(cohort, patients=shown) if code in _ROW_CHANGES]
    earlier += [
        text
        for step, text in privacy.step_lines(cohort, patients=shown)
        if step.kind in _ROW_STEPS and (step.kind != "times" or cohort.roles.time)
    ]
    if earlier:
        yield f"As read from {privacy.source_text(cohort)}", ""
    studies = "" if cohort.studies is None else f", from {len(set(cohort.studies)):,} studies or sites"
    yield f"{counted(len(cohort.table), 'sample')} in {cohort.name}{studies}", " ".join(earlier)
    known = ~np.isnan(cohort.y)
    training = cohort.counted & ~scores.used & (evidence.scoring.training if evidence.scoring else False)
    left = {
        "Healthy controls": cohort.controls,
        "Outcome not known": ~known & ~cohort.controls,
        "Further samples of a patient": known & ~cohort.counted,
        "In the signature's training data": training,
        "No score": cohort.counted & ~scores.used & ~training,
    }
    without, with_event = cohort.outcome_names
    yield (
        f"{counted(scores.n, 'patient')} analysed: {scores.events:,} with {with_event}, and "
        f"{scores.n - scores.events:,} with {without}",
        " ".join(f"{why}: {rows.sum():,}." for why, rows in left.items() if rows.any()) or "None left out.",
    )


def data_checks(evidence: Evidence) -> Iterator[Block]:
    cohort, shown = evidence.cohort, evidence.patients
    yield Text(
        "The checks look for columns that give the outcome away, repeated patients and rows, few events, "
        "studies or batches that predict the outcome, and missing values that do. They can't tell when a "
        "marker was measured." + " They found nothing." * (not evidence.findings)
    )
    if evidence.findings:
        rows = [
            (one.severity.title(), privacy.finding_text(one, patients=shown)) for one in evidence.findings
        ]
        yield Table("Findings of the data checks", pd.DataFrame(rows, columns=["Level", "Finding"]))
    rows = [("Import", text) for _, text in privacy.import_lines(cohort, patients=shown)]
    rows += [("Shaping", text) for _, text in privacy.step_lines(cohort, patients=shown)]
    if rows:
        note = "" if shown else "Ids and quoted cells are left out."
        yield Table("Changes made to the data", pd.DataFrame(rows, columns=["Stage", "Change"]), note)


def patient_rows(evidence: Evidence) -> Table:
    cohort, scores, used = evidence.cohort, evidence.scores, evidence.scores.used
    columns = {
        "Patient": cohort.ids,
        **({} if cohort.studies is None else {"Study": cohort.studies}),
        "Outcome": cohort.labels(str(cohort.roles.outcome)).to_numpy(),
        "Risk" if scores.is_risk else "Score": scores.values,
        "Band": band_names(scores.values, evidence.bands.cutoffs, scores.direction),
    }
    note = f"{scores.name}: {BASIS_WORDS[scores.basis]}."
    if scores.repeats is not None and len(scores.repeats) > 1:
        note += " The values are from the repeat of cross-validation whose AUROC is nearest the mean."
    return Table("Each patient", pd.DataFrame({name: values[used] for name, values in columns.items()}), note)
