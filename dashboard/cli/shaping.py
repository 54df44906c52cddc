"""The command line's shaping options, which become steps."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from markerscope.core.errors import UserError
from markerscope.data_samples.panels import PANELS

if TYPE_CHECKING:
    from markerscope.core.cohort.steps import Step

F = TypeVar("F", bound=Callable[..., Any])

_OPTIONS: dict[str, dict[str, Any]] = {
    "role": {
        "metavar": "ROLE=COL",
        "multiple": True,
        "help": "Set 'covariates=A,B', 'control=COL:VALUE' or 'severity=COL:mild,severe'.",
    },
    "where": {
        "metavar": "TEST",
        "multiple": True,
        "help": "Keep rows that pass: 'age>=18', 'site=A,B', 'site!=C', or 'IL-6!=' for those with a value.",
    },
    "keep-score": {
        "metavar": "SCORE>=N",
        "multiple": True,
        "help": "Keep the samples that a column or a signature file scores at or above (or <=) a cut-off.",
    },
    "outcome-from": {
        "metavar": "TEST",
        "help": "Make the outcome from grades or a threshold: 'grade=critical,fatal' or 'SOFA>=6'.",
    },
    "mods": {
        "metavar": "COLS",
        "help": "Make the outcome MODS from daily SOFA: 'SOFA_day*', or the columns with commas between.",
    },
    "complete-follow-up": {
        "is_flag": True,
        "help": "Keep patients with a known outcome and a sample at every time point.",
    },
    "time-point": {"metavar": "TIME", "multiple": True, "help": "Keep only this time point, such as T1."},
    "panel": {
        "metavar": "PANEL",
        "help": f"Keep only these markers: {', '.join(PANELS)}, a file with one a line, or 'A,B,C'.",
    },
    "undo-remedy": {
        "metavar": "CODE[=COL]",
        "multiple": True,
        "help": "Undo a check's remedy: giveaway=COL, repeated_patients or duplicate_rows.",
    },
}
_TEST = re.compile(r"(?P<column>.+?)\s*(?P<sign>>=|<=|!=|==|=|<|>)\s*(?P<values>.*)")


def shaping_options(command: F) -> F:
    """Add the options. The command gets them as keywords, to hand to `take_steps`."""
    for name, settings in reversed(_OPTIONS.items()):
        command = click.option(f"--{name}", **settings)(command)
    return command


def take_steps(keywords: dict[str, Any]) -> "tuple[Step, ...]":
    """Take the shaping options out of `keywords`, as steps in the order that `--help` lists them."""
    steps = []
    for name, build in _BUILDERS.items():
        given = keywords.pop(name.replace("-", "_"))
        if name == "time-point":
            given = ",".join(given)
        steps += [build(text) for text in (given if isinstance(given, tuple) else [given]) if text]
    return tuple(steps)


def _step(kind: str, **fields: Any) -> "Step":
    from markerscope.core.cohort.plan import Plan

    return Plan.checked({"steps": [{"kind": kind, **fields}]}).steps[0]


def _items(text: str) -> list[str]:
    return [item.strip() for item in text.split(",") if item.strip()]


def _test(option: str, text: str) -> tuple[str, str, str]:
    match = _TEST.fullmatch(text.strip())
    if match is None:
        raise UserError(
            f"{option} takes a column, a sign and a value, such as 'age>=18', not {text!r}. "
            "Put it in quotes, or the shell takes > and < for itself."
        )
    if not match["values"].strip(", ") and (option != "--where" or match["sign"] not in ("=", "!=")):
        raise UserError(f"{option} needs a value after {text!r}.")
    return match["column"], match["sign"].replace("==", "="), match["values"]


def _role(text: str) -> "Step":
    role, _, column = text.partition("=")
    if role == "covariates":
        return _step("roles", changes={"covariates": _items(column)})
    column, _, detail = column.partition(":")
    if role == "control":
        return _step("roles", changes={"control": column or None, "control_value": detail or None})
    if role == "severity":
        return _step("roles", changes={"severity": column or None}, severity_order=_items(detail))
    raise UserError(f"--role takes covariates, control or severity, then =COLUMN, not {text!r}.")


def _where(text: str) -> "Step":
    column, sign, values = _test("--where", text)
    if sign in ("=", "!=") and not values:
        return _step("filter", column=column, test="missing" if sign == "=" else "present")
    test = {"=": "in", "!=": "not in"}.get(sign, sign)
    return _step("filter", column=column, test=test, values=_items(values) if test != sign else [values])


def _keep_score(text: str) -> "Step":
    from markerscope.core.signature import Signature

    name, sign, cutoff = _test("--keep-score", text)
    if sign not in (">=", "<=") or not re.fullmatch(r"-?\d*\.?\d+(e-?\d+)?", cutoff):
        raise UserError(f"--keep-score needs a number after >= or <=, as in 'viral.json>=0.5', not {text!r}.")
    score = (
        {"signature": Signature.load(name).to_json()} if name.lower().endswith(".json") else {"column": name}
    )
    return _step("score", cutoff=cutoff, direction="higher" if sign == ">=" else "lower", **score)


def _outcome_from(text: str) -> "Step":
    column, sign, values = _test("--outcome-from", text)
    if sign == "!=":
        raise UserError(f"--outcome-from names the events: write '{column}=' and then their grades.")
    if sign == "=":
        return _step("grades", column=column, events=_items(values))
    return _step("threshold", column=column, test=sign, threshold=values)


def _panel(text: str) -> "Step":
    from markerscope.core.cohort.editing import typed_names

    if text in PANELS:
        return _step("panel", markers=PANELS[text], name=f"the {text} panel", prespecified=True)
    if "," not in text and Path(text).is_file():
        names = typed_names(Path(text).read_text(encoding="utf-8-sig", errors="replace"))
        return _step("panel", markers=names, name=Path(text).name)
    return _step("panel", markers=_items(text))


def _undo(text: str) -> "Step":
    code, _, column = text.partition("=")
    return _step("undo-remedy", code=code, columns=[column] * bool(column))


_BUILDERS: "dict[str, Callable[[Any], Step]]" = {
    "role": _role,
    "where": _where,
    "keep-score": _keep_score,
    "outcome-from": _outcome_from,
    "mods": lambda text: _step("mods", columns=_items(text)),
    "complete-follow-up": lambda _: _step("follow-up"),
    "time-point": lambda text: _step("times", times=_items(text)),
    "panel": _panel,
    "undo-remedy": _undo,
}
