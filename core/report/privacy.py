"""Keeps patients' ids and cells out of a report, where the import log and the checks would quote them."""

from collections.abc import Iterator
from pathlib import PurePath

import pandas as pd

from markerscope.core.cohort.cohort import Change, Cohort
from markerscope.core.cohort.draft import counted
from markerscope.core.cohort.findings import DUPLICATE_ROWS, Finding
from markerscope.core.cohort.readers.numbers import NUMBER_CHANGES
from markerscope.core.cohort.shaping import step_messages
from markerscope.core.cohort.steps import Filter, KeepRows, Step
from markerscope.core.errors import listed

_QUOTE_NO_CELL = frozenset(
    """
    ambiguous_genes bookkeeping categories dates decimal_comma derived_outcome direction_inferred
    empty_columns genes_renamed giveaway ids_filled joined later_outcomes
    limit_columns log2 log2_of_one_file
    missing_codes mixed_units outcome outcome_spellings outcome_spread per_patient_first per_patient_last
    per_patient_wide probes_combined probes_kept probes_mapped rare_columns rcc renamed repeated_patients
    replicates row_numbers rows_kept shared_ids sheet sheet_columns short_rows spread transposed
    twin_columns unknown_outcome two_headers value_labels
    """.split()  # noqa: SIM905
)
"""Codes whose lines print as they are. A code that is not listed is taken to quote a cell."""
_IN_GENERAL = NUMBER_CHANGES | {
    "skipped_rows": "Skipped rows that are not part of the table",
    "unmatched": "Some rows are in only one of the joined files",
    "id_spellings": "Matched ids that differ only in their capitals",
    "two_headers": "Joined two rows of headings",
    "pooled": "Stacked several files",
    DUPLICATE_ROWS: "Some rows repeat another's measurements",
}
_MOST_FILES = 3
"""More files than this may be one for each sample, named after it."""


def is_identifying(cohort: Cohort, column: str) -> bool:
    """An id, or text that mostly differs from patient to patient, such as a name or a date."""
    if column in (cohort.roles.id, cohort.roles.patient):
        return True
    if column not in cohort.table or pd.api.types.is_numeric_dtype(cohort.table[column]):
        return False
    values = cohort.table[column]
    return bool(values.nunique() > max(2, len(set(cohort.patients[values.notna()])) / 2))


def names_patients(cohort: Cohort) -> bool:
    """Whether the cohort's plan, which an exported recipe carries, picks patients by their ids."""
    steps = cohort.plan.steps
    columns = [*cohort.plan.options.only, *(step.column for step in steps if isinstance(step, Filter))]
    return any(isinstance(step, KeepRows) for step in steps) or any(
        is_identifying(cohort, c) for c in columns
    )


def source_text(cohort: Cohort) -> str:
    """Without the folders, which may name a person."""
    if len(cohort.sources) > _MOST_FILES:
        return counted(len(cohort.sources), "file")
    return listed(PurePath(source).name for source in cohort.sources) or "a table"


def finding_text(finding: Finding, *, patients: bool) -> str:
    if patients or finding.code != DUPLICATE_ROWS:
        return finding.message
    state = "count separately, as asked" if finding.remedy == "undone" else "stay in one fold and count once"
    return f"{_IN_GENERAL[DUPLICATE_ROWS]}. They {state}."


def import_lines(cohort: Cohort, *, patients: bool) -> list[tuple[str, str]]:
    """The code and text of each change, other than the shaping steps."""
    steps = set(step_messages(cohort))
    lines = (
        (change.code, change.message if patients else _change_text(cohort, change))
        for change in cohort.log
        if change.message not in steps
    )
    return list(dict.fromkeys(lines))


def step_lines(cohort: Cohort, *, patients: bool) -> Iterator[tuple[Step, str]]:
    """Each shaping step, and what it did."""
    for step, message in zip(cohort.plan.steps, step_messages(cohort), strict=True):
        column = getattr(step, "column", None)
        hidden = column and not patients and is_identifying(cohort, column)
        yield step, f"{message.partition(':')[0]}, by {column}." if hidden else message


def _change_text(cohort: Cohort, change: Change) -> str:
    by_id = change.code == "rows_kept" and any(is_identifying(cohort, name) for name in change.columns)
    if change.code in _QUOTE_NO_CELL and not by_id:
        return change.message
    what = _IN_GENERAL.get(change.code) or change.code.replace("_", " ").capitalize()
    return f"{what} ({listed(change.columns)})." if change.columns else f"{what}."
