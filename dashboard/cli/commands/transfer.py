"""`markerscope transfer`."""

import click

from markerscope.core.errors import Question, UserError
from markerscope.dashboard.cli.data import Reader, cohort_options
from markerscope.dashboard.cli.output import json_option, print_json, print_table
from markerscope.dashboard.cli.scoring import Scorer, signature_options


@click.command()
@signature_options
@click.argument("data")
@click.argument("new", required=False)
@click.option("--assay", metavar="NAME", help="What the new assay's columns add to a marker's name.")
@click.option(
    "--lower-is-more/--higher-is-more", default=None, help="Which way its readings run.  [default: inferred]"
)
@click.option("--out", type=click.Path(dir_okay=False), help="Save the signature for the new assay here.")
@cohort_options
@json_option
def command(
    scorer: Scorer,
    data: str,
    new: str | None,
    assay: str | None,
    lower_is_more: bool | None,
    out: str | None,
    reader: Reader,
    as_json: bool,
) -> None:
    """Move a signature to another assay.

    DATA has samples on the assay that SIGNATURE works on. NEW has the same sample ids on the new assay;
    without it, the readings are further columns of DATA, such as DEFA4_LAMP_1.
    """
    from markerscope.core.evaluation.assay import map_assay

    scoring = scorer.apply(reader.open(data, need_outcome=False), reader)
    other = reader.open(new, need_outcome=False) if new else None
    try:
        result = map_assay(scoring, other, assay=assay, lower_is_more=lower_is_more)
    except Question as question:
        raise UserError(f"{question} Name it with --assay.") from None
    if out:
        result.signature.save(out)
    if as_json:
        print_json(result.to_dict())
        return
    low, high = result.agreement.limits
    click.echo(f"{result.sentence}\nLimits of agreement: {low:+.2f} to {high:+.2f} ({result.unit}).\n")
    print_table(list(result.markers), result.markers.itertuples(index=False))
    click.echo("".join(f"\n{note}" for note in result.notes))
