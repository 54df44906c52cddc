"""Which gene sets hold more of a list's genes than chance would put there."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from markerscope.core.arrays import Floats
from markerscope.core.errors import UserError, listed
from markerscope.core.explore.group_tests import benjamini_hochberg
from markerscope.core.explore.markers import FALSE_DISCOVERY_RATE
from markerscope.core.genes.lists import split_genes
from markerscope.core.genes.sets import GeneSets, gene_ontology
from markerscope.core.genes.symbols import resolve

SMALL_BACKGROUND = 200
"""Against fewer genes than this, only an extreme result can survive the correction."""


@dataclass(frozen=True, eq=False, repr=False)
class Enrichment:
    terms: pd.DataFrame
    """The sets with any of the genes, best first: name, id, genes, overlap, size, fold, p and q."""
    sets: GeneSets
    genes: tuple[str, ...]
    """The genes that were tested."""
    background: int
    measured: bool
    """Whether the background was the measured genes, rather than all those of the library."""
    tested: int
    """The sets that the correction allows for: all with a gene in the background."""
    renamed: dict[str, str]
    left_out: dict[str, str]
    """Each name that was not tested, with the reason."""

    def __repr__(self) -> str:
        return f"<Enrichment: {self.summary}>"

    @property
    def significant(self) -> pd.DataFrame:
        return self.terms[self.terms["q"] < FALSE_DISCOVERY_RATE]

    @property
    def distinct(self) -> pd.DataFrame:
        """The terms, less those that rest on the very same genes as a better one."""
        return self.terms.drop_duplicates("genes")

    @property
    def summary(self) -> str:
        best, found = self.terms.iloc[0], len(self.significant)
        lead = f"{best['name']}, through {listed(best['genes'])} (p = {best['p']:.2g}, q = {best['q']:.2g})"
        if found:
            enriched = "is enriched:" if found == 1 else "are enriched, led by"
            return f"{found:,} of {self.tested:,} gene sets {enriched} {lead}."
        if self.measured and self.background < SMALL_BACKGROUND:
            return (
                f"No gene set is enriched, but this test can say very little: of the genes measured, only "
                f"{self.background} are in {self.sets.name} to compare against."
            )
        return f"No gene set is enriched once {self.tested:,} tests are allowed for; the nearest is {lead}."

    @property
    def notes(self) -> list[str]:
        """What was tested against what, and what became of the other names."""
        among = "measured genes that it covers" if self.measured else "genes that it covers"
        notes = [
            f"Genes tested in {self.sets.name}: {len(self.genes):,}, against the {self.background:,} {among}."
        ]
        if self.renamed:
            notes.append(f"Renamed: {listed((f'{old} to {new}' for old, new in self.renamed.items()), 12)}.")
        for reason in dict.fromkeys(self.left_out.values()):
            names = [name for name, why in self.left_out.items() if why == reason]
            notes.append(f"Left out, {reason}: {listed(names, 12)}.")
        return notes


def enrich(
    genes: str | Iterable[object], sets: GeneSets | None = None, *, background: Iterable[object] | None = None
) -> Enrichment:
    """The one-sided hypergeometric test of each set, with Benjamini and Hochberg's correction.

    `sets` is the bundled Gene Ontology unless given. `background` should be the genes that could have been on
    the list. Without it, any list from blood or from a themed panel looks enriched for its source's biology.
    Only genes that are in some set count, on the list and in the background.
    """
    sets = sets or gene_ontology()
    names = split_genes(genes) if isinstance(genes, str) else _distinct(genes)
    if not names:
        raise UserError("The gene list is empty. Give at least one symbol or id.")
    eligible = np.ones(len(sets.genes), dtype=bool)
    if background is not None:
        eligible = np.isin(np.arange(len(sets.genes)), sets.locate(_distinct(background)))
    chosen, renamed, left_out = _sort_names(names, sets, eligible)
    if not chosen:
        reasons = listed(f"{name} ({why})" for name, why in left_out.items())
        raise UserError(f"None of these genes can be tested: {reasons}. Check the names and the gene sets.")
    sizes = np.bincount(sets.term_of[eligible[sets.gene_of]], minlength=len(sets.terms))
    hits = np.isin(sets.gene_of, list(chosen))
    found, starts, overlap = np.unique(sets.term_of[hits], return_index=True, return_counts=True)
    labels = [chosen[position] for position in sets.gene_of[hits].tolist()]
    universe, p, q = int(eligible.sum()), np.ones(len(sizes)), np.ones(len(sizes))
    p[found] = over_representation(overlap, sizes[found], len(chosen), universe)
    q[sizes > 0] = benjamini_hochberg(p[sizes > 0])
    terms = pd.DataFrame(
        {
            "name": sets.terms[found],
            "id": sets.descriptions[found],
            "genes": [
                tuple(sorted(labels[at : at + count])) for at, count in zip(starts, overlap, strict=True)
            ],
            "overlap": overlap,
            "size": sizes[found],
            "fold": overlap / len(chosen) * universe / sizes[found],
            "p": p[found],
            "q": q[found],
        }
    ).sort_values(["p", "size", "name"], ignore_index=True)
    tested = int(np.count_nonzero(sizes))
    return Enrichment(
        terms, sets, (*chosen.values(),), universe, background is not None, tested, renamed, left_out
    )


def over_representation(overlap: ArrayLike, size: ArrayLike, drawn: ArrayLike, universe: ArrayLike) -> Floats:
    """The chance that `drawn` genes from `universe` include at least `overlap` of a set of `size`."""
    from scipy.stats import hypergeom

    return hypergeom.sf(np.asarray(overlap) - 1, universe, size, drawn)


def _distinct(names: Iterable[object]) -> list[str]:
    return list(dict.fromkeys(filter(None, (str(name).strip() for name in names))))


def _sort_names(
    names: list[str], sets: GeneSets, eligible: np.ndarray
) -> tuple[dict[int, str], dict[str, str], dict[str, str]]:
    """The symbols to test by their position in the library, the renamings, and why the rest are left out."""
    resolution = resolve(names)
    chosen: dict[int, str] = {}
    renamed, left_out = {}, {}
    for name, symbol, position in zip(names, resolution.symbols, sets.locate(names).tolist(), strict=True):
        if position >= 0 and eligible[position]:
            chosen.setdefault(position, symbol or name)
            if symbol and symbol.upper() != name.upper():
                renamed[name] = symbol
        elif position >= 0:
            left_out[name] = "not in the background"
        elif name in resolution.ambiguous:
            left_out[name] = f"could be {' or '.join(resolution.ambiguous[name])}"
        else:
            left_out[name] = f"in no set of {sets.name}" if symbol else "not a known gene"
    return chosen, renamed, left_out
