"""`markerscope discover`."""

from typing import Any

import click

from markerscope.dashboard.cli.analysis import open_with_recipe, recipe_options, running
from markerscope.dashboard.cli.data import Reader, cohort_options
from markerscope.dashboard.cli.output import json_option, print_frame, print_json


@click.command()
@click.argument("data", nargs=-1, required=True)
@recipe_options("default")
@click.option(
    "--cv", type=click.Choice(["random", "grouped", "loso"]), help="How to split. [default: by study, if any]"
)
@click.option("--size", type=int, metavar="N", help="The most markers in the signature.")
@click.option("--sizes", "by_size", is_flag=True, help="Also give the held-out AUROC at other panel sizes.")
@click.option("--permutations", type=int, metavar="N", help="Also rerun it all on N shuffles of the outcome.")
@click.option("--out", type=click.Path(dir_okay=False), help="Save the locked signature as JSON.")
@cohort_options
@json_option
def command(
    data: tuple[str, ...],
    recipe: str,
    changes: tuple[str, ...],
    scheduler: str | None,
    cv: str | None,
    size: int | None,
    by_size: bool,
    permutations: int | None,
    out: str | None,
    reader: Reader,
    as_json: bool,
) -> None:
    """Find a signature and estimate how it will do on new patients."""
    from markerscope.core.discovery.compiled import warm_solver
    from markerscope.core.discovery.discover import discover
    from markerscope.core.discovery.permutation import permutation_test
    from markerscope.core.discovery.sizes import size_curve
    from markerscope.core.evaluation.roc import auroc
    from markerscope.core.evaluation.subgroups import subgroups
    from markerscope.core.evaluation.verdict import judge

    cohort, settings = open_with_recipe(reader, data, recipe, changes, cv=cv, size=size)
    with running(scheduler, warm_solver) as work:
        how: dict[str, Any] = {"progress": work.progress, "jobs": reader.jobs}
        run = discover(cohort, settings, **how)
        if out:
            run.signature.save(out)
        curve = size_curve(cohort, settings, **how) if by_size else None
        chance = None if permutations is None else permutation_test(run, shuffles=permutations, **how)
    judgement = judge(run.held_out)
    studies = subgroups(run.held_out, cohort.roles.study) if cohort.roles.study else None

    if as_json:
        print_json(
            judgement.to_dict()
            | {
                "apparent_auc": auroc(run.apparent).auc,
                "protocol_auc": run.protocol and run.protocol.auc,
                "signature": run.signature.markers,
                "frequencies": run.frequencies,
                "model": run.model,
                "cv": run.scheme,
                "harmonisation": run.harmonisation,
                "studies": studies and studies.to_dict()["groups"],
                "sizes": curve
                and [
                    {"size": k, "auc": area.auc, "ci": area.ci}
                    for k, area in zip(curve.sizes, curve.held_out, strict=True)
                ],
                "permutation": chance
                and {"p": chance.p, "null_auc": chance.null.mean(), "shuffles": len(chance.null)},
                "seed": settings.seed,
                "cohort_hash": cohort.hash,
                "seconds": work.seconds,
            }
        )
        return
    click.echo("Simulated data.\n" * cohort.simulated + "\n".join([run.sentence, run.gap, *run.caveats, ""]))
    print_frame(run.table())
    if judgement.comparisons:
        click.echo("\n".join(["", judgement.sentence, *judgement.cautions.values(), ""]))
        print_frame(judgement.table())
    for result in studies, curve:
        if result:
            click.echo(f"\n{result.sentence}\n")
            print_frame(result.table())
    if chance:
        click.echo(f"\n{chance.sentence}")
