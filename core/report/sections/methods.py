"""The methods, written from what ran."""

import platform
from collections.abc import Iterator
from importlib.metadata import version

import pandas as pd

from markerscope.core.cohort.checks import how_counted
from markerscope.core.cohort.draft import counted
from markerscope.core.discovery.describe import label
from markerscope.core.discovery.results.permutation import Permutation
from markerscope.core.discovery.results.resplit import Resplit
from markerscope.core.discovery.results.sizes import SizeCurve
from markerscope.core.discovery.results.stability import Stability
from markerscope.core.errors import listed
from markerscope.core.evaluation.cutoffs import YOUDEN, Cost, Targets
from markerscope.core.evaluation.small_samples import FEW, is_small
from markerscope.core.evaluation.uncertainty import SHARED_TRAINING
from markerscope.core.evaluation.validation import Validation
from markerscope.core.explore.sample_size import riley
from markerscope.core.report.document import Block, Table, Text
from markerscope.core.report.evidence import Evidence
from markerscope.core.report.privacy import source_text
from markerscope.core.report.sections import recipe_text
from markerscope.core.report.sections.robustness import at_time

_LIBRARIES = ("numpy", "scipy", "pandas", "numba", "scikit-learn", "statsmodels", "pymare")
_EXPECTED_AUROC = 0.8
"""For the sample size. The AUROC that was found would make a lucky result look well powered."""


def methods(evidence: Evidence) -> Iterator[Block]:
    run = evidence.run
    parts = {
        "Data": _data(evidence),
        "Preparation": recipe_text.preparation(run) if run else (),
        "Selection and model": recipe_text.modelling(run) if run else (),
        "Internal validation": recipe_text.nesting(run, evidence.runs_tried) if run else (),
        "The score": _score(evidence),
        "Measures of performance": _measures(evidence),
        "Cut-offs": _cutoffs(evidence),
    }
    for heading, sentences in parts.items():
        if text := " ".join(sentences):
            yield Text(heading, "heading")
            yield Text(text)
    if evidence.analyses:
        yield Text("Further analyses", "heading")
        yield from map(Text, _further(evidence))
    note = (
        "A cohort's hash covers every cell and each column's role. The versions are those that made this "
        "report."
    )
    yield Table("Software, seed and data", pd.DataFrame(_record(evidence), columns=["Item", "Value"]), note)


def _data(evidence: Evidence) -> Iterator[str]:
    cohort = evidence.cohort
    source = "" if cohort.sources == (cohort.name,) else f", read from {source_text(cohort)},"
    yield (
        f"The {'simulated ' * cohort.simulated}cohort {cohort.name}{source} has "
        f"{counted(cohort.n, 'patient')} with a known outcome, of whom {cohort.events:,} "
        f"({cohort.events / cohort.n:.1%}) had the event ({cohort.outcome_names[1]})."
    )
    if cohort.n < (~pd.isna(cohort.y)).sum():
        yield how_counted(cohort)
    if evidence.run:
        size = len(evidence.run.signature.terms)
        needed = riley(parameters=size, prevalence=cohort.events / cohort.n, auc=_EXPECTED_AUROC)
        yield (
            f"By the criteria of Riley et al. (2020), a model of {counted(size, 'marker')} chosen in "
            f"advance, with an AUROC of {_EXPECTED_AUROC}, needs {needed.n:,} patients at this "
            "prevalence. This cohort has "
            f"{'that many, though choosing the markers takes more' if cohort.n >= needed.n else 'fewer'}."
        )


def _score(evidence: Evidence) -> Iterator[str]:
    scores, scoring = evidence.scores, evidence.scoring
    if scoring:
        yield f"{scoring.signature.name} was applied as locked, with no refitting or recalibration."
        yield from scoring.for_judging()[1]
        if filled := int((scores.used & scoring.missing.any(axis=1)).sum()):
            yield f"Missing values were filled, as the signature sets out, for {counted(filled, 'patient')}."
        if scores.basis == "apparent":
            yield "These patients were in its training data, so every result is optimistic."
    elif scores.basis == "column":
        yield (
            f"{scores.name} is a column of the table, read as {scores.direction} is worse. Patients "
            "without a value were left out. If it was built or picked by looking at these patients, its "
            "results are optimistic."
        )


def _measures(evidence: Evidence) -> Iterator[str]:
    repeats, comparisons = evidence.scores.repeats, evidence.judgement.comparisons
    yield (
        "Discrimination is the area under the ROC curve (AUROC), with a 95% interval after DeLong et al. "
        "(1988)."
    )
    if repeats is not None:
        yield from _widening(len(repeats) > 1, evidence.cohort.studies is not None)
    if comparisons:
        ways = listed(
            (f"{one.comparator.name} ({one.comparator.direction} is worse)" for one in comparisons), 50
        )
        yield (
            f"The score was compared with {ways}, each on the patients who have both, by DeLong's paired "
            "test. Comparators were not imputed."
        )
    if evidence.added:
        yield (
            "Added value compares cross-validated logistic models of the strongest comparator with and "
            "without the score, in the same folds, by the AUROC, the continuous NRI and the IDI (Pencina "
            "et al. 2008)."
        )
    if evidence.subgroups:
        columns = listed(groups.column for groups in evidence.subgroups)
        yield f"AUROCs were compared between groups of {columns} by Cochran's test."
    if evidence.calibration:
        yield (
            "Calibration is the slope and intercept of a logistic regression on the predicted log odds, "
            "with the Brier score and a lowess curve. Net benefit follows Vickers and Elkin (2006)."
        )
    yield from evidence.omitted


