"""`markerscope enrich`: which gene sets a list of genes is over-represented in."""

import sys
from pathlib import Path

import click

from markerscope.dashboard.cli.output import json_option, print_json, print_table, progress_bar


@click.command()
@click.argument("genes", nargs=-1, required=True, metavar="GENE...")
@click.option(
    "--sets",
    "library",
    default="go",
    metavar="FILE",
    help="A GMT file (plain, gzipped or zipped), or reactome to download that once.  [default: go, the "
    "bundled biological processes]",
)
@click.option(
    "--background",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A text file that lists the measured genes.  [default: every gene of the sets]",
)
@click.option(
    "--top", type=click.IntRange(1), default=15, show_default=True, help="Sets to print; JSON has all."
)
@json_option
def command(genes: tuple[str, ...], library: str, background: Path | None, top: int, as_json: bool) -> None:
    """Find the pathways that genes share. Give symbols, aliases or ids, or - to read standard input."""
    from markerscope.core.explore.enrichment import enrich
    from markerscope.core.genes.lists import read_genes
    from markerscope.core.genes.sets import gene_ontology, read_gmt
    from markerscope.data_samples.reactome import reactome

    if library.lower() == "reactome":
        with progress_bar() as progress:
            sets = reactome(progress=progress)
    else:
        sets = gene_ontology() if library.lower() == "go" else read_gmt(library)
    text = sys.stdin.read() if genes == ("-",) else " ".join(genes)
    result = enrich(text, sets, background=read_genes(background) if background else None)
    if as_json:
        fields = ("genes", "background", "tested", "renamed", "left_out")
        about = {"sets": sets.name, "credit": sets.credit, "unmapped": list(result.left_out)}
        print_json(
            {
                "terms": result.terms.to_dict("records"),
                **{name: getattr(result, name) for name in fields},
                **about,
            }
        )
        return
    click.echo(result.summary + "\n")
    print_table(
        ["Set", "Overlap", "p", "q", "Genes"],
        (
            [
                term.name,
                f"{term.overlap} of {term.size}",
                f"{term.p:.2g}",
                f"{term.q:.2g}",
                " ".join(term.genes),
            ]
            for term in result.terms.head(top).itertuples()
        ),
    )
    click.echo("\n".join(["", *result.notes, sets.credit]).rstrip())
