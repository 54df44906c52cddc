"""From files or a table to a cohort."""

from typing import Any

import pandas as pd

from markerscope.core.cohort.assembly import assemble
from markerscope.core.cohort.checks import with_remedies
from markerscope.core.cohort.cohort import Change, Cohort
from markerscope.core.cohort.draft import Draft, as_text, counted
from markerscope.core.cohort.identity import identify
from markerscope.core.cohort.options import ReadOptions
from markerscope.core.cohort.plan import Plan
from markerscope.core.cohort.proposal import propose_outcome, propose_roles
from markerscope.core.cohort.readers.files import Source, Upload, source_name
from markerscope.core.cohort.readers.formats import read_files
from markerscope.core.cohort.readers.frames import read_frame
from markerscope.core.cohort.repeats import per_patient, within_window
from markerscope.core.cohort.vocabulary import Names, find_column
from markerscope.core.errors import Question, UserError, listed
from markerscope.core.progress import Progress, portion, silent

__all__ = ["Upload", "from_table", "load"]


def load(
    *sources: Source,
    options: ReadOptions | None = None,
    progress: Progress = silent,
    ask_outcome: bool = True,
    **option_keywords: Any,
) -> Cohort:
    """Open files as one cohort: a table, a matrix with its sample sheet, or several studies.

    `option_keywords` are fields of `ReadOptions`. Anything ambiguous raises a `Question`; without
    `ask_outcome`, an unclear outcome is left unset instead. Roles are proposed from the columns' names, so
    check `cohort.roles` and `cohort.log`: an outcome under an unusual name may be taken for a marker.
    """
    if not sources:
        raise UserError("Name at least one file to open.")
    options = ReadOptions.checked(option_keywords).over(options or ReadOptions())
    drafts = read_files(sources, options, portion(progress, 0, 0.8))
    progress(0.8, "Naming the columns")
    cohort = _cohort(assemble(drafts, options), options, ask_outcome)
    progress(0.9, "Checking the data")
    return with_remedies(cohort.but(sources=tuple(map(source_name, sources))))


def from_table(
    frame: pd.DataFrame, *, name: str = "table", options: ReadOptions | None = None, **option_keywords: Any
) -> Cohort:
    """A cohort from a DataFrame, treated as a file would be. The frame is left as it is."""
    options = ReadOptions.checked(option_keywords).over(options or ReadOptions())
    return with_remedies(_cohort(assemble([read_frame(frame, name, options)], options), options, True))


def _cohort(draft: Draft, given: ReadOptions, ask_outcome: bool) -> Cohort:
    _keep_only(draft, given.only)
    typed = {
        key: [draft.renamed.get(name, name) for name in getattr(given, key)] for key in ("markers", "exclude")
    }
    options = given.but(**typed)
    early = in_column_names(options, draft.table, draft.name, strict=given.per_patient != "wide")
    assayed = set(draft.measured or draft.genes)
    names = Names(name for name in draft.table.columns.tolist() if name not in assayed)
    roles = identify(draft, names, early)
    cohort = Cohort(draft.name, draft.table, roles, tuple(draft.log), plan=Plan(options=given))
    try:
        cohort = propose_outcome(cohort, names, early)
    except Question as question:
        if ask_outcome or given.outcome:
            raise
        cohort = cohort.but(log=(*cohort.log, Change(code="no_outcome", message=f"No outcome: {question}")))
    before = set(cohort.table.columns.tolist())
    cohort = per_patient(within_window(cohort, given.window), given.per_patient)
    if given.per_patient == "wide":
        options = in_column_names(options, cohort.table, draft.name)
        return propose_roles(cohort, Names(cohort.table.columns), None, options)
    after = cohort.table.columns.tolist()
    barred = [*draft.barred, *(name for name in after if name not in before)]
    names = Names(name for name in after if name not in assayed)
    return propose_roles(cohort, names, draft.measured, early, barred=barred)


def in_column_names(
    options: ReadOptions, table: pd.DataFrame, where: str, *, strict: bool = True
) -> ReadOptions:
    """The options with each column spelt as the table spells it. Unless `strict`, lists stay as typed."""

    def find(name: str) -> str:
        return find_column(table, name, where)

    single = {key: getattr(options, key) for key in ("outcome", "study", "patient", "id", "time")}
    changes: dict[str, Any] = {key: find(name) for key, name in single.items() if name}
    if strict:
        changes |= {key: tuple(map(find, getattr(options, key))) for key in ("against", "markers", "exclude")}
        changes["direction"] = {find(name): way for name, way in options.direction.items()}
    return options.but(**changes)


def _keep_only(draft: Draft, only: dict[str, str]) -> None:
    for name, value in only.items():
        column = find_column(draft.table, name, draft.name)
        labels = as_text(draft.table[column])
        kept = labels.str.casefold() == value.casefold()
        if not kept.any():
            raise UserError(
                f"No row has {column} = {value}. Its values are {listed(labels.dropna().unique())}."
            )
        if not kept.all():
            draft.table = draft.table[kept].reset_index(drop=True)
            message = f"Kept the {counted(kept.sum(), 'row')} of {len(kept):,} where {column} is {value}."
            draft.note("rows_kept", message, [column])