def _widening(repeated: bool, studies: bool) -> Iterator[str]:
    """As `evaluation.uncertainty` does it."""
    training = "the variance between repeats" if repeated else "DeLong's variance once more"
    allowance = (
        f"the larger of {training} and that between studies (Obuchowski 1997)" if studies else training
    )
    yield (
        "Cross-validated scores share their training patients, so the variance of an AUROC is "
        f"{SHARED_TRAINING} times DeLong's. For the choice of training set, {allowance} is added."
    )
    floor = ", and its variance is at least that between studies" * studies
    yield f"A difference is widened likewise, by no more than its cross-validated scores are{floor}."
    if studies:
        yield (
            "The interval also takes in that of the AUROC within studies (van Elteren's weights), and the "
            "verdict against a comparator rests on the difference within studies."
        )
    if repeated:
        yield "AUROCs are means over the repeats. Counts of patients are from the repeat nearest that mean."


def _cutoffs(evidence: Evidence) -> Iterator[str]:
    rule = evidence.rule
    if not evidence.tuned:
        yield "The cut-offs are those that were locked with the signature."
    elif isinstance(rule, Targets):
        yield (
            "The cut-offs were chosen on these patients, for a sensitivity of at least "
            f"{100 * rule.sensitivity:g}% at rule-out and a specificity of at least "
            f"{100 * rule.specificity:g}% at rule-in."
        )
    elif rule == YOUDEN:
        yield "One cut-off was chosen on these patients, for the largest sum of sensitivity and specificity."
    elif isinstance(rule, Cost):
        yield (
            f"One cut-off was chosen on these patients, counting a missed event as {rule.miss:g} false "
            "alarms."
        )
    else:
        yield "The cut-offs were set by hand, and are treated as tuned to the rates that they reach here."
    if evidence.tuned:
        yield (
            "The optimism of that choice was estimated by making it again in repeated cross-validation, and "
            "subtracted to give the corrected rates."
        )
    yield "Proportions have Clopper and Pearson's intervals, and likelihood ratios the log interval."
    if evidence.prevalence is not None:
        yield f"Risks and shares were restated for a prevalence of {evidence.prevalence:.1%}, by Bayes' rule."


def _further(evidence: Evidence) -> Iterator[str]:
    for selection in evidence.of_kind(Stability):
        recipe, when = selection.recipe, at_time(selection.cohort, evidence.cohort)
        yield (
            f"For stability selection{when}, {recipe_text.subsampling(recipe)}. Missing values took "
            f"{recipe_text.FILLS[recipe.impute]}, once for all patients (seed {recipe.seed})."
            + " The comparators and numeric covariates were candidates too."
            * recipe.with_scores
        )
    for splits in evidence.of_kind(Resplit):
        yield recipe_text.splitting(splits)
    for chance in evidence.of_kind(Permutation):
        within = "" if chance.cohort.studies is None else " within each study"
        yield (
            f"The permutation test shuffled outcomes between patients{within} {len(chance.null):,} times, "
            "and repeated the whole cross-validation each time. Its p counts the real data as one of the "
            "shuffles."
        )
    for curve in evidence.of_kind(SizeCurve):
        yield (
            f"The nested analysis was repeated on the same folds for panels of {listed(curve.sizes, 20)} "
            "markers."
        )
    for result in evidence.of_kind(Validation):
        names = listed((scores.cohort.name for scores in result.cohorts), 20)
        yield (
            f"The signature was applied unchanged to {names}. Healthy controls, and patients recognised from "
            "training or from an earlier cohort, were left out."
            + " The studies' AUROCs were pooled on the logit scale with random effects (REML)."
            * bool(result.summary)
        )
        if any(part.auroc and is_small(part.auroc) for part in result.parts):
            yield (
                f"Studies with under {FEW} patients of an outcome have Newcombe's (2006) interval. In a "
                "summary, each has the variance expected at the studies' mean AUROC."
            )


def _record(evidence: Evidence) -> Iterator[tuple[str, str]]:
    yield "markerscope", version("markerscope")
    yield "Python", platform.python_version()
    yield "Libraries", ", ".join(f"{name} {version(name)}" for name in _LIBRARIES)
    yield "Seed", str(evidence.run.recipe.seed if evidence.run else evidence.seed)
    yield from ((f"SHA-256 of {cohort.name}", cohort.hash) for cohort in evidence.cohorts)
    yield from ((f"Credit for {one.name}", one.credit) for one in evidence.cohorts if one.credit)
    if evidence.run:
        yield "Recipe", label(evidence.run.recipe)
