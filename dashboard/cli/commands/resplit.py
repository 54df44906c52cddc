"""`markerscope resplit`."""

from typing import Any

import click

from markerscope.core.errors import UserError
from markerscope.dashboard.cli.analysis import open_with_recipe, recipe_options, running
from markerscope.dashboard.cli.data import Reader, cohort_options
from markerscope.dashboard.cli.output import json_option, print_frame, print_json


@click.command()
@click.argument("data", nargs=-1, required=True)
@click.option("--repeats", type=int, metavar="N", help="Splits.  [default: 1000, or 100 when nested]")
@click.option("--each", is_flag=True, help="Also judge each marker, and the panel with each comparator.")
@click.option("--nested", is_flag=True, help="Choose the panel afresh in each split, by the recipe.")
@recipe_options("trauma")
@cohort_options
@json_option
def command(
    data: tuple[str, ...],
    repeats: int | None,
    each: bool,
    nested: bool,
    recipe: str,
    changes: tuple[str, ...],
    scheduler: str | None,
    reader: Reader,
    as_json: bool,
) -> None:
    """Judge the --marker panel on many 65/35 splits, real and shuffled."""
    from markerscope.core.cohort.vocabulary import find_column
    from markerscope.core.discovery.compiled import warm_splits
    from markerscope.core.discovery.resplit import nested_resplit, resplit

    cohort, settings = open_with_recipe(reader, data, recipe, changes)
    named = [find_column(cohort.table, name, cohort.name) for name in reader.options.markers]
    if not (nested or named or settings.panel):
        raise UserError("Name the panel with --marker, once for each marker, or add --nested.")
    with running(scheduler, warm_splits) as work:
        how: dict[str, Any] = {"progress": work.progress, "jobs": reader.jobs}
        how |= {} if repeats is None else {"repeats": repeats}
        if nested:
            result = nested_resplit(cohort, settings, **how)
        else:
            each = each or bool(reader.options.against)
            result = resplit(cohort, named or settings.panel, recipe=settings, each=each, **how)
    if as_json:
        facts = {
            "basis": "held-out" if nested else "apparent",
            "simulated": cohort.simulated,
            "seconds": work.seconds,
        }
        models = [model.to_dict() for model in result.models]
        print_json(
            models[0] | {"markers": result.markers, "verdict": result.sentence, "models": models, **facts}
        )
        return
    click.echo("Simulated data.\n" * cohort.simulated + f"{result.sentence}\n")
    print_frame(result.table())
