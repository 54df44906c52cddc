"""Everything that a report states, computed once."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import TypeVar

from markerscope.core.cohort import vocabulary
from markerscope.core.cohort.checks import check
from markerscope.core.cohort.cohort import Cohort
from markerscope.core.cohort.findings import Finding
from markerscope.core.cohort.shaping import apply_step
from markerscope.core.cohort.steps import KeepTimes
from markerscope.core.discovery.result import Discovery
from markerscope.core.discovery.results.permutation import Permutation
from markerscope.core.discovery.results.sizes import SizeCurve
from markerscope.core.errors import UserError
from markerscope.core.evaluation.added_value import AddedValue, added_value
from markerscope.core.evaluation.bands import Bands, bands
from markerscope.core.evaluation.calibration import Calibration, calibration
from markerscope.core.evaluation.cutoffs import Rule, Targets, choose_cutoffs
from markerscope.core.evaluation.optimism import Rates, corrected_rates
from markerscope.core.evaluation.risks import as_risk
from markerscope.core.evaluation.subgroups import Subgroups, subgroups
from markerscope.core.evaluation.validation import Validation
from markerscope.core.evaluation.verdict import Judgement, judge
from markerscope.core.report.privacy import is_identifying
from markerscope.core.scores import Scores
from markerscope.core.scoring import Scoring
from markerscope.core.signature import Cutoffs, Signature
from markerscope.core.workspace.saved import Analysis

T = TypeVar("T")
Subject = Discovery | Scoring | Scores
"""What a report is about: a discovered signature, a locked one applied to a cohort, or any other scores."""


@dataclass(eq=False)
class Evidence:
    subject: Subject
    analyses: Sequence[Analysis]
    given_cutoffs: Cutoffs | None
    given_rule: Rule | None
    prevalence: float | None
    runs_tried: int | None
    patients: bool
    seed: int
    omitted: list[str] = field(default_factory=list)
    """The analyses that this cohort can't support, and why."""

    @property
    def run(self) -> Discovery | None:
        return self.subject if isinstance(self.subject, Discovery) else None

    @property
    def scoring(self) -> Scoring | None:
        return self.subject if isinstance(self.subject, Scoring) else None

    @property
    def signature(self) -> Signature | None:
        return None if isinstance(self.subject, Scores) else self.subject.signature

    @cached_property
    def scores(self) -> Scores:
        if isinstance(self.subject, Scoring):
            return self.subject.for_judging()[0]
        return self.subject.held_out if isinstance(self.subject, Discovery) else self.subject

    @property
    def cohort(self) -> Cohort:
        return self.scores.cohort

    @property
    def cohorts(self) -> list[Cohort]:
        """The report's own, then any others that validate the signature."""
        others = (scores.cohort for one in self.of_kind(Validation) for scores in one.cohorts)
        return list({cohort.hash: cohort for cohort in (self.cohort, *others)}.values())

    @property
    def simulated(self) -> bool:
        trained = self.signature is not None and self.signature.origin.simulated
        return trained or any(cohort.simulated for cohort in self.cohorts)

    def of_kind(self, kind: type[T]) -> list[T]:
        return [analysis for analysis in self.analyses if isinstance(analysis, kind)]

    @cached_property
    def validations(self) -> list[Validation]:
        """A discovery is validated at the cut-offs that the report gives it, which its own patients set."""
        found = self.of_kind(Validation)
        if not self.run:
            return found
        return [replace(one, signature=one.signature.but(cutoffs=self.bands.cutoffs)) for one in found]

    @cached_property
    def findings(self) -> list[Finding]:
        return check(self.cohort)

    @cached_property
    def judgement(self) -> Judgement:
        return judge(self.scores)

    @cached_property
    def added(self) -> AddedValue | None:
        """To the strongest comparator."""
        if not self.judgement.comparisons:
            return None
        name = self.judgement.comparisons[0].comparator.name
        return self._attempt("Added value", lambda: added_value(self.scores, name, seed=self.seed))

    @cached_property
    def calibration(self) -> Calibration | None:
        return self._attempt("Calibration", lambda: calibration(as_risk(self.scores, seed=self.seed)))

    @cached_property
    def subgroups(self) -> list[Subgroups]:
        """By study, sex and age, which are settled in advance so that none is picked for its result."""
        roles, patterns = self.cohort.roles, (vocabulary.SEX, vocabulary.AGE)
        people = [
            name for pattern in patterns for name in roles.covariates if vocabulary.means(name, pattern)
        ]
        found = (
            self._attempt(f"The AUROC by {name}", partial(subgroups, self.scores, name))
            for name in filter(None, [roles.study, *people])
            if name != self.scores.name and not is_identifying(self.cohort, name)
        )
        return [one for one in found if one and len(one.groups) > 1]

    @cached_property
    def locked(self) -> Bands | None:
        """At cut-offs fixed elsewhere. A discovery's own were tuned here, so they are no benchmark."""
        cutoffs = self.scoring and self.scoring.signature.cutoffs
        return bands(self.scores, cutoffs, prevalence=self.prevalence) if cutoffs else None

    @property
    def rule(self) -> Rule | None:
        """None for cut-offs that were locked or set by hand."""
        return self.given_rule or (None if self.given_cutoffs or self.locked else Targets())

    @cached_property
    def tuned(self) -> Bands | None:
        """At cut-offs that were chosen on these patients."""
        cutoffs = self.given_cutoffs or (self.rule and choose_cutoffs(self.scores, self.rule))
        if not cutoffs or (self.locked and cutoffs == self.locked.cutoffs and not self.rule):
            return None
        return bands(self.scores, cutoffs, prevalence=self.prevalence)

    @property
    def bands(self) -> Bands:
        result = self.tuned or self.locked
        assert result
        return result

    @cached_property
    def corrected(self) -> dict[str, Rates] | None:
        if not self.tuned:
            return None
        cutoffs = self.tuned.cutoffs
        return corrected_rates(self.scores, cutoffs, self.rule, prevalence=self.prevalence, seed=self.seed)

    def _attempt(self, name: str, compute: Callable[[], T]) -> T | None:
        try:
            return compute()
        except UserError as error:
            self.omitted.append(f"{name} is left out. {error}")
            return None


def bears_on(analysis: Analysis, subject: Subject) -> bool:
    """Whether a result is of the same signature, run or cohort, or of one of the cohort's time points."""
    if isinstance(analysis, Validation):
        if isinstance(subject, Scores):
            return False
        return subject.signature.model_key == analysis.signature.model_key
    cohort = subject.cohort
    if isinstance(analysis, Permutation | SizeCurve):
        same = isinstance(subject, Discovery) and analysis.recipe == subject.recipe
        return same and analysis.cohort.hash == cohort.hash
    if analysis.cohort.hash == cohort.hash:
        return True
    steps, other = analysis.cohort.plan.steps, analysis.cohort
    if other.name != cohort.name or steps[:-1] != cohort.plan.steps or not steps:
        return False
    return isinstance(steps[-1], KeepTimes) and apply_step(cohort, steps[-1]).hash == other.hash
