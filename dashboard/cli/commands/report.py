"""`markerscope report`."""

from typing import Any

import click

from markerscope.dashboard.cli.analysis import open_with_recipe, running
from markerscope.dashboard.cli.data import Reader, cohort_options
from markerscope.dashboard.cli.output import json_option, print_json, progress_bar
from markerscope.dashboard.cli.scores import ScoreSource, score_options


@click.command()
@click.argument("data", nargs=-1, required=True)
@click.option(
    "--out",
    "paths",
    required=True,
    multiple=True,
    type=click.Path(dir_okay=False),
    help="A file ending in .html, .pdf or .xlsx. Repeatable.",
)
@score_options
@click.option("--cutoffs", type=(float, float), metavar="OUT IN", help="Rule-out and rule-in, by hand.")
@click.option(
    "--prevalence",
    type=click.FloatRange(0, 1, min_open=True, max_open=True),
    help="Your own, in place of the cohort's.",
)
@click.option("--stability", "stable", is_flag=True, help="Add stability selection.")
@click.option("--permutations", type=int, metavar="N", help="Add a test against N shuffles of the outcome.")
@click.option(
    "--validate", "others", multiple=True, metavar="DATA", help="Add a test in this cohort. Repeatable."
)
@click.option("--title", help="The report's title.")
@click.option("--patients", is_flag=True, help="Include each patient's id, outcome and score.")
@cohort_options
@json_option
def command(
    data: tuple[str, ...],
    paths: tuple[str, ...],
    source: ScoreSource,
    cutoffs: tuple[float, float] | None,
    prevalence: float | None,
    stable: bool,
    permutations: int | None,
    others: tuple[str, ...],
    title: str | None,
    patients: bool,
    reader: Reader,
    as_json: bool,
) -> None:
    """Write a report as HTML, a PDF or a workbook of its tables."""
    import markerscope.core as ms
    from markerscope.core.report.document import format_of

    for path in paths:
        format_of(path)
    if (source.column or source.scorer) and (stable or permutations is not None or others):
        raise click.UsageError(
            "--stability, --permutations and --validate test a discovery, so can't go with --score or "
            "--signature."
        )
    subject: Any
    analyses: list[Any] = []
    if source.column:
        subject, seed = source.read(reader, data)
    else:
        cohort, recipe = open_with_recipe(reader, data, source.recipe, source.changes)
        seed, cohorts = recipe.seed, [_validating(reader, name) for name in others]
        with running(source.scheduler, lambda: None) as work:
            how: dict[str, Any] = {"progress": work.progress, "jobs": reader.jobs}
            subject = (
                source.scorer.apply(cohort, reader) if source.scorer else ms.discover(cohort, recipe, **how)
            )
            analyses += [ms.validate(subject.signature, *cohorts)] if cohorts else []
            analyses += [ms.stability(cohort, recipe, **how)] if stable else []
            if permutations is not None:
                analyses.append(ms.permutation_test(subject, shuffles=permutations, **how))
    given = ms.Cutoffs.checked({"rule_out": cutoffs[0], "rule_in": cutoffs[1]}) if cutoffs else None
    with progress_bar() as progress:
        report = ms.build_report(
            subject,
            *analyses,
            cutoffs=given,
            prevalence=prevalence,
            patients=patients,
            title=title,
            seed=seed,
            progress=progress,
        )
        for path in paths:
            progress(1, f"writing {path}")
            report.save(path)
    if as_json:
        print_json({"files": paths, "verdict": report.verdict, "labels": report.labels})
    else:
        click.echo(
            "\n".join(
                [*(f"{label}." for label in report.labels), report.verdict, *(f"Wrote {p}" for p in paths)]
            )
        )


def _validating(reader: Reader, name: str) -> Any:
    """Only the options that name the outcome apply: the rest are about the first cohort's columns."""
    from markerscope.core.cohort.options import ReadOptions

    options = ReadOptions(outcome=reader.options.outcome, positive=reader.options.positive)
    return Reader(options, reader.seed, reader.jobs).open(name)
