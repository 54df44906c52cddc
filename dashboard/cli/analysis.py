"""What the commands that run a recipe share: its options, and where the work runs."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import click

from markerscope.core.errors import UserError
from markerscope.core.progress import Progress
from markerscope.dashboard.cli.data import Reader
from markerscope.dashboard.cli.output import progress_bar

if TYPE_CHECKING:
    from markerscope.core.cohort.cohort import Cohort
    from markerscope.core.recipe import Recipe


def recipe_options(default: str) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Adds `recipe`, `changes` and `scheduler`."""
    options = [
        click.option(
            "--recipe",
            default=default,
            show_default=True,
            metavar="NAME|FILE",
            help="default, viral, trauma or a saved recipe.",
        ),
        click.option(
            "--set",
            "changes",
            multiple=True,
            metavar="SETTING=VALUE",
            help="Change a setting of the recipe, such as impute=median. Repeatable.",
        ),
        click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask scheduler."),
    ]

    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def open_with_recipe(
    reader: Reader, data: tuple[str, ...], recipe: str, changes: tuple[str, ...], **flags: Any
) -> tuple["Cohort", "Recipe"]:
    """The cohort, read as the recipe says, and the recipe with the `flags` that were given."""
    from markerscope.core.presets import as_recipe

    base = as_recipe(recipe)
    settings: dict[str, Any] = {}
    for change in changes:
        name, equals, value = change.partition("=")
        name = name.strip().replace("-", "_")
        if not equals:
            raise UserError(f"--set takes SETTING=VALUE, not {change!r}.")
        several = isinstance(getattr(base, name, None), tuple)
        settings[name] = [part.strip() for part in value.split(",") if part] if several else value
    settings |= {name: value for name, value in (flags | {"seed": reader.seed}).items() if value is not None}
    changed = base.but(**settings)
    return reader.open(*data, plan=changed.cohort), changed


@dataclass
class Running:
    progress: Progress
    seconds: float = 0.0
    """The analysis alone, once the block has ended."""


@contextmanager
def running(scheduler: str | None, warm: Callable[[], None]) -> Iterator[Running]:
    """`warm` loads the compiled code, or compiles it the first time, before the clock starts."""
    from markerscope.core.parallel import cluster

    scheduler = scheduler or click.get_current_context().find_root().params.get("scheduler")
    with cluster(scheduler), progress_bar() as progress:
        progress(0, "loading the solver")
        warm()
        state, start = Running(progress), time.perf_counter()
        yield state
        state.seconds = time.perf_counter() - start
