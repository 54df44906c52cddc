"""The files, the command and the Python lines that give an analysis's numbers again."""

import hashlib
import shlex
from dataclasses import dataclass, field

from markerscope.core.cohort.cohort import Cohort
from markerscope.core.cohort.plan import Plan
from markerscope.core.discovery.result import Discovery
from markerscope.core.discovery.results.permutation import Permutation
from markerscope.core.discovery.results.resplit import Resplit
from markerscope.core.discovery.results.sizes import SizeCurve
from markerscope.core.discovery.results.stability import Stability
from markerscope.core.evaluation.cutoffs import YOUDEN, Cost, Rule, Targets
from markerscope.core.evaluation.validation import Validation
from markerscope.core.recipe import Recipe
from markerscope.core.report.evidence import Subject
from markerscope.core.scoring import Scoring, ScoringOptions
from markerscope.core.signature import Cutoffs, Signature
from markerscope.core.stored import Stored
from markerscope.core.workspace.saved import Analysis

_IMPORTS = "import markerscope.core as ms\nfrom markerscope.data_samples import open_cohort\n"
_ALL_SAID = "print(result.sentence)\nprint(result.table())"


@dataclass
class Reproduction:
    """Users' text enters the command only through `shlex`, and the Python only through `repr`."""

    files: dict[str, str] = field(default_factory=dict)
    """Recipes and signatures, by name. Names follow content, so no older download can stand in."""
    cohorts: list[Cohort] = field(default_factory=list)
    arguments: list[str] | None = None
    """None when no one command can do it."""
    lines: list[str] = field(default_factory=list)
    """They leave the answer in `result`."""

    @property
    def command(self) -> str | None:
        return shlex.join(["markerscope", *self.arguments]) if self.arguments else None

    @property
    def python(self) -> str:
        return "\n".join([_IMPORTS, *self.lines, ""])

    def attach(self, document: Stored) -> str:
        text = document.to_json()
        name = f"{type(document).__name__.lower()}-{hashlib.sha256(text.encode()).hexdigest()[:6]}.json"
        self.files[name] = text
        return name

    def open(self, cohort: Cohort, recipe: Recipe, variable: str = "cohort") -> list[str]:
        """Add the lines that read and shape a cohort again, and give the arguments that do."""
        name, data = self.attach(recipe.but(cohort=cohort.plan)), _data(cohort)
        self.cohorts.append(cohort)
        self.lines += [
            f"recipe = ms.Recipe.load({name!r})",
            f"{variable} = open_cohort({', '.join(map(repr, data))}, plan=recipe.cohort, ask_outcome=False)",
            f"assert {variable}.hash.startswith({cohort.hash[:16]!r}), 'This is not the same data.'",
        ]
        return [*data, "--recipe", name]

    def load(self, signature: Signature) -> str:
        name = self.attach(signature)
        self.lines.append(f"signature = ms.Signature.load({name!r})")
        return name

    def apply(self, variable: str, options: ScoringOptions, **others: Cohort | None) -> None:
        """Add the lines that apply `signature` to `cohort`."""
        given = options.model_dump(exclude_defaults=True)
        keywords = "".join(f", {name}={value!r}" for name, value in given.items())
        for name, cohort in others.items():
            if cohort:
                self.open(cohort, Recipe(), name)
                keywords += f", {name}={name}"
        self.lines.append(f"{variable} = ms.apply_signature(signature, cohort{keywords})")


def of_call(cohort: Cohort, recipe: Recipe, call: str, show: str = _ALL_SAID) -> Reproduction:
    """For an analysis with no command. `call` is Python that may use `ms`, `cohort` and `recipe`."""
    script = Reproduction()
    script.open(cohort, recipe)
    script.lines += [f"result = {call}", show]
    return script


def of_result(result: Discovery | Analysis) -> Reproduction:
    if isinstance(result, Validation):
        return _of_validation(result)
    show = _ALL_SAID
    match result:
        case Discovery():
            command, call = ["discover"], "ms.discover(cohort, recipe)"
        case Stability():
            command, call = ["stability"], "ms.stability(cohort, recipe)"
            show = show.replace("sentence", "sentence()")
        case SizeCurve():
            command, call = ["discover", "--sizes"], "ms.size_curve(cohort, recipe)"
        case Permutation():
            command, show = ["discover", "--permutations", str(len(result.null))], "print(result.sentence)"
            call = f"ms.permutation_test(ms.discover(cohort, recipe), shuffles={len(result.null)})"
        case Resplit(markers=()):
            command = ["resplit", "--nested", "--repeats", str(result.repeats)]
            call = f"ms.nested_resplit(cohort, recipe, repeats={result.repeats})"
        case Resplit():
            each = len(result.models) > 1
            command = ["resplit", "--repeats", str(result.repeats), *["--each"] * each]
            call = f"ms.resplit(cohort, recipe.panel, repeats={result.repeats}, recipe=recipe, each={each})"
    script = Reproduction()
    script.arguments = [command[0], *script.open(result.cohort, result.recipe), *command[1:]]
    script.lines += [f"result = {call}", show]
    return script


