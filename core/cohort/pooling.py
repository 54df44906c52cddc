"""Stacks several studies into one cohort."""

from collections import Counter

import pandas as pd

from markerscope.core.cohort import vocabulary as v
from markerscope.core.cohort.cohort import LOGGED
from markerscope.core.cohort.draft import Draft, as_text, counted, numeric_columns, text_columns
from markerscope.core.cohort.log_scale import PARTLY_LOGGED
from markerscope.core.cohort.options import ReadOptions
from markerscope.core.cohort.outcome import is_bad
from markerscope.core.errors import UserError, listed


def pool(drafts: list[Draft], options: ReadOptions) -> Draft:
    """One table, with a study column. Markers that only a few of the files have would stand for the study."""
    names = [draft.name for draft in drafts]
    for place, draft in enumerate(drafts):
        if names.count(draft.name) > 1:
            draft.name += f" ({place + 1})"
    pooled = Draft(f"{drafts[0].name} and {len(drafts) - 1} more", pd.DataFrame())
    _match_names(drafts)
    for draft in drafts:
        pooled.absorb(draft)
    have = Counter(name for draft in drafts for name in numeric_columns(draft.table).tolist())
    for draft in drafts:
        if not any(have[name] > 1 for name in draft.measured or numeric_columns(draft.table).tolist()):
            raise UserError(
                f"{draft.name} shares neither sample ids nor markers with "
                f"{listed(other.name for other in drafts if other is not draft)}, so they can't be joined or "
                "pooled. Open it by itself."
            )
    study = _study_column(drafts, options)
    words = {name for draft in drafts for name in text_columns(draft.table).tolist()}
    for draft in drafts:
        for name in words.intersection(draft.table.columns.tolist()):
            draft.table[name] = as_text(draft.table[name])
    table = pd.concat([draft.table for draft in drafts], ignore_index=True)
    pooled.table = table.astype(dict.fromkeys(words, "str")) if (table.dtypes == "object").any() else table
    if all(draft.measured is not None for draft in drafts):
        pooled.measured = list(dict.fromkeys(name for draft in drafts for name in draft.measured or ()))
    pooled.note(
        "pooled", f"Stacked {listed(draft.name for draft in drafts)}; {study} tells them apart.", [study]
    )
    if study == "outcome":
        pooled.name = " and ".join(draft.name for draft in drafts)
    if rare := [name for name, files in have.items() if files < max(2, len(drafts) / 2)]:
        pooled.barred += rare
        message = f"Not used as markers, being in too few of the files: {listed(rare)}."
        pooled.note("rare_columns", message, rare)
    if not all(any(line.code == LOGGED for line in draft.log) for draft in drafts):
        pooled.log = [line.but(code=PARTLY_LOGGED) if line.code == LOGGED else line for line in pooled.log]
    return pooled


def _match_names(drafts: list[Draft]) -> None:
    """One name for a column that the files spell differently, and for their one id or death column."""
    spellings: dict[str, str] = {}
    others = [draft.table.columns.difference(draft.genes, sort=False).tolist() for draft in drafts]
    changes = [
        {
            name: spellings.setdefault("".join(name.casefold().replace("_", " ").split()), name)
            for name in columns
        }
        for columns in others
    ]
    searched = [v.Names(columns) for columns in others]
    for pattern in (v.PATIENT, v.SAMPLE, v.STUDY, v.AGE, v.SEX, r"^(died|death|dead|deceased|mortality)$"):
        found = [names.like(pattern) for names in searched]
        if all(len(columns) == 1 for columns in found):
            for change, (name,) in zip(changes, found, strict=True):
                change[name] = found[0][0]
    for draft, change in zip(drafts, changes, strict=True):
        taken = Counter(change.values())
        if renamed := {old: new for old, new in change.items() if old != new and taken[new] == 1}:
            draft.table = draft.table.rename(columns=renamed)
            pairs = listed(f"{old} to {new}" for old, new in renamed.items())
            draft.note(
                "renamed", f"Renamed {counted(len(renamed), 'column')} to match the other files: {pairs}."
            )


def _study_column(drafts: list[Draft], options: ReadOptions) -> str:
    """The files' own study column where they have one, filled with the file's name where they don't."""
    own = (
        name
        for draft in drafts
        for name in v.Names(text_columns(draft.table)).like(v.STUDY)
        if not v.means(name, "(id|no|nr|num|number)$") or draft.table[name].nunique() == 1
    )
    # Survivors in one file and non-survivors in another are two outcomes, not two studies.
    sides = {is_bad("", draft.name) if not draft.name.isdigit() else None for draft in drafts}
    by_outcome = len(drafts) == 2 and sides == {True, False} and "outcome" not in drafts[0].table
    study = options.study or ("outcome" if by_outcome else next(own, "study"))
    for draft in drafts:
        named = pd.Series(draft.name, index=draft.table.index, dtype="str", name=study)
        if study in draft.table:
            draft.table[study] = as_text(draft.table[study]).fillna(named)
        else:
            draft.table = pd.concat([named, draft.table], axis=1)
    return study
