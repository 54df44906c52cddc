"""The page's answer, and what the checks found."""

import streamlit as st

from markerscope.core.cohort.checks import check
from markerscope.core.cohort.cohort import Cohort
from markerscope.core.cohort.draft import counted
from markerscope.core.cohort.findings import DUPLICATE_ROWS, GIVEAWAY, REPEATED_PATIENTS, Finding
from markerscope.core.cohort.steps import UndoRemedy
from markerscope.core.errors import listed
from markerscope.dashboard.views.cohort.history import apply, state_key
from markerscope.dashboard.widgets.background import background
from markerscope.dashboard.widgets.layout import Tone, answer
from markerscope.dashboard.widgets.text import md
from markerscope.dashboard.workspace import Workspace

_SHOWN, _MOST = 4, 60
_TITLES = {
    GIVEAWAY: "Gives away the outcome",
    REPEATED_PATIENTS: "Repeated patients",
    DUPLICATE_ROWS: "Duplicate rows",
    "very_strong": "Suspiciously strong",
    "study_confounding": "Outcome tied to study or batch",
    "informative_missingness": "Missing values predict the outcome",
    "few_events": "Small numbers",
    "order": "Sorted by outcome",
    "no_outcome": "No outcome",
}
_BADGES = {"problem": ":red-badge[Problem]", "caution": ":orange-badge[Caution]", "note": ":gray-badge[Note]"}


def show(workspace: Workspace, cohort: Cohort) -> None:
    findings = background(
        workspace, ("checks", state_key(cohort)), "Checking the data", lambda _: check(cohort)
    )
    if findings is None:
        return
    worries = [finding for finding in findings if finding.severity != "note"]
    grave = any(finding.severity == "problem" for finding in worries)
    tone: Tone = "caution" if grave or not cohort.n else "neutral" if worries else "good"
    answer(f"{_who(cohort)}{_verdict(cohort, worries)}.", tone)
    if not findings:
        return
    with st.container(border=True):
        for position, finding in enumerate(findings[:_SHOWN]):
            _finding(workspace, cohort, finding, position)
        if len(findings) > _SHOWN:
            with st.expander(counted(len(findings) - _SHOWN, "more finding")):
                for position, finding in enumerate(findings[_SHOWN:_MOST], _SHOWN):
                    _finding(workspace, cohort, finding, position)
                if len(findings) > _MOST:
                    st.caption("The import log lists every other column that was left out.")


def _who(cohort: Cohort) -> str:
    if not cohort.n:
        return f"There are {counted(len(cohort.table), 'sample')} and no outcome yet"
    studies = 0 if cohort.studies is None else len(set(cohort.studies[cohort.counted]))
    where = f" in {studies} studies" * (studies > 1)
    share = f"{cohort.events / cohort.n:.0%}"
    return f"Of {counted(cohort.n, 'patient')}{where}, {cohort.events:,} ({share}) had the event"


def _verdict(cohort: Cohort, worries: list[Finding]) -> str:
    if not cohort.n:
        return ": choose one under Roles, or make one under Shape"
    dealt_with = sum(finding.remedy == "applied" for finding in worries)
    parts = [f"{counted(len(worries) - dealt_with, 'thing')} to keep in mind"] * (len(worries) > dealt_with)
    parts += [f"dealt with {counted(dealt_with, 'hazard')}"] * bool(dealt_with)
    found = "found " * (len(worries) > dealt_with)
    return f"; the checks {found}{listed(parts)}" if parts else "; the checks found nothing to worry about"


def _finding(workspace: Workspace, cohort: Cohort, finding: Finding, position: int) -> None:
    applied = finding.remedy == "applied"
    badge = ":green-badge[Dealt with]" if applied else _BADGES[finding.severity]
    text, action = st.columns([5, 1], vertical_alignment="center") if applied else (st.container(), None)
    text.markdown(f"{badge} **{_TITLES[finding.code]}.** {md(finding.message)}")
    if action:
        label = "Put it back" if finding.code == GIVEAWAY else "Count apart"
        place = action.container(horizontal_alignment="right")
        if place.button(label, key=f"undo-remedy-{position}", icon=":material/undo:", type="tertiary"):
            apply(workspace, cohort, UndoRemedy(code=finding.code, columns=finding.columns))
