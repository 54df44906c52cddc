"""Recognises gene expression, puts it on a log scale, and names it by current symbols."""

import re
from collections import Counter

import numpy as np
import pandas as pd

from markerscope.core.cohort import vocabulary as v
from markerscope.core.cohort.cohort import LOGGED
from markerscope.core.cohort.draft import Draft, counted
from markerscope.core.cohort.log_scale import log_if_linear, log_values
from markerscope.core.cohort.options import ReadOptions
from markerscope.core.cohort.probes import combine, genes_of_probes
from markerscope.core.errors import UserError, listed
from markerscope.core.genes.dates import undated
from markerscope.core.genes.symbols import resolve

_PANEL = 20
"""With fewer genes than this, a table's columns may as well be proteins in their own units."""
_ASSAY = 100
"""From this many genes, IL6 and CRP are genes like the rest."""
_GENE_SHAPED = r"[^\W_][\w.|/-]*|\d\d?[ .]+\w{3}|[\d-]+ 00:00:00"


def tidy_expression(
    draft: Draft, options: ReadOptions, *, heading: str = "", platform: pd.Series | None = None
) -> None:
    """`heading` is that of a matrix's first column, and `platform` gives its probes' genes."""
    table = draft.table
    numeric = (table.dtypes == "float64").to_numpy()
    inside = table.columns.isin(draft.measured) & numeric if draft.measured is not None else numeric
    names = table.columns[inside].tolist()
    mapped = genes_of_probes(names, platform) if options.gene_names != "as-is" else None
    symbols = {} if mapped else _symbols(draft, names, heading, options)
    assay = draft.measured is not None and bool(mapped or len(names) >= _ASSAY or symbols or not heading)
    if not assay:
        draft.measured, inside = None, table.columns.isin(list(symbols)) & numeric
        names = table.columns[inside].tolist()
    if options.scale == "log2" and not names:
        raise UserError(f"{draft.name} has no expression values to log. Use a recipe's log step instead.")
    if not names and table.columns.is_unique:
        return
    values = table.loc[:, inside].to_numpy(dtype=np.float64)
    if options.scale == "log2":
        values = log_values(draft, values)
    elif options.scale is None and (assay or len(names) >= _PANEL):
        values = log_if_linear(draft, values, options.study)
    targets = mapped or [[name] for name in names]
    if symbols and options.gene_names != "as-is":
        targets = [[name] for name in _renamed(draft, names, symbols)]
    elif mapped:
        lost, several = sum(not genes for genes in mapped), sum(len(genes) > 1 for genes in mapped)
        message = f"Mapped {len(names) - lost:,} probes to genes, {several:,} of them to more than one."
        draft.note("probes_mapped", f"{message} Left out {counted(lost, 'probe')} with no gene.")
    elif assay and not symbols and heading == "ID_REF":
        draft.note(
            "probes_kept", "The markers keep their probes' names. Add the platform's table to get genes."
        )
    block = combine(draft, values, targets, options.probes)
    rest = table.loc[:, ~inside]
    if twice := [*rest.columns[rest.columns.duplicated()], *rest.columns.intersection(block.columns)]:
        raise UserError(f"{draft.name} has {listed(twice)} twice. Rename or remove one.")
    draft.table = pd.concat([rest, block], axis=1)
    draft.genes = block.columns.tolist()
    draft.measured = draft.genes if assay else None
    draft.log = [line.but(columns=draft.genes) if line.code == LOGGED else line for line in draft.log]


def _symbols(draft: Draft, names: list[str], heading: str, options: ReadOptions) -> dict[str, str]:
    """The names that are genes, with their symbols; none unless most of the names are."""
    index = pd.Index(names, dtype="str")
    shaped = index[index.str.fullmatch(_GENE_SHAPED)].unique().tolist()
    if len(shaped) < max(1 if heading else 3, len(set(names)) / 2):
        return {}
    found = resolve(shaped)
    symbols = {name: symbol for name, symbol in zip(shaped, found.symbols, strict=True) if symbol}
    digits = [name for name in shaped if name.isdecimal()]
    entrez = v.means(heading, "entrez|gene") or (
        heading != "ID_REF"
        and sum(name in symbols for name in digits) >= max(0.95 * len(digits), _PANEL)
        and max(map(int, digits)) > 2 * len(digits)
    )
    sure = {
        name
        for name, symbol in symbols.items()
        if name.upper() == symbol.upper() or name.startswith("ENSG") or (entrez and name.isdecimal())
    }
    doubtful = [
        name for name in symbols if name not in sure or (draft.measured is None and len(sure) < _ASSAY)
    ]
    other = set(v.Names(doubtful).like(v.CLINICAL, v.IL6))
    aliases = v.Names(name for name in symbols if name not in sure or not name.isupper())
    if draft.measured is None or len(sure) < _ASSAY:
        other |= set(
            aliases.like(
                v.AGE, v.SEX, v.BOOKKEEPING, v.TIME, v.LATER, v.HIGHER_IS_WORSE, v.LOWER_IS_WORSE, *v.OUTCOMES
            )
        )
        other |= {
            name
            for name in symbols
            if name not in sure and re.fullmatch(r"[A-Za-z]{1,4}|[A-Z]?[a-z]+|[A-Z]+-\w{1,3}", name)
        }
    else:
        other -= {name for name in other if v.means(name, v.IL6)}
    other |= {name for name in digits if not entrez and not (undated(name) and len(digits) < 40 < len(sure))}
    other |= {options.outcome or "", *options.against} if draft.measured is None else set()
    genes = {name: symbol for name, symbol in symbols.items() if name not in other}
    if len(sure - other) < max(1 if heading else 3, len(genes) / 2) or len(genes) < 0.4 * (
        len(set(names)) - len(other)
    ):
        return {}
    if unclear := [
        f"{name} ({' or '.join(genes)})"
        for name, genes in found.ambiguous.items()
        if name not in other and not v.means(name, v.CLINICAL)
    ]:
        draft.note("ambiguous_genes", f"Kept names that could be several genes: {listed(unclear)}.")
    if draft.measured is None and len(genes) >= _ASSAY:  # so that unknown genes are logged with the rest
        unknown = [
            name
            for name in shaped
            if name not in symbols and re.fullmatch(r"[A-Z][A-Z0-9.-]*\d[\w.-]*", name)
        ]
        clinical = set(
            v.Names(unknown).like(v.CLINICAL, v.LATER, v.HIGHER_IS_WORSE, v.LOWER_IS_WORSE, *v.OUTCOMES)
        )
        genes |= {name: name for name in unknown if name not in clinical}
    return genes


def _renamed(draft: Draft, names: list[str], symbols: dict[str, str]) -> list[str]:
    """Ids of one gene are combined later. An alias never merges into a gene that is there by its own name."""
    present = set(draft.table.columns.tolist())
    draft.renamed = {
        name: symbol
        for name, symbol in symbols.items()
        if symbol != name and (symbol not in present or name.isdecimal() or name.startswith("ENSG"))
    }
    if draft.renamed:
        examples = listed((f"{old} to {new}" for old, new in draft.renamed.items()), 8)
        message = f"Gave {counted(len(draft.renamed), 'gene')} the current symbol: {examples}."
        draft.note("genes_renamed", message, draft.renamed.values())
    seen: Counter[str] = Counter()
    final = []
    for name in names:
        seen[name] += 1
        # Excel makes both MARC1 and MARCH1 into 1-Mar, and they are not probes of one gene.
        apart = seen[name] > 1 and name not in symbols and undated(name.upper())
        final.append(f"{name} ({seen[name]})" if apart else draft.renamed.get(name, name))
    return final
