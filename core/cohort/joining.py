"""Joins two files about the same samples by their ids."""

from dataclasses import dataclass, replace

import pandas as pd

from markerscope.core.cohort import vocabulary as v
from markerscope.core.cohort.draft import Draft, as_text, counted, numeric_columns, text_columns
from markerscope.core.errors import UserError, listed


@dataclass(frozen=True)
class Link:
    """The columns by which two tables match, and how many ids they share."""

    shared: int
    left: str
    right: str


def keys(ids: pd.Series) -> pd.Series:
    """Ids without what differs between programs: case, punctuation, file endings, R's X and leading zeros."""
    plain = as_text(ids).str.lower().str.strip()
    for pattern, replacement in (
        (r"(\.(rcc|cel|bam|txt|gz))+$", ""),
        (r"^(gsm\d+)[_.-].*", r"\1"),
        (r"^x(\d)", r"\1"),
        (r"^0*(\d+)(\.0)?$", r"\1"),
        (r"[-._ /]+", "_"),
    ):
        plain = plain.str.replace(pattern, replacement, regex=True)
    return plain if plain.nunique() == ids.nunique() else as_text(ids).str.lower()


def find_link(left: Draft, right: Draft) -> Link:
    """The pair of columns with most ids in common."""
    ids = [
        {name: set(keys(draft.table[name]).dropna()) for name in _id_columns(draft)}
        for draft in (left, right)
    ]
    links = [Link(len(ours & theirs), a, b) for a, ours in ids[0].items() for b, theirs in ids[1].items()]
    return max(links, key=lambda link: link.shared, default=Link(0, "", ""))


def _id_columns(draft: Draft) -> list[str]:
    table = draft.table
    named = v.Names(table.columns[:200]).like(v.SAMPLE, v.PATIENT, r"\bid$")
    varied = [name for name in text_columns(table)[:50] if table[name].nunique() > 0.9 * len(table)]
    return list(dict.fromkeys(named + varied))


def join(left: Draft, right: Draft, link: Link) -> Draft:
    """Each row of `left`, with its row of `right`. Those of either that have no partner are listed."""
    sheet = right.table.drop_duplicates() if right.table[link.right].duplicated().any() else right.table
    sheet = sheet.dropna(subset=link.right)
    ours, theirs = keys(left.table[link.left]), keys(sheet[link.right])
    if (twice := sheet[link.right][theirs.duplicated() & theirs.isin(ours)]).size:
        raise UserError(
            f"{right.name} has several different rows for {listed(as_text(twice).unique())} in {link.right}, "
            f"so it can't be joined to {left.name}. Keep one row for each."
        )
    added = (
        sheet[~theirs.duplicated()].set_axis(theirs.drop_duplicates()).reindex(ours).reset_index(drop=True)
    )
    found = ours.isin(theirs).to_numpy()
    table, joined = left.table, replace(left, log=list(left.log))
    joined.absorb(right)
    if right.kind == "series":
        joined.name = right.name
    joined.note(
        "joined", f"Joined {counted(found.sum(), 'row')} of {left.name} to {right.name} by {link.right}."
    )
    for lost, message in (
        (table[link.left][~found], f"of {left.name} not in {right.name}, kept without its columns"),
        (sheet[link.right][~theirs.isin(ours)], f"of {right.name} not in {left.name}, left out"),
    ):
        if len(lost):
            joined.note("unmatched", f"{counted(len(lost), 'row')} {message}: {listed(as_text(lost), 30)}.")
    if link.left == link.right or v.means(link.right, f"{v.SAMPLE}|{v.PATIENT}"):
        added[link.right] = as_text(added[link.right]).fillna(as_text(table[link.left]))
        table = table.drop(columns=link.left)
    for name in added.columns.intersection(table.columns):
        if added[name][found].equals(table[name][found]):
            added = added.drop(columns=name)
        else:
            added = added.rename(columns={name: f"{name} ({right.name})"})
            joined.note("renamed", f"Both files have {name}: one is now {name} ({right.name}).", [name])
    joined.table = pd.concat([added, table], axis=1)
    if left.measured is not None and right.measured is None and len(numeric_columns(added)):
        joined.note("sheet_columns", f"Took the markers from {left.name} only, and none from {right.name}.")
    if left.measured is not None and right.measured is not None:
        joined.measured = list(dict.fromkeys(left.measured + right.measured))
    return joined
