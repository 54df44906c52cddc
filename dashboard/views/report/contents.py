"""What the workspace holds about the chosen score."""

from dataclasses import dataclass
from functools import partial

import streamlit as st

from markerscope.core.cohort.cohort import Cohort
from markerscope.core.discovery.describe import label
from markerscope.core.discovery.result import Discovery
from markerscope.core.discovery.results.permutation import Permutation
from markerscope.core.discovery.results.resplit import Resplit
from markerscope.core.discovery.results.sizes import SizeCurve
from markerscope.core.discovery.results.stability import Stability
from markerscope.core.errors import listed
from markerscope.core.evaluation.validation import Validation
from markerscope.core.report.evidence import Subject, bears_on
from markerscope.core.report.sections.robustness import at_time
from markerscope.core.scores import Scores
from markerscope.core.signature import Cutoffs
from markerscope.core.workspace.saved import Analysis, CutoffRule
from markerscope.dashboard import navigation
from markerscope.dashboard.widgets.score_picker import Choice
from markerscope.dashboard.workspace import Workspace


@dataclass(frozen=True)
class Held:
    subject: Subject
    key: str
    cutoffs: Cutoffs | None
    setting: CutoffRule
    analyses: dict[str, Analysis]
    """By the workspace's keys, oldest first."""
    names: dict[str, str]
    """By the same keys."""

    @classmethod
    def of(cls, workspace: Workspace, choice: Choice) -> "Held":
        scores = choice.scores
        subject = choice.scoring or (workspace.run if choice.apparent else None) or scores
        analyses = {
            key: analysis
            for key, analysis in list(workspace.analyses.items())
            if workspace.memo(("bears on", analysis, scores.key), partial(bears_on, analysis, subject))
            and not _superseded(workspace, analysis)
        }
        names: dict[str, str] = {}
        for key, analysis in analyses.items():
            name = _name(analysis, scores.cohort)
            namesakes = sum(taken.startswith(name) for taken in names.values())
            names[key] = name + f" ({namesakes + 1})" * bool(namesakes)
        setting = workspace.rules.get(scores.key, CutoffRule())
        return cls(subject, scores.key, workspace.cutoffs.get(scores.key), setting, analyses, names)


def pick(held: Held) -> list[str]:
    """The keys of the further results to report: by default, the latest of each kind."""
    if not held.analyses:
        return []
    latest = {
        (type(one), isinstance(one, Resplit) and not one.markers): key for key, one in held.analyses.items()
    }
    chosen = st.multiselect(
        "Further results to include",
        list(held.names.values()),
        [held.names[key] for key in latest.values()],
        key=f"report-results-{held.key}-{hash(tuple(held.analyses))}",
        persist_state="session",
        placeholder="None",
    )
    return [key for key, name in held.names.items() if name in chosen]


def suggest(held: Held) -> None:
    """Links to the pages whose results would join the report."""
    kinds = set(map(type, held.analyses.values()))
    with st.container(horizontal=True):
        if not held.cutoffs:
            navigation.link("thresholds", "Tune its cut-offs")
        wanted = {"stability": Stability, "a test against chance": Permutation}
        lacking = [name for name, kind in wanted.items() if kind not in kinds]
        if isinstance(held.subject, Discovery) and lacking:
            navigation.link("stability", f"Add {listed(lacking)}")
        if not isinstance(held.subject, Scores) and Validation not in kinds:
            navigation.link("validate", "Add a test in other cohorts")


def _superseded(workspace: Workspace, analysis: Analysis) -> bool:
    """A validation in a cohort that has been reshaped since."""
    cohorts = [scores.cohort for scores in analysis.cohorts] if isinstance(analysis, Validation) else []
    return any(cohort.name in workspace.cohorts and not workspace.holds(cohort) for cohort in cohorts)


def _name(analysis: Analysis, cohort: Cohort) -> str:
    if isinstance(analysis, Validation):
        return f"Validation in {listed((scores.cohort.name for scores in analysis.cohorts), 3)}"
    when = at_time(analysis.cohort, cohort)
    match analysis:
        case Permutation():
            return f"Permutation test, {len(analysis.null):,} shuffles"
        case SizeCurve():
            return "Panel sizes"
        case Stability():
            return "; ".join([f"Stability{when}", *label(analysis.recipe).split("; ")[1:]])
        case Resplit():
            return f"Splits of {listed(analysis.markers, 3) or 'a nested selection'}{when}"
