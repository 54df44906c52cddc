"""`markerscope validate`."""

import click

from markerscope.dashboard.cli.data import Reader, cohort_options
from markerscope.dashboard.cli.output import json_option, print_json, print_table
from markerscope.dashboard.cli.scoring import Scorer, signature_options


@click.command()
@signature_options
@click.argument("data", nargs=-1, required=True)
@click.option("--whole", is_flag=True, help="Judge each DATA whole, not study by study.")
@click.option(
    "--recipe",
    "recipes",
    metavar="FILE",
    multiple=True,
    help="Read each DATA as its recipe says: one for each, in order.",
)
@cohort_options
@json_option
def command(
    scorer: Scorer,
    data: tuple[str, ...],
    whole: bool,
    recipes: tuple[str, ...],
    reader: Reader,
    as_json: bool,
) -> None:
    """Test a locked signature on other cohorts.

    SIGNATURE is a file, viral-six or trauma-three. Each DATA is one cohort.
    """
    from markerscope.core.evaluation.bands import band_table
    from markerscope.core.evaluation.validating import summarise_validation
    from markerscope.core.presets import as_recipe

    if recipes and len(recipes) != len(data):
        raise click.UsageError(f"Give --recipe once for each DATA: {len(data)} times, not {len(recipes)}.")
    plans = [as_recipe(recipe).cohort for recipe in recipes] or [None] * len(data)
    cohorts = (reader.open(each, plan=plan) for each, plan in zip(data, plans, strict=True))
    scorings = [scorer.apply(cohort, reader) for cohort in cohorts]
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
