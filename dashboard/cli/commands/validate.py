"""`markerscope validate`."""

import click

from markerscope.dashboard.cli.data import Reader, cohort_options
from markerscope.dashboard.cli.output import json_option, print_json, print_table
from markerscope.dashboard.cli.scoring import Scorer, signature_options


@click.command()
@signature_options
@click.argument("data", nargs=-1, required=True)
@click.option("--whole", is_flag=True, help="Judge each DATA whole, not study by study.")
@cohort_options
@json_option
def command(scorer: Scorer, data: tuple[str, ...], whole: bool, reader: Reader, as_json: bool) -> None:
    """Test a locked signature on other cohorts.

    SIGNATURE is a file, viral-six or trauma-three. Each DATA is one cohort.
    """
    from markerscope.core.evaluation.bands import band_table
    from markerscope.core.evaluation.validation import summarise_validation

    scorings = [scorer.apply(reader.open(each), reader) for each in data]
    validation = summarise_validation(scorings, by_study=not whole)
    if as_json:
        print_json(validation.to_dict())
        return
    sections = [(validation.sentence, validation.table(), [validation.heterogeneity, *validation.notes])]
    for judgement in validation.judgements:
        heading = f"{judgement.scores.cohort.name}: {judgement.sentence}"
        sections.append((heading, judgement.table(), [*judgement.cautions.values()]))
    if validation.together and (cutoffs := scorer.signature.cutoffs):
        sections.append(("At the locked cut-offs:", band_table(validation.together, cutoffs), []))
    for heading, table, notes in sections:
        click.echo(f"{heading}\n")
        print_table(list(table), table.itertuples(index=False))
        click.echo("".join(f"\n{note}" for note in notes if note) + "\n")
