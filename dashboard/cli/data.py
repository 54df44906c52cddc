"""The options that every command with a DATA argument shares."""

import functools
import shlex
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import click

from markerscope.core.errors import Question, UserError, listed
from markerscope.dashboard.cli.output import progress_bar
from markerscope.dashboard.cli.shaping import shaping_options, take_steps

if TYPE_CHECKING:
    from markerscope.core.cohort.cohort import Cohort
    from markerscope.core.cohort.options import ReadOptions
    from markerscope.core.cohort.plan import Plan
    from markerscope.core.cohort.roles import Direction
    from markerscope.core.cohort.steps import Step

# For each field of ReadOptions: its flag, what the flag takes, and its help.
FLAGS: dict[str, tuple[str, str | tuple[str, ...], str]] = {
    "outcome": ("--outcome", "COL", "The outcome column."),
    "positive": ("--positive", "VALUE", "The outcome's value that is the event."),
    "study": ("--study", "COL", "The column that names each row's study."),
    "patient": ("--patient", "COL", "The column shared by one person's rows."),
    "against": ("--against", "COL", "A comparator. Repeatable."),
    "direction": ("--direction", "COL=lower|higher", "Which way a column means the event. Repeatable."),
    "markers": ("--marker", "COL", "Use only these markers. Repeatable."),
    "exclude": ("--exclude", "COL", "Give this column no role. Repeatable."),
    "unknown": ("--unknown-outcome", "VALUE", "An outcome value that means not known. Repeatable."),
    "blank_outcome": ("--blank-outcome", ("no-event", "unknown"), "For an outcome marked only at events."),
    "id": ("--id-column", "COL", "The column that names each row."),
    "time": ("--time-column", "COL", "The column that orders a patient's rows."),
    "only": ("--only", "COL=VALUE", "Keep the rows with this value. Repeatable."),
    "per_patient": ("--per-patient", ("all", "first", "last", "wide"), "What to keep of a patient's rows."),
    "window": ("--window", "N", "Keep rows within N days (or the time column's units) of a patient's first."),
    "time_order": ("--time-order", "VALUE", "The earliest time point, then the next. Repeatable."),
    "join_by": ("--join-by", "COL[=COL]", "The id that joins two files. Repeatable."),
    "shared_ids": ("--shared-ids", ("same", "different"), "Whether one id in two studies is one person."),
    "sheet": ("--sheet", "NAME", "The sheet of a workbook, or 'all'."),
    "samples_in": ("--samples-in", ("rows", "columns"), "Which way round the table is."),
    "decimal": ("--decimal", ("point", "comma"), "The decimal mark."),
    "brackets": ("--brackets", ("negative", "flag"), "What (1.3) and 1.3- mean."),
    "bare_percent": ("--bare-percent", ("fractions", "percentages"), "What 0.05 is, beside <1%."),
    "date_order": ("--date-order", ("day-first", "month-first"), "How to read 01/02/2024."),
    "unreadable": ("--unreadable", ("missing", "text"), "For a stray cell among numbers, or its column."),
    "gene_names": ("--gene-names", ("current", "as-is"), "Whether to rename genes to current symbols."),
    "probes": ("--probes", ("fixed-effect", "mean"), "How to combine a gene's probes."),
    "scale": ("--value-scale", ("log2", "as-is"), "Whether expression values become log2(x + 1)."),
}


@dataclass(frozen=True)
class Reader:
    """Opens DATA as the shared options say."""

    options: "ReadOptions"
    seed: int | None
    jobs: int | None
    steps: "tuple[Step, ...]" = ()

    @property
    def direction(self) -> "dict[str, Direction]":
        return self.options.direction

    def open(
        self, *data: str, plan: "Plan | None" = None, need_outcome: bool = True, ask_outcome: bool = False
    ) -> "Cohort":
        """The command line wins over `plan`. An unclear outcome is an error if it is needed or asked for."""
        from markerscope.core.cohort.plan import Plan
        from markerscope.data_samples.cohorts import open_cohort

        plan = plan or Plan()
        plan = plan.but(steps=(*plan.steps, *(step for step in self.steps if step not in plan.steps)))
        try:
            with progress_bar() as progress:
                cohort = open_cohort(
                    *data,
                    plan=plan,
                    progress=progress,
                    ask_outcome=need_outcome or ask_outcome,
                    **self.options.given(),
                )
        except Question as question:
            raise UserError(with_flag(question)) from None
        if need_outcome and not cohort.roles.outcome:
            from markerscope.core.cohort.proposal import possible_outcomes

            reasons = "".join(f"{line.message} " for line in cohort.log if line.code == "no_outcome")
            likely = listed(possible_outcomes(cohort))
            hint = f" It could be one of {likely}." if likely else ""
            raise UserError(f"{cohort.name} has no outcome. {reasons}Name its column with --outcome.{hint}")
        return cohort


def with_flag(question: Question) -> str:
    """A question, and how to answer it on the command line."""
    choices = [shlex.quote(choice) for choice in question.choices]
    answer = choices[0] if len(choices) == 1 else f"with one of {listed(choices, 12)}"
    return f"{question} Add {FLAGS[question.option][0]} {answer}."


def flags(options: "ReadOptions") -> list[str]:
    """The arguments that give these options."""
    arguments = []
    for field, value in options.given().items():
        values = [f"{k}={v}" for k, v in value.items()] if isinstance(value, dict) else value
        for each in values if isinstance(values, list | tuple) else [values]:
            arguments += [FLAGS[field][0], str(each)]
    return arguments


def cohort_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the shared options to a click command, which receives them as one `reader`."""

    @functools.wraps(command)
    def run(*, seed: int | None, jobs: int | None, **arguments: Any) -> Any:
        from markerscope.core.cohort.options import ReadOptions

        steps = take_steps(arguments)
        values = {field: arguments.pop(f"read_{field}") for field in FLAGS}
        for field in ("direction", "only"):
            values[field] = dict(_pair(field, text) for text in values[field])
        options = ReadOptions.checked({field: value for field, value in values.items() if value is not None})
        return command(reader=Reader(options, seed, jobs, steps), **arguments)

    options = [
        click.option(
            flag,
            f"read_{field}",
            type=click.Choice(takes) if isinstance(takes, tuple) else str,
            metavar=None if isinstance(takes, tuple) else takes,
            multiple=text.endswith("Repeatable."),
            help=text,
        )
        for field, (flag, takes, text) in FLAGS.items()
    ]
    options[8:8] = [
        click.option("--seed", type=click.IntRange(0, 2**32 - 1), metavar="N", help="The random seed."),
        click.option("--jobs", type=click.IntRange(min=1), metavar="N", help="The most cores to use."),
    ]
    decorated: Callable[..., Any] = shaping_options(run)
    for option in reversed(options):
        decorated = option(decorated)
    return decorated


def _pair(field: str, text: str) -> tuple[str, str]:
    column, _, value = text.rpartition("=")
    flag, form, _ = FLAGS[field]
    if not column or (field == "direction" and value not in ("lower", "higher")):
        raise UserError(f"{flag} takes {form}, not {text!r}.")
    return column, value
