"""`markerscope score`."""

import click

from markerscope.dashboard.cli.data import Reader, cohort_options
from markerscope.dashboard.cli.output import json_option, print_json
from markerscope.dashboard.cli.scoring import Scorer, signature_options


@click.command()
@signature_options
@click.argument("data", nargs=-1, required=True)
@click.option("--prevalence", type=float, metavar="SHARE", help="Restate risks for this prevalence, 0 to 1.")
@cohort_options
@json_option
def command(
    scorer: Scorer, data: tuple[str, ...], prevalence: float | None, reader: Reader, as_json: bool
) -> None:
    """Print each patient's risk and band as CSV.

    SIGNATURE is a file, viral-six or trauma-three. DATA needs no outcomes.
    """
    from markerscope.core.evaluation.patient import Assessment
    from markerscope.core.report.spreadsheet import to_csv

    assessment = Assessment(scorer.apply(reader.open(*data, need_outcome=False), reader), prevalence)
    if as_json:
        print_json(assessment.to_dict())
        return
    for note in assessment.notes:
        click.echo(note, err=True)
    click.echo(to_csv(assessment.table()).decode("utf-8-sig").replace("\r\n", "\n"), nl=False)
