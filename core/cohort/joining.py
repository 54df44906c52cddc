"""Joins two files about the same samples by their ids."""

from dataclasses import dataclass, replace

import pandas as pd

from markerscope.core.cohort import vocabulary as v
from markerscope.core.cohort.dates import are_dates
from markerscope.core.cohort.draft import Draft, as_text, counted, numeric_columns, text_columns
from markerscope.core.cohort.options import ReadOptions
from markerscope.core.errors import Question, UserError, listed


@dataclass(frozen=True)
class Link:
    """The columns by which two tables match, and how many ids they share."""

    shared: int
    left: str
    right: str

    def __str__(self) -> str:
        return self.left if self.left == self.right else f"{self.left}={self.right}"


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
    return next(iter(_links(left, right)), Link(0, "", ""))


def _links(left: Draft, right: Draft) -> list[Link]:
    ids = [
        {name: set(keys(draft.table[name]).dropna()) for name in _id_columns(draft)}
        for draft in (left, right)
    ]
    links = [Link(len(ours & theirs), a, b) for a, ours in ids[0].items() for b, theirs in ids[1].items()]
    return sorted(links, key=lambda link: -link.shared)


def _settled_link(left: Draft, right: Draft, options: ReadOptions) -> Link:
    """Running numbers match whatever they count. So unless both are patients', rivals get a question."""
    links = _links(left, right)
    likely = [link for link in links if link.shared >= links[0].shared / 2]
    named = [link for link in links if link.shared and str(link) in options.join_by]
    people = [
        link for link in links if link.shared and all(v.means(n, v.PATIENT) for n in (link.left, link.right))
    ]
    best, *others = named[:1] or people or likely
    if rivals := [link for link in others if not _pairs_alike(left, right, best, link)]:
        raise Question(
            f"{left.name} and {right.name} have more than one id in common, and those pair the rows "
            "differently. Which is the same in both?",
            option="join_by",
            choices=[str(link) for link in (best, *rivals)],
        )
    return best


def _pairs_alike(left: Draft, right: Draft, one: Link, other: Link) -> bool:
    """Whether the rows that one link pairs mostly agree in the other. Either may be the finer."""
    ours, theirs = (
        pd.DataFrame({i: keys(draft.table[getattr(link, side)]) for i, link in enumerate((one, other))})
        for draft, side in ((left, "left"), (right, "right"))
    )
    both = len(ours.dropna().drop_duplicates().merge(theirs.drop_duplicates()))
    return both >= 0.9 * min(one.shared, other.shared)


def _id_columns(draft: Draft) -> list[str]:
    table = draft.table
    named = v.Names(table.columns[:200]).like(v.SAMPLE, v.PATIENT, r"\bid$")
    varied = [name for name in text_columns(table)[:50] if table[name].nunique() > 0.9 * len(table)]
    return list(dict.fromkeys(named + [name for name in varied if not are_dates(table[name])]))


def join(left: Draft, right: Draft, options: ReadOptions) -> Draft:
    """Each row of `left`, with its row of `right`. Those of either that have no partner are listed."""
    link = _settled_link(left, right, options)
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
    joined.note("joined", f"Joined {counted(found.sum(), 'row')} of {left.name} to {right.name} by {link}.")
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
