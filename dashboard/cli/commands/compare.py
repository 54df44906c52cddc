"""`markerscope compare`."""

from typing import Any

import click

from markerscope.dashboard.cli.data import Reader, cohort_options
from markerscope.dashboard.cli.output import json_option, print_json, print_table, progress_bar
from markerscope.dashboard.cli.scores import ScoreSource, score_options


@click.command()
@click.argument("data", nargs=-1, required=True)
@score_options
@click.option("--added-value", "added", is_flag=True, help="Test whether it adds to each comparator.")
@click.option(
    "--adjust", "covariates", metavar="COL", multiple=True, help="Allow for a covariate. Repeatable."
)
@click.option(
    "--calibration", "calibrate", is_flag=True, help="Check its risks, fitted here for a bare score."
)
@click.option("--severity", metavar="COL", help="Follow it across these grades.")
@click.option("--by", "splits", metavar="COL", multiple=True, help="Its AUROC in subgroups. Repeatable.")
@cohort_options
@json_option
def command(
    data: tuple[str, ...],
    source: ScoreSource,
    added: bool,
    covariates: tuple[str, ...],
    calibrate: bool,
    severity: str | None,
    splits: tuple[str, ...],
    reader: Reader,
    as_json: bool,
) -> None:
    """Compare a score with each comparator, on the patients who have both."""
    from markerscope.core.cohort.vocabulary import find_column
    from markerscope.core.evaluation.added_value import added_value
    from markerscope.core.evaluation.adjustment import adjust
    from markerscope.core.evaluation.calibration import calibration
    from markerscope.core.evaluation.risks import as_risk
    from markerscope.core.evaluation.severity import by_severity
    from markerscope.core.evaluation.subgroups import subgroups
    from markerscope.core.evaluation.verdict import judge

    scores, seed = source.read(reader, data)

    def column(name: str) -> str:
        return find_column(scores.cohort.table, name, scores.cohort.name)

    named = list(dict.fromkeys(map(column, reader.options.against)))
    judgement = judge(scores, named or None)
    further: dict[str, Any] = {}
    with progress_bar() as progress:
        if added:
            further["added_value"] = [
                added_value(scores, one.comparator, seed=seed, progress=progress)
                for one in judgement.comparisons
            ]
        if covariates:
            further["adjusted"] = adjust(scores, list(map(column, covariates)), seed=seed, progress=progress)
        if calibrate:
            further["calibration"] = calibration(as_risk(scores, seed=seed, progress=progress))
    if severity:
        further["severity"] = by_severity(scores, column(severity))
    if splits:
        further["subgroups"] = [subgroups(scores, column(name)) for name in splits]

    if as_json:
        summary = judgement.to_dict()
        if named:
            summary["comparisons"].sort(key=lambda one: named.index(one["name"]))
        print_json(
            summary
            | {
                key: [one.to_dict() for one in found] if isinstance(found, list) else found.to_dict()
                for key, found in further.items()
            }
        )
        return
    for found in (judgement, *further.values()):
        for result in found if isinstance(found, list) else [found]:
            notes = [*getattr(result, "cautions", {}).values(), *getattr(result, "notes", ())]
            click.echo("\n".join([result.sentence, *notes, ""]))
            if not (table := result.table()).empty:
                print_table(table.columns, table.itertuples(index=False))
                click.echo()
