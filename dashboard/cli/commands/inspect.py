"""`markerscope inspect`: what was read, what was changed, and what might mislead."""

import click

from markerscope.core.errors import listed
from markerscope.dashboard.cli.data import Reader, cohort_options
from markerscope.dashboard.cli.output import json_option, print_json


@click.command()
@click.argument("data", nargs=-1, required=True)
@json_option
@cohort_options
def command(data: tuple[str, ...], reader: Reader, as_json: bool) -> None:
    """Show how DATA is read: its roles, the changes made on import, and the data checks.

    DATA is one or more files, the name of a sample or public cohort, or a GEO accession.
    """
    from markerscope.core.cohort.checks import check

    cohort = reader.open(*data, need_outcome=False, ask_outcome=True)
    roles, findings = cohort.roles, check(cohort)
    if as_json:
        print_json(
            {
                "name": cohort.name,
                "simulated": cohort.simulated,
                "credit": cohort.credit,
                "rows": len(cohort.table),
                "n": cohort.n,
                "events": cohort.events,
                "markers": roles.markers,
                "roles": roles.model_dump(exclude={"markers"}),
                "changes": cohort.log,
                "findings": findings,
            }
        )
        return
    counts = f"{cohort.n:,} patients, {cohort.events:,} with {cohort.outcome_names[1]}"
    click.echo(
        f"{cohort.name}{' (simulated)' * cohort.simulated}: {counts if roles.outcome else 'no outcome'}"
    )
    lines = {
        "Rows": f"{len(cohort.table):,}",
        "Sample": roles.id,
        "Patient": roles.patient,
        "Study": roles.study,
        "Time": roles.time,
        "Controls": roles.control and f"{cohort.controls.sum():,} ({roles.control}: {roles.control_value})",
        "Comparators": listed((f"{name} ({way})" for name, way in roles.comparators.items()), 12),
        "Covariates": listed(roles.covariates),
        "Markers": f"{len(roles.markers):,}{': ' * bool(roles.markers)}{listed(roles.markers, 8)}",
        "Credit": cohort.credit,
    }
    for label, text in lines.items():
        if text:
            click.echo(f"  {label:<12} {text}")
    for heading, entries in (("Changed on import", cohort.log), ("Checks", findings)):
        if entries:
            click.echo("\n".join(["", heading, *(f"  - {entry.message}" for entry in entries)]))
