"""`markerscope stability`."""

import click

from markerscope.dashboard.cli.analysis import open_with_recipe, recipe_options, running
from markerscope.dashboard.cli.data import Reader, cohort_options
from markerscope.dashboard.cli.output import json_option, print_frame, print_json

_ROWS_SHOWN = 20


@click.command()
@click.argument("data", nargs=-1, required=True)
@click.option("--repeats", type=int, metavar="N", help="Subsamples.  [default: 100]")
@click.option("--with-scores", is_flag=True, help="Let comparators and numeric covariates compete too.")
@recipe_options("trauma")
@cohort_options
@json_option
def command(
    data: tuple[str, ...],
    repeats: int | None,
    with_scores: bool,
    recipe: str,
    changes: tuple[str, ...],
    scheduler: str | None,
    reader: Reader,
    as_json: bool,
) -> None:
    """Count how often LASSO and the elastic net choose each marker."""
    from markerscope.core.discovery.compiled import warm_splits
    from markerscope.core.discovery.stability import stability

    cohort, settings = open_with_recipe(
        reader, data, recipe, changes, subsamples=repeats, with_scores=with_scores or None
    )
    with running(scheduler, warm_splits) as work:
        result = stability(cohort, settings, progress=work.progress, jobs=reader.jobs)
    if as_json:
        facts = {"repeats": settings.subsamples, "simulated": cohort.simulated, "seconds": work.seconds}
        print_json({"counts": result.counts, "stable": result.kept(), "verdict": result.sentence(), **facts})
        return
    click.echo("Simulated data.\n" * cohort.simulated + f"{result.sentence()}\n")
    print_frame(result.table().head(_ROWS_SHOWN))
