"""Libraries of gene sets: the bundled Gene Ontology, or any GMT file."""

import gzip
import hashlib
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.resources import files

import numpy as np
import pandas as pd

from markerscope.core.arrays import Ints
from markerscope.core.cohort.readers.files import Source, members, opened
from markerscope.core.errors import UserError
from markerscope.core.genes.symbols import resolve

LARGEST_FILE = 100 * 2**20
"""Bytes, unpacked."""

_LAYOUT = "Each line should hold a set's name, a description and then its genes, separated by tabs."


@dataclass(frozen=True, eq=False, repr=False)
class GeneSets:
    name: str
    terms: np.ndarray
    descriptions: np.ndarray
    genes: pd.Index
    """Every distinct name in the library, as it is written there."""
    term_of: Ints
    gene_of: Ints
    """With `term_of`, one entry for each membership: positions in `terms` and in `genes`."""
    key: str
    """Identifies the content."""
    credit: str = ""

    def __repr__(self) -> str:
        return f"<GeneSets {self.name!r}: {len(self.terms):,} sets of {len(self.genes):,} genes>"

    def locate(self, names: Sequence[str]) -> Ints:
        """Each name's position in `genes`, or -1. A gene is found by its current symbol or another name."""
        symbols = resolve(names).symbols
        found = self.genes.get_indexer([symbol or name for name, symbol in zip(names, symbols, strict=True)])
        found = np.where(found < 0, self.genes.get_indexer(list(names)), found)
        for index in np.flatnonzero(found < 0).tolist():
            found[index] = self._otherwise.get(symbols[index] or names[index].upper(), -1)
        return found

    @cached_property
    def _otherwise(self) -> dict[str, int]:
        """Positions by current symbol, for libraries that use ids, old symbols or another case."""
        names = self.genes.tolist()
        # Reactome writes the genes of pathogens in lower case: its tat and nef are no human genes.
        foreign = np.array([name[0].islower() for name in names])
        own = np.flatnonzero(~foreign | (foreign.mean() > 0.5))[::-1]
        symbols = resolve(names).symbols
        return {symbols[position] or names[position].upper(): position for position in own}


def read_gmt(source: Source) -> GeneSets:
    """The sets of a GMT file, plain, gzipped or zipped."""
    with opened(source) as file:
        zipped = file.head(4) == b"PK\x03\x04"
        size = (
            sum(part.file_size for part in zipfile.ZipFile(file.stream).infolist()) if zipped else file.size
        )
        if size > LARGEST_FILE:
            raise UserError(
                f"{file.name} is larger than {LARGEST_FILE >> 20} MB unpacked. Use fewer gene sets."
            )
        file.stream.seek(0)
        if not zipped:
            with file.text() as text:
                return _parse(text.read(), file.name)
        inside = [member for member in members(file) if member.name.lower().endswith(".gmt")]
    if len(inside) != 1:
        raise UserError(f"{file.name} holds {len(inside)} .gmt files, where one is needed. {_LAYOUT}")
    return read_gmt(inside[0])


@cache
def gene_ontology() -> GeneSets:
    """The bundled biological process terms, each with the genes of its narrower terms too."""
    packed = files("markerscope.core.genes").joinpath("go_biological_process.gmt.gz").read_bytes()
    release, text = gzip.decompress(packed).decode().split("\n", 1)
    credit = f"Gene Ontology Consortium, release {release.strip('# ')} (CC BY 4.0)."
    return _parse(text, "GO biological process", credit)


def _parse(text: str, name: str, credit: str = "") -> GeneSets:
    terms, descriptions, sizes, members = [], [], [], []
    for number, line in enumerate(text.split("\n"), 1):
        row = line.rstrip().split("\t")
        if len(row) > 2 and not line.startswith("#"):
            term, description = (" ".join(cell.strip('"').split()) for cell in row[:2])
            if not term:
                raise UserError(f"Line {number} of {name} has genes but no name. {_LAYOUT}")
            terms.append(term)
            descriptions.append(description)
            sizes.append(len(row) - 2)
            members += row[2:]
    codes, written = pd.factorize(np.array(members, dtype=object))
    # Enrichr's files put a weight after each gene, as in TP53,1.0.
    tidy = pd.Series(written, dtype="str").str.strip().str.strip('"').str.replace(r",[\d.]+$", "", regex=True)
    merged, genes = pd.factorize(tidy.where(tidy != ""))
    if genes.empty:
        raise UserError(f"{name} is not a GMT file: it holds no gene sets. {_LAYOUT}")
    words = [
        word
        for word, term in zip(descriptions[:50], terms, strict=False)
        if word != term and not word.isdigit()
    ]
    if 2 * sum(map(bool, resolve(words).symbols)) > min(len(terms), 50):
        raise UserError(f"{name} has genes where the descriptions belong, such as {words[0]}. {_LAYOUT}")
    gene_of = merged[codes]
    pairs = np.sort((np.repeat(np.arange(len(terms)), sizes) * len(genes) + gene_of)[gene_of >= 0])
    term_of, gene_of = np.divmod(pairs[np.diff(pairs, prepend=-1) > 0], len(genes))
    key = hashlib.sha256(f"{name}\n{text}".encode()).hexdigest()
    labels = np.array(terms, dtype=object), np.array(descriptions, dtype=object)
    return GeneSets(name, *labels, genes, term_of, gene_of, key, credit)
