"""Current human gene symbols for old symbols, aliases, Entrez and Ensembl ids."""

import gzip
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from markerscope.core.genes.dates import undated

_VERSIONED = re.compile(r"(ENSG\d{11})\.\d+(?:_PAR_Y)?|(?:LOC)?(\d+)(?:\.0)?")
_JOINER = re.compile(r"(?<!\d)[- ]|[- ](?!\d)")
"""A hyphen or space that can go without running two numbers together."""
_DASHES = dict.fromkeys(map(ord, "._\u2010\u2011\u2013\u2212"), "-")
_BLANKS = {"", "NA", "NAN", "NONE", "NULL"}
"""Marks for a missing name. NaN is also an alias of SCN11A."""
_GREEK = {"\u0391": "ALPHA", "\u0392": "BETA", "\u0393": "GAMMA"}
_SPELT, _INITIAL = str.maketrans(_GREEK), str.maketrans({letter: name[0] for letter, name in _GREEK.items()})


@dataclass(frozen=True)
class Resolution:
    symbols: list[str | None]
    """The current symbol for each name, in order; None where it is unknown or ambiguous."""
    renamed: dict[str, str]
    """The names that resolved to something else."""
    ambiguous: dict[str, tuple[str, ...]]
    """The names that could be several genes, with those genes."""


def resolve(names: Iterable[object]) -> Resolution:
    """Look names up in the bundled copy of NCBI Gene, in any case. An approved symbol wins over an alias.

    Many clinical abbreviations (ALT, HR, PCT) are also the names of genes, so use this on gene lists only.
    Two names can resolve to one symbol.
    """
    found = Resolution([], {}, {})
    for name in map(str, names):
        genes = _candidates(name.strip().upper())
        found.symbols.append(genes[0] if len(genes) == 1 else None)
        if len(genes) > 1:
            found.ambiguous[name] = genes
        elif genes and genes[0] != name:
            found.renamed[name] = genes[0]
    return found


def _candidates(name: str) -> tuple[str, ...]:
    index = _index()
    if genes := index.get(name):
        return genes
    if (plain := _VERSIONED.fullmatch(name)) and (genes := index.get(plain[1] or plain[2])):
        return genes
    if dated := {gene for old in undated(name) for gene in index.get(old, ())}:
        return tuple(sorted(dated))
    if "|" in name:  # as in TP53|7157
        return next(filter(None, (_candidates(part.strip()) for part in name.split("|")[::-1])), ())
    dashed = name.translate(_DASHES)  # R writes HLA-DPB1 as HLA.DPB1
    spellings = dashed.translate(_SPELT), dashed.translate(_INITIAL)
    return next(filter(None, map(index.get, [*spellings, *(_JOINER.sub("", s) for s in spellings)])), ())


@cache
def _index() -> dict[str, tuple[str, ...]]:
    """The genes that each upper-case name or id can mean."""
    packed = files("markerscope.core.genes").joinpath("genes.tsv.gz").read_bytes()
    certain: dict[str, tuple[str, ...]] = {}
    likely: dict[str, tuple[str, ...]] = {}
    unlikely: dict[str, tuple[str, ...]] = {}
    for line in gzip.decompress(packed).decode().splitlines()[1:]:
        symbol, entrez, kind, ensembl, aliases = line.split("\t")
        gene = certain[symbol.upper()] = certain[entrez] = (symbol,)
        # A shared Ensembl id means the protein-coding gene, and a shared alias doesn't mean the pseudogene.
        for names, preferred in (ensembl, kind == "protein-coding"), (aliases.upper(), kind != "pseudo"):
            meanings = likely if preferred else unlikely
            for name in names.split("|"):
                if name not in _BLANKS and not name.isdigit() and symbol not in meanings.get(name, ()):
                    meanings[name] = meanings.get(name, ()) + gene
    # SEPT2 was the approved symbol of SEPTIN2, and only ever an alias of SEPTIN6.
    for number in range(1, 15):
        for old, new in ("SEPT", "SEPTIN"), ("MARCH", "MARCHF"):
            if f"{new}{number}" in certain:
                certain[f"{old}{number}"] = certain[f"{new}{number}"]
    return unlikely | likely | certain
