"""The options of the commands that apply a signature."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import click

from markerscope.core.errors import UserError
from markerscope.dashboard.cli.data import Reader

if TYPE_CHECKING:
    from markerscope.core.cohort.cohort import Cohort
    from markerscope.core.scoring import Scoring
    from markerscope.core.signature import Signature

_OPTIONS: dict[str, dict[str, Any]] = {
    "column": {"multiple": True, "metavar": "MARKER=COL", "help": "The column that holds a marker."},
    "factor": {"multiple": True, "metavar": "MARKER=N", "help": "Multiply a marker into the training units."},
    "convert": {
        "type": click.Choice(["log2", "antilog2"]),
        "help": "Take or undo log2(x + 1) of each marker.",
    },
    "scale": {
        "type": click.Choice(["check", "match", "trust"]),
        "default": "check",
        "show_default": True,
        "help": "Stop at values on another scale, match them to training, or take them as they are.",
    },
    "site": {"metavar": "STUDY", "help": "The training study that the rows come from."},
    "same_sites": {
        "type": click.Choice(["ask", "yes", "no"]),
        "default": "ask",
        "show_default": True,
        "help": "Whether studies named as in training are the same sites.",
    },
    "trained_on": {"metavar": "DATA", "help": "The training cohort, to find its patients by their ids."},
    "reference": {"metavar": "DATA", "help": "Samples measured in the same way, to harmonise on."},
    "reference_study": {"metavar": "STUDY", "help": "Which study of the reference to use."},
}


@dataclass(frozen=True)
class Scorer:
    signature: "Signature"
    given: dict[str, Any]

    def apply(self, cohort: "Cohort", reader: Reader) -> "Scoring":
        """Errors say which option settles them."""
        from markerscope.core import scoring

        given = dict(self.given)
        columns, factors = (_pairs(name, given.pop(name)) for name in ("column", "factor"))
        reference = None
        if data := given.pop("reference"):
            options = reader.options.but(outcome=None, positive=None, only={})
            reference = Reader(options, reader.seed, reader.jobs).open(data, need_outcome=False)
        if data := given["trained_on"]:
            given["trained_on"] = Reader(reader.options.but(only={}), reader.seed, reader.jobs).open(data)
        try:
            return scoring.apply_signature(
                self.signature, cohort, reference=reference, columns=columns, factors=factors, **given
            )
        except scoring.MissingMarkers as error:
            raise UserError(f"{error} Use --column MARKER=COL.") from None
        except scoring.SameName as error:
            raise UserError(f"{error} Use --same-sites yes or --same-sites no.") from None
        except scoring.OtherScale as error:
            raise UserError(f"{error} See --factor, --convert and --scale.") from None
        except scoring.NeedsReference as error:
            raise UserError(f"{error} Use --reference DATA, or --site STUDY for a training study.") from None


def scoring_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the scoring options. With its `signature`, the command receives them as one `scorer`, or None."""

    @functools.wraps(command)
    def run(*, signature: str | None, **arguments: Any) -> Any:
        given = {name: arguments.pop(name) for name in _OPTIONS}
        if signature is not None:
            from markerscope.data_samples.published import open_signature

            return command(scorer=Scorer(open_signature(signature), given), **arguments)
        if idle := [
            name for name, value in given.items() if value and value != _OPTIONS[name].get("default")
        ]:
            raise click.UsageError(f"{_flag(idle[0])} only applies with --signature.")
        return command(scorer=None, **arguments)

    decorated: Callable[..., Any] = run
    for name, settings in reversed(_OPTIONS.items()):
        decorated = click.option(_flag(name), **settings)(decorated)
    return decorated


def signature_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the SIGNATURE argument and the scoring options."""
    return click.argument("signature")(scoring_options(command))


def _flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def _pairs(option: str, texts: tuple[str, ...]) -> dict[str, str]:
    if wrong := [text for text in texts if "=" not in text]:
        raise UserError(f"--{option} takes {_OPTIONS[option]['metavar']}, not {wrong[0]!r}.")
    return dict(text.rsplit("=", 1) for text in texts)
