"""Makes one table of several files: matrices get their sample sheets, and studies are stacked."""

from difflib import SequenceMatcher

import pandas as pd

from markerscope.core.cohort import vocabulary as v
from markerscope.core.cohort.draft import Draft, as_text, numeric_columns
from markerscope.core.cohort.expression import tidy_expression
from markerscope.core.cohort.joining import find_link, join, keys
from markerscope.core.cohort.limits import keep_limits, settle_limits
from markerscope.core.cohort.log_scale import log_like_the_others
from markerscope.core.cohort.options import ReadOptions
from markerscope.core.cohort.orientation import is_matrix, lead_with_names, spread_results, turn
from markerscope.core.cohort.pooling import pool
from markerscope.core.errors import UserError, listed


def assemble(drafts: list[Draft], options: ReadOptions) -> Draft:
    platforms = [draft for draft in drafts if _is_platform(draft, drafts)]
    drafts = [draft for draft in drafts if draft not in platforms]
    if not drafts:
        raise UserError(f"{platforms[0].name} only maps probes to genes. Open it together with its matrix.")
    for draft in drafts:
        _drop_empty_rows(draft)
        if draft.kind == "table":
            spread_results(draft)
            lead_with_names(draft)
    matrices = [draft for draft in drafts if is_matrix(draft, [d for d in drafts if d is not draft], options)]
    for draft in drafts:
        heading, own = turn(draft) if draft in matrices else ("", None)
        sides = settle_limits(draft)
        draft.measured = draft.measured or _probe_columns(draft, platforms)
        if draft.measured is not None or not matrices:
            platform = _platform_for(draft, platforms)
            tidy_expression(draft, options, heading=heading, platform=own if platform is None else platform)
        keep_limits(draft, sides)
    if options.scale is None:
        log_like_the_others(drafts)
    assays = [draft for draft in drafts if draft in matrices or draft.measured is not None]
    parts = _joined(assays, [draft for draft in drafts if draft not in assays], options)
    for part in parts:
        if part.kind == "series":
            raise UserError(
                f"{part.name} has an empty data table: GEO keeps its values in a supplementary file "
                f"({listed(part.supplements) or 'see its page on GEO'}). Open one together with this file."
            )
    return parts[0] if len(parts) == 1 else pool(parts, options)


def _drop_empty_rows(draft: Draft) -> None:
    table = draft.table
    empty = table.iloc[:, :5].isna().all(axis=1)
    if empty.any():
        empty[empty] = table[empty].isna().all(axis=1)
    if empty.all():
        raise UserError(f"{draft.name} has no values.")
    if empty.any():
        draft.table = table[~empty].reset_index(drop=True)
        draft.note("skipped_rows", f"Rows skipped for having no values: {empty.sum():,}.")


def _is_platform(draft: Draft, drafts: list[Draft]) -> bool:
    """A table that gives the gene of each probe that another file measures."""
    table = draft.table
    if draft.kind != "table" or len(drafts) == 1 or not v.gene_column(table.columns[1:50]):
        return draft.kind == "platform"
    probes = set(as_text(table.iloc[:, 0]).dropna())
    return any(
        len(probes.intersection(names)) >= min(len(probes), len(names)) / 2
        for other in drafts
        if len(numeric_columns(other.table)) > len(numeric_columns(table))
        and not v.gene_column(other.table.columns[1:50])
        for names in (as_text(other.table.iloc[:, 0]).tolist(), other.table.columns.tolist())
    )


def _mapping(platform: Draft) -> pd.Series:
    table = platform.table
    return as_text(table[v.gene_column(table.columns[1:50])]).set_axis(as_text(table.iloc[:, 0]))


def _probe_columns(draft: Draft, platforms: list[Draft]) -> list[str] | None:
    """The columns that a platform table knows, where samples are in rows already."""
    numbers = numeric_columns(draft.table)
    known = [
        name for platform in platforms for name in numbers.intersection(_mapping(platform).index).tolist()
    ]
    return known if len(known) > len(numbers) / 2 else None


def _platform_for(draft: Draft, platforms: list[Draft]) -> pd.Series | None:
    mappings = {int(each.index.isin(draft.measured or []).sum()): each for each in map(_mapping, platforms)}
    return mappings[max(mappings)] if any(mappings) else None


def _joined(assays: list[Draft], tables: list[Draft], options: ReadOptions) -> list[Draft]:
    """Each assay with its sample sheet, then any other table with the part whose samples it describes."""
    parts: list[Draft] = []
    sheets: list[Draft | None] = []
    for assay in assays:
        sheet = _sheet_for(assay, tables)
        twins = [i for i, used in enumerate(sheets) if used is sheet and find_link(assay, parts[i]).shared]
        if twins and _differ(assay, parts[twins[0]]):
            parts[twins[0]] = join(parts[twins[0]], assay, options)
        elif twins and sheet:
            raise UserError(f"{assay.name} and {parts[twins[0]].name} measure the same samples. Open one.")
        else:
            parts.append(join(assay, sheet, options) if sheet else assay)
            sheets.append(sheet)
    for table in tables:
        if table not in sheets:
            _attach(table, parts, options)
    return parts


def _sheet_for(assay: Draft, tables: list[Draft]) -> Draft | None:
    def fit(table: Draft) -> tuple[int, float]:
        return find_link(assay, table).shared, SequenceMatcher(None, assay.name, table.name).ratio()

    sheets = [table for table in tables if _differ(assay, table)]
    best = max(sheets, key=fit, default=None)
    if best and not fit(best)[0]:
        raise UserError(
            f"None of the samples of {assay.name} ({listed(assay.table.iloc[:, 0], 4)}) is named in "
            f"{listed(table.name for table in sheets)}. The sample sheet needs a column with those ids."
        )
    return best


def _attach(table: Draft, parts: list[Draft], options: ReadOptions) -> None:
    for place, part in enumerate(parts):
        if _differ(part, table) and (link := find_link(part, table)).shared:
            # The rows that are kept are those with the measurements.
            sides = [(part, link.left), (table, link.right)]
            sides.sort(
                key=lambda side: (
                    keys(side[0].table[side[1]]).dropna().is_unique,
                    -len(numeric_columns(side[0].table)),
                )
            )
            left, right = (draft for draft, _ in sides)
            parts[place] = join(left, right, options)
            return
    parts.append(table)


def _differ(one: Draft, other: Draft) -> bool:
    """Whether two tables hold different things, rather than the same things about different patients."""
    ours, theirs = (
        set(map(str.casefold, d.measured or numeric_columns(d.table).tolist())) for d in (one, other)
    )
    return len(ours & theirs) <= 0.3 * min(len(ours), len(theirs))
