"""From probes to genes: a probe of several genes counts for each, and a gene's probes are combined."""

import numpy as np
import pandas as pd

from markerscope.core.arrays import Floats
from markerscope.core.cohort.draft import Draft, counted
from markerscope.core.cohort.readers.marks import BLANK
from markerscope.core.genes.symbols import resolve

_BLOCK = 64


def genes_of_probes(probes: list[str], platform: pd.Series | None) -> list[list[str]] | None:
    """Each probe's current symbols, by the platform table or by names such as "A /// B". Else None."""
    if platform is not None:
        cells = platform[~platform.index.duplicated()].reindex(probes).fillna("").tolist()
    elif any("///" in probe for probe in probes):
        cells = probes
    else:
        return None
    listed = [_listed_genes(cell) for cell in cells]
    names = list({name for genes in listed for name in genes})
    current = {name: symbol or name for name, symbol in zip(names, resolve(names).symbols, strict=True)}
    return [list(dict.fromkeys(current[name] for name in genes)) for genes in listed] if names else None


def _listed_genes(cell: str) -> list[str]:
    entries = [entry.split("//") for entry in cell.replace(";", "///").replace(",", "///").split("///")]
    # Affymetrix writes "accession // symbol // description".
    genes = [entry[len(entry) > 1].strip() for entry in entries if len(entry) > 1 or " // " not in cell]
    return [gene for gene in genes if gene.casefold() not in BLANK]


def combine(draft: Draft, values: Floats, targets: list[list[str]], method: str) -> pd.DataFrame:
    """A column for each gene in `targets`, which lists the genes of each column of `values`.

    The fixed-effect mean weights each probe by the inverse of its variance over these samples, so a sample's
    value depends a little on the others in its file. The plain mean doesn't.
    """
    probe = np.repeat(np.arange(len(targets)), list(map(len, targets)))
    gene, names = pd.factorize(pd.Index([name for genes in targets for name in genes], dtype="str"))
    if len(names) == len(probe):
        whole = np.array_equal(probe, np.arange(len(targets)))
        return pd.DataFrame(values if whole else values[:, probe], columns=names, copy=False)
    order = np.argsort(gene, kind="stable")
    probe, starts = probe[order], np.flatnonzero(np.diff(gene[order], prepend=-1))
    weighted = method == "fixed-effect" and len(values) >= 3
    weights = _precisions(values)[probe] if weighted else np.ones(len(probe))
    combined = np.empty((len(values), len(names)))
    for start in range(0, len(values), _BLOCK):
        part = values[start : start + _BLOCK, probe]
        total = np.add.reduceat(weights * ~np.isnan(part), starts, axis=1)
        sums = np.add.reduceat(weights * np.nan_to_num(part), starts, axis=1)
        combined[start : start + _BLOCK] = sums / np.where(total > 0, total, np.nan)
    several = names[np.bincount(gene) > 1]
    how = "a fixed-effect (inverse-variance) mean" if weighted else "their mean"
    draft.note(
        "probes_combined", f"Combined the probes of {counted(len(several), 'gene')} by {how}.", several
    )
    return pd.DataFrame(combined, columns=names, copy=False)


def _precisions(values: Floats) -> Floats:
    """A probe that never varies says nothing, and gets next to no weight rather than all of it."""
    step = 100 * _BLOCK
    parts = [pd.DataFrame(values[:, start : start + step]).var() for start in range(0, values.shape[1], step)]
    variance = np.concatenate(parts)
    return 1 / np.where(variance > 1e-12, variance, 1e12)
