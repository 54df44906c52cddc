"""Puts samples in rows: turns a matrix round, or spreads a list of test results into columns."""

import numpy as np
import pandas as pd

from markerscope.core.cohort import vocabulary as v
from markerscope.core.cohort.dates import sample_dates
from markerscope.core.cohort.draft import Draft, as_text, counted, numeric_columns, text_columns
from markerscope.core.cohort.joining import keys
from markerscope.core.cohort.options import ReadOptions
from markerscope.core.errors import UserError, listed
from markerscope.core.genes.symbols import resolve

_ANNOTATION = r"^(chr|chromosome|start|end|strand|(gene |effective )?length|width)$|detection|\bp ?val(ue)?$"
_RESULT = r"^(value|result|concentration|conc|measurement|level|expression|npx|c[qt]( mean)?)$"


def lead_with_names(draft: Draft) -> None:
    """A matrix may name its markers in its last column."""
    table = draft.table
    first, last = table.columns[[0, -1]]
    if v.means(last, v.FEATURE) and table[first].dtype == "float64" and not v.means(first, v.FEATURE):
        draft.table = pd.concat([table[[last]], table.drop(columns=last)], axis=1)


def is_matrix(draft: Draft, others: list[Draft], options: ReadOptions) -> bool:
    """Whether a table has its markers down the side and its samples along the top."""
    if draft.kind != "table":
        return draft.kind == "matrix"
    table = draft.table
    numbers, side = numeric_columns(table.iloc[:, 1:]), table.columns[0]
    if options.samples_in == "rows" or not len(numbers) or len(numbers) < table.shape[1] / 2 - 1:
        return False
    top = set(keys(pd.Series(numbers[:2000])))
    for other in others:
        columns = (
            [] if other.kind == "platform" else [other.table.columns[0], *text_columns(other.table)[:50]]
        )
        shared = (len(top & set(keys(other.table[name][:20_000]))) for name in columns)
        if any(count >= max(min(2, len(top)), min(len(top), len(other.table)) / 2) for count in shared):
            # A table of genes shares its column names with a matrix, too.
            return v.means(side, v.FEATURE) or not _are_genes(pd.Series(numbers))
    if options.samples_in == "columns":
        return (
            len(numbers) >= table.shape[1] - 4 and (not others or len(table) > len(numbers))
        ) or not others
    if v.Names(table.columns[1:50]).like(*v.OUTCOMES, v.AGE, v.PATIENT, _RESULT) or options.outcome in table:
        return False
    return v.means(side, v.FEATURE) or (
        table[side].dtype == "str"
        and not v.means(side, v.PATIENT)
        and _are_genes(table[side])
        and not _are_genes(pd.Series(numbers))
    )


def _are_genes(names: pd.Series) -> bool:
    """Names such as C1 and P53 are genes' aliases as well as samples' ids, so those don't count."""
    some = names.dropna()[:: max(len(names) // 200, 1)].astype("str")
    telling = some[~some.str.fullmatch(r"[A-Za-z]{0,3}[-_ ]?\d+")]
    if len(telling) < max(3, len(some) / 4):
        return False
    probes = telling.str.fullmatch(r"\w+_at|ILMN_\d+|A_\d+_P\d+")
    return bool(np.mean(probes | pd.notna(resolve(telling).symbols)) > 0.5)


def turn(draft: Draft) -> tuple[str, pd.Series | None]:
    """Turn a matrix round; its markers' names may repeat. Returns their heading, and its own annotation."""
    table = draft.table
    side = table.columns[0]
    gene = v.gene_column(table.columns[1:20])
    notes = {side, gene, *v.Names(table.columns[1:20]).like(_ANNOTATION, v.FEATURE)}
    notes |= {name for name in table.columns[20:] if "etection" in name}
    samples = numeric_columns(table).difference(list(notes - {None}), sort=False)
    names = as_text(table[side])
    kept = (names.notna() & ~names.str.startswith("__")).to_numpy()  # HTSeq's totals start with __
    if samples.empty or not kept.any():
        raise UserError(f"{draft.name} has no columns of numbers to read as samples.")
    values = table[samples].to_numpy(dtype=np.float64)
    turned = pd.DataFrame(
        (values if kept.all() else values[kept]).T, columns=names[kept].tolist(), copy=False
    )
    draft.table = pd.concat([pd.DataFrame({"sample": samples.astype("str")}), turned], axis=1)
    draft.kind, draft.measured = "samples", turned.columns.tolist()
    message = (
        f"Read {counted(len(samples), 'column')} as samples and {counted(kept.sum(), 'row')} as markers."
    )
    if left := table.columns.difference([*samples, side], sort=False).tolist():
        message += f" Took {listed(left)} as annotation."
    if not kept.all():
        message += f" Left out {counted((~kept).sum(), 'row')} of totals or with no name."
    draft.note("transposed", message)
    if "sample" in draft.measured:
        raise UserError(f"{draft.name} has a marker named 'sample'. Rename it.")
    return side, as_text(table[gene]).set_axis(names).rename(gene) if gene else None


def spread_results(draft: Draft) -> None:
    """A laboratory's export, with a row for each result, gets a column for each test."""
    table = draft.table
    if table.shape[1] > 50:
        return
    names = v.Names(table.columns)
    tests = [name for name in names.like(v.FEATURE, "^target$") if table[name].dtype == "str"]
    results = [name for name in names.like(_RESULT) if table[name].dtype == "float64"]
    who = names.like(v.PATIENT, v.SAMPLE)
    if not (tests and len(results) == 1 and who and table[tests[0]].duplicated().any()):
        return
    test, result = tests[0], results[0]
    table = table.dropna(subset=test)
    for unit in names.like(r"^units?$"):
        if (mixed := table.groupby(test)[unit].nunique() > 1).any():
            raise UserError(f"{listed(mixed.index[mixed])} has more than one {unit}. Convert them to one.")
    by = [*who, *names.like(v.TIME, v.STUDY)]
    if not names.like(v.TIME) and table.duplicated([*by, test]).any():
        by += sample_dates(table)[:1]
    row = table.groupby(by, dropna=False, sort=False).ngroup()
    twice = pd.concat([row, table[test]], axis=1).duplicated()
    if twice.any() and v.means(result, v.CYCLES):
        draft.note("replicates", f"Took the mean {result} of each sample's replicate wells.")
    elif twice.any():
        first = table[twice].iloc[0]
        raise UserError(f"{first[who[0]]} has two results for {first[test]}, and no time to tell them apart.")
    rest = table.drop(columns=[test, result]).groupby(row)
    fixed = rest.first().loc[:, (rest.nunique() <= 1).all()]
    wide = table[result].groupby([row, table[test]]).mean().unstack()[table[test].unique()]
    draft.table = pd.concat([fixed.drop(columns=wide.columns, errors="ignore"), wide], axis=1).reset_index(
        drop=True
    )
    draft.table.columns.name, draft.kind = None, "samples"
    draft.note(
        "spread", f"Made {len(table):,} results into {counted(wide.shape[1], 'column')}, one for each {test}."
    )
