"""`markerscope thresholds`."""

import click

from markerscope.dashboard.cli.data import Reader, cohort_options
from markerscope.dashboard.cli.output import json_option, print_json, print_table
from markerscope.dashboard.cli.scores import ScoreSource, score_options

_SHARE = click.FloatRange(0, 1)


@click.command()
@click.argument("data", nargs=-1, required=True)
@score_options
@click.option("--sensitivity", type=_SHARE, help="The target for rule-out.  [default: 0.95]")
@click.option("--specificity", type=_SHARE, help="The target for rule-in.  [default: 0.90]")
@click.option("--youden", is_flag=True, help="One cut-off, with the largest sensitivity plus specificity.")
@click.option(
    "--cost", type=float, help="One cut-off, when a missed event is as bad as this many false alarms."
)
@click.option(
    "--cutoffs", "given", type=(float, float), metavar="OUT IN", help="Rule-out and rule-in, by hand."
)
@click.option(
    "--prevalence",
    type=click.FloatRange(0, 1, min_open=True, max_open=True),
    help="Your own, in place of the cohort's.",
)
@cohort_options
@json_option
def command(
    data: tuple[str, ...],
    source: ScoreSource,
    sensitivity: float | None,
    specificity: float | None,
    youden: bool,
    cost: float | None,
    given: tuple[float, float] | None,
    prevalence: float | None,
    reader: Reader,
    as_json: bool,
) -> None:
    """Set rule-out and rule-in cut-offs, and count the patients in each band."""
    from markerscope.core.evaluation.bands import bands
    from markerscope.core.evaluation.cutoffs import YOUDEN, Cost, Targets, choose_cutoffs
    from markerscope.core.evaluation.optimism import corrected_rates, outlook, rates_table
    from markerscope.core.signature import Cutoffs

    targets = {"sensitivity": sensitivity, "specificity": specificity}
    targets = {name: target for name, target in targets.items() if target is not None}
    if sum([bool(targets), youden, cost is not None, bool(given)]) > 1:
        raise click.UsageError("Set the cut-offs in one way: targets, --youden, --cost or --cutoffs.")
    by_cost = None if cost is None else Cost.checked({"miss": cost, "prevalence": prevalence})
    rule = YOUDEN if youden else by_cost or Targets.checked(targets)

    scores, seed = source.read(reader, data)
    kept = source.scorer.signature.cutoffs if source.scorer else None
    cutoffs = (
        Cutoffs.checked({"rule_out": given[0], "rule_in": given[1]})
        if given
        else choose_cutoffs(scores, rule)
    )
    tuned = bands(scores, cutoffs, prevalence=prevalence)
    locked = bands(scores, kept, prevalence=prevalence) if kept else None
    corrected = corrected_rates(scores, cutoffs, None if given else rule, prevalence=prevalence, seed=seed)
    if as_json:
        print_json(
            {"score": scores.name, "basis": scores.basis, "direction": scores.direction}
            | {"n": scores.n, "events": scores.events, "simulated": scores.cohort.simulated}
            | tuned.to_dict()
            | {"corrected": {edge: rates.measures() for edge, rates in corrected.items()}}
            | {"locked": locked and locked.to_dict(), "missed": tuned.missed()["Patient"].tolist()}
        )
        return
    click.echo(outlook(tuned, corrected)[0])
    for table in (tuned.table(), rates_table(locked=locked, tuned=tuned, corrected=corrected)):
        click.echo()
        print_table(table.columns, table.itertuples(index=False))
