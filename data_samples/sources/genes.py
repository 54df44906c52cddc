"""Builds the tables in core/genes from Bioconductor's org.Hs.eg.db and GO.db, as Debian packages them.

    apt-get download r-bioc-org.hs.eg.db r-bioc-go.db
    python -m markerscope.data_samples.sources.genes r-bioc-org.hs.eg.db_*.deb r-bioc-go.db_*.deb

The same packages give the same tables. core/genes/CREDITS.md has their terms.
"""

import gzip
import sqlite3
import subprocess
import sys
import tempfile
from collections import defaultdict
from contextlib import closing
from pathlib import Path

from markerscope.core import genes

SMALLEST_SET, LARGEST_SET = 5, 2000


def approved(symbol: str, chromosome: str | None) -> str:
    """NCBI drops the MT- of mitochondrial genes, so that its COX2 hides the usual alias of PTGS2."""
    if chromosome != "MT":
        return symbol
    return "MT-" + symbol.replace("COX", "CO").replace("CYTB", "CYB").replace("TRN", "T")


def grouped(database: sqlite3.Connection, query: str) -> dict[object, set[str]]:
    groups = defaultdict(set)
    for key, value in database.execute(query):
        groups[key].add(value)
    return groups


def write(name: str, rows: list[list[str]]) -> None:
    text = "".join("\t".join(row) + "\n" for row in rows)
    (Path(genes.__file__).parent / name).write_bytes(gzip.compress(text.encode(), mtime=0))


def build(database: sqlite3.Connection) -> None:
    dates = dict(database.execute("SELECT name, value FROM metadata"))
    aliases = grouped(database, "SELECT _id, alias_symbol FROM alias")
    ensembl = grouped(database, "SELECT _id, ensembl_id FROM ensembl")
    found = database.execute(
        "SELECT _id, gene_id, symbol, gene_type, min(chromosome) FROM genes JOIN gene_info USING (_id) "
        "JOIN genetype USING (_id) LEFT JOIN chromosomes USING (_id) WHERE gene_type != 'biological-region' "
        "GROUP BY _id ORDER BY CAST(gene_id AS INTEGER)"
    )
    symbols, rows = (
        {},
        [[f"# NCBI Gene {dates['EGSOURCEDATE']}: symbol", "entrez", "kind", "ensembl", "aliases"]],
    )
    for key, entrez, name, kind, chromosome in found:
        symbols[key] = symbol = approved(name, chromosome)
        lists = ("|".join(sorted(names - {symbol})) for names in (ensembl[key], aliases[key]))
        rows.append([symbol, entrez, kind, *lists])
    write("genes.tsv.gz", rows)

    # go_bp_all already gives each gene to every ancestor of its terms.
    members = grouped(database, "SELECT go_id, _id FROM go_bp_all")
    rows = [[f"# {dates['GOSOURCEDATE']}"]]
    for identifier, term in database.execute("SELECT go_id, term FROM go.go_term ORDER BY go_id"):
        names = sorted({symbols[key] for key in members[identifier] if key in symbols})
        if SMALLEST_SET <= len(names) <= LARGEST_SET:
            rows.append([term, identifier, *names])
    write("go_biological_process.gmt.gz", rows)


def main(packages: list[str]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        for package in packages:
            subprocess.run(["dpkg-deb", "--extract", package, folder], check=True)
        with closing(sqlite3.connect(next(Path(folder).rglob("org.Hs.eg.sqlite")))) as database:
            database.execute("ATTACH ? AS go", [str(next(Path(folder).rglob("GO.sqlite")))])
            build(database)


if __name__ == "__main__":
    main(sys.argv[1:])