def of_comparison(subject: Subject, recipe: Recipe) -> Reproduction:
    """The comparison, the added value and the calibration. `recipe` gives the seed."""
    script = _scored("compare", subject, recipe, ["--added-value", "--calibration"])
    script.lines += [
        "result = ms.judge(scores)",
        _ALL_SAID,
        "for comparison in result.comparisons:",
        "    print(ms.added_value(scores, comparison.comparator.name, seed=recipe.seed).sentence)",
        "print(ms.calibration(ms.as_risk(scores, seed=recipe.seed)).sentence)",
    ]
    return script


def of_cutoffs(
    subject: Subject, recipe: Recipe, setting: Rule | Cutoffs, prevalence: float | None
) -> Reproduction:
    """The bands and corrected rates, at cut-offs that a rule chose or that were set by hand."""
    if isinstance(setting, Cutoffs):
        flags = ["--cutoffs", repr(setting.rule_out), repr(setting.rule_in)]
        lines = [f"rule, cutoffs = None, ms.{setting!r}"]
    else:
        flags = _rule_flags(setting)
        lines = [f"rule = ms.{setting!r}", "cutoffs = ms.choose_cutoffs(scores, rule)"]
    flags += ["--prevalence", repr(prevalence)] * (prevalence is not None)
    own = f", prevalence={prevalence!r}" * (prevalence is not None)
    script = _scored("thresholds", subject, recipe, flags)
    script.lines += [
        *lines,
        f"result = ms.bands(scores, cutoffs{own})",
        f"corrected = ms.corrected_rates(scores, cutoffs, rule{own}, seed=recipe.seed)",
        _ALL_SAID,
        "print(corrected)",
    ]
    return script


def _rule_flags(rule: Targets | Cost) -> list[str]:
    if isinstance(rule, Targets):
        return ["--sensitivity", repr(rule.sensitivity), "--specificity", repr(rule.specificity)]
    return ["--youden"] if rule == YOUDEN else ["--cost", repr(rule.miss)]


def _scored(command: str, subject: Subject, recipe: Recipe, flags: list[str]) -> Reproduction:
    """As far as `scores`."""
    script = Reproduction()
    opening = script.open(subject.cohort, subject.recipe if isinstance(subject, Discovery) else recipe)
    which: list[str] | None = []
    if isinstance(subject, Discovery):
        script.lines.append("scores = ms.discover(cohort, recipe).held_out")
    elif isinstance(subject, Scoring):
        others = {"reference": subject.reference, "trained_on": subject.trained_on}
        name, answers = script.load(subject.signature), _scoring_flags(subject.options, **others)
        which = None if answers is None else ["--signature", name, *answers]
        script.apply("scoring", subject.options, **others)
        script.lines += [f"recipe = ms.Recipe.load({opening[-1]!r})"] * any(others.values())
        script.lines.append("scores, notes = scoring.for_judging()")
    else:
        which = [f"--score={subject.name}", *[f"--direction={subject.name}=lower"] * (subject.sign < 0)]
        column = f"{subject.name!r}, direction={subject.direction!r}"
        script.lines.append(f"scores = ms.Scores.from_column(cohort, {column})")
    script.arguments = None if which is None else [command, *opening, *which, *flags]
    return script


def _of_validation(result: Validation) -> Reproduction:
    script = Reproduction()
    signature, openings, answers = script.load(result.signature), [], []
    for number, (scores, options, reference) in enumerate(
        zip(result.cohorts, result.options, result.references, strict=True), 1
    ):
        openings.append(script.open(scores.cohort, Recipe()))
        others = {"reference": reference, "trained_on": result.trained_on}
        answers.append(_scoring_flags(options, **others))
        script.apply(f"scoring_{number}", options, **others)
    scorings = ", ".join(f"scoring_{number + 1}" for number in range(len(openings)))
    script.lines += [f"result = ms.summarise_validation([{scorings}], by_study={result.by_study})", _ALL_SAID]
    # The command takes one file a cohort, and one set of answers for them all.
    first = answers[0]
    if first is not None and all(one == first for one in answers) and all(len(one) == 3 for one in openings):
        data, recipes = [one[0] for one in openings], [word for one in openings for word in one[1:]]
        script.arguments = [
            "validate",
            signature,
            *data,
            *recipes,
            *first,
            *["--whole"] * (not result.by_study),
        ]
    return script


def _scoring_flags(options: ScoringOptions, **others: Cohort | None) -> list[str] | None:
    """None if one of the `others` is more than a flag can read: several files, or shaped."""
    given = {name.replace("_", "-"): cohort for name, cohort in others.items() if cohort}
    if any(len(cohort.sources) > 1 or cohort.plan != Plan() for cohort in given.values()):
        return None
    flags = [f"--{name}={_data(cohort)[0]}" for name, cohort in given.items()]
    for name, value in options.model_dump(exclude_defaults=True).items():
        if isinstance(value, dict):
            flags += [f"--{name.removesuffix('s')}={marker}={answer}" for marker, answer in value.items()]
        else:
            flags.append(f"--{name.replace('_', '-')}={value}")
    return flags


def _data(cohort: Cohort) -> list[str]:
    """A name that starts with a dash would be read as an option."""
    return [f"./{name}" if name.startswith("-") else name for name in cohort.sources or [cohort.name]]
