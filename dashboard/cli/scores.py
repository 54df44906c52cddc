"""The options that say which score a command judges."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import click

from markerscope.dashboard.cli.analysis import open_with_recipe, recipe_options, running
from markerscope.dashboard.cli.data import Reader
from markerscope.dashboard.cli.scoring import Scorer, scoring_options

if TYPE_CHECKING:
    from markerscope.core.scores import Scores


@dataclass(frozen=True)
class ScoreSource:
    """A column, a signature or, with neither, the held-out scores of the recipe."""

    column: str | None
    scorer: Scorer | None
    recipe: str
    changes: tuple[str, ...]
    scheduler: str | None

    def read(self, reader: Reader, data: tuple[str, ...]) -> "tuple[Scores, int]":
        """The scores, and the seed for whatever else is random. Notes go to standard error."""
        from markerscope.core.cohort.vocabulary import find_column
        from markerscope.core.scores import Scores

        cohort, recipe = open_with_recipe(reader, data, self.recipe, self.changes)
        if self.column:
            column = find_column(cohort.table, self.column, cohort.name)
            ways = {
                find_column(cohort.table, name, cohort.name): way for name, way in reader.direction.items()
            }
            return Scores.from_column(cohort, column, direction=ways.get(column, "higher")), recipe.seed
        if self.scorer:
            scores, notes = self.scorer.apply(cohort, reader).for_judging()
            for note in notes:
                click.echo(note, err=True)
            return scores, recipe.seed
        from markerscope.core.discovery.discover import discover

        with running(self.scheduler, lambda: None) as run:
            return discover(cohort, recipe, progress=run.progress, jobs=reader.jobs).held_out, recipe.seed


def score_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add --score, --signature and --recipe, which the command receives as one `source`."""

    @functools.wraps(command)
    def run(
        *,
        score: str | None,
        scorer: Scorer | None,
        recipe: str,
        changes: tuple[str, ...],
        scheduler: str | None,
        **arguments: Any,
    ) -> Any:
        if score and scorer:
            raise click.UsageError("Give --score or --signature, not both.")
        return command(source=ScoreSource(score, scorer, recipe, changes, scheduler), **arguments)

    column = "The column to judge, read as higher is worse unless --direction says otherwise."
    model = (
        "Judge this signature instead. With neither, one is discovered and its held-out scores are judged."
    )
    decorated = recipe_options("default")(scoring_options(run))
    decorated = click.option("--signature", metavar="FILE|NAME", help=model)(decorated)
    return click.option("--score", metavar="COL", help=column)(decorated)
