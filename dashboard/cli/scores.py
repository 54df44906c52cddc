"""The options that say which score a command judges."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import click

from markerscope.dashboard.cli.data import Reader
from markerscope.dashboard.cli.output import progress_bar

if TYPE_CHECKING:
    from markerscope.core.scores import Scores
    from markerscope.core.signature import Signature


def score_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add --score and --signature."""
    column = "The column to judge, read as higher is worse unless --direction says otherwise."
    model = (
        "Judge this signature instead. With neither, one is discovered and its held-out scores are judged."
    )
    command = click.option("--signature", metavar="FILE", help=model)(command)
    return click.option("--score", metavar="COL", help=column)(command)


def read_scores(
    reader: Reader, data: Sequence[str], column: str | None, signature: str | None
) -> "tuple[Scores, Signature | None]":
    """The scores to judge, and the locked signature that gave them if there is one."""
    from markerscope.core.cohort.vocabulary import find_column
    from markerscope.core.scores import Scores

    if column and signature:
        raise click.UsageError("Give --score or --signature, not both.")
    cohort = reader.open(*data)
    if column:
        column = find_column(cohort.table, column, cohort.name)
        ways = {find_column(cohort.table, name, cohort.name): way for name, way in reader.direction.items()}
        return Scores.from_column(cohort, column, direction=ways.get(column, "higher")), None
    if signature:
        from markerscope.core.scoring import score
        from markerscope.core.signature import Signature

        model = Signature.load(signature)
        return score(model, cohort), model
    from markerscope.core.discovery.discover import discover
    from markerscope.core.recipe import Recipe

    with progress_bar() as progress:
        return discover(
            cohort, Recipe(seed=reader.seed or 0), progress=progress, jobs=reader.jobs
        ).held_out, None
