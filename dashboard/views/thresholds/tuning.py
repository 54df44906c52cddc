"""The controls that set the cut-offs, and what they have set."""

from dataclasses import dataclass

import streamlit as st

from markerscope.core.evaluation.cutoffs import YOUDEN, Cost, Rule, Targets, choose_cutoffs
from markerscope.core.scores import Scores
from markerscope.core.signature import Cutoffs
from markerscope.core.workspace.saved import CutoffRule
from markerscope.dashboard.widgets.score_picker import Choice
from markerscope.dashboard.workspace import Workspace

LOCKED, TARGETS, BALANCE, COST, HAND = "Locked", "Targets", "Youden", "Cost", "By hand"


@dataclass(frozen=True)
class Tuning:
    cutoffs: Cutoffs
    locked: Cutoffs | None
    rule: Rule | None
    """None when the cut-offs are the locked ones or were set by hand."""
    prevalence: float | None


def controls(workspace: Workspace, choice: Choice) -> Tuning:
    """Draw the controls, and keep `workspace.cutoffs` in step with them."""
    scores, key = choice.scores, choice.scores.key
    # The discovered signature's own cut-offs were tuned on these patients, so they are no benchmark.
    locked = choice.signature.cutoffs if choice.signature and not choice.apparent else None
    untouched = LOCKED if locked else TARGETS
    prevalence = _prevalence(choice)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        method = (
            st.segmented_control(
                "Set cut-offs by",
                [LOCKED] * bool(locked) + [TARGETS, BALANCE, COST, HAND],
                required=True,
                size="large",
                key=_method_key(workspace, scores, untouched),
                persist_state="session",
                help="Targets give three bands. Youden gives one cut-off, with the largest sum of "
                "sensitivity and specificity; Cost gives one with the least harm. Dragging a handle "
                "sets them by hand.",
            )
            or untouched
        )
        rule = _rule(method, key, prevalence)
        if method == HAND:
            cutoffs = workspace.cutoffs.get(key) or _automatic(scores, locked, untouched, None)
            _typed(workspace, scores, cutoffs)
        else:
            cutoffs = _automatic(scores, locked, method, rule)
            if method == untouched and rule in (None, Targets()):
                workspace.cutoffs.pop(key, None)
            else:
                workspace.cutoffs[key] = cutoffs
    st.session_state[f"shown-{key}"] = workspace.cutoffs.get(key)
    workspace.rules[key] = CutoffRule(rule=rule, prevalence=prevalence)
    return Tuning(cutoffs, locked, rule, prevalence)


def set_by_hand(workspace: Workspace, scores: Scores, cutoffs: Cutoffs) -> None:
    workspace.cutoffs[scores.key] = cutoffs
    st.session_state[f"method-{scores.key}"] = HAND


def _method_key(workspace: Workspace, scores: Scores, untouched: str) -> str:
    """Cut-offs that these controls didn't set, from a saved workspace or another tab, show as set by hand."""
    key, kept = f"method-{scores.key}", workspace.cutoffs.get(scores.key)
    if kept and kept != st.session_state.get(f"shown-{scores.key}"):
        st.session_state[key] = HAND
    st.session_state.setdefault(key, HAND if kept else untouched)
    return key


def _automatic(scores: Scores, locked: Cutoffs | None, method: str, rule: Rule | None) -> Cutoffs:
    return locked if locked and method == LOCKED else choose_cutoffs(scores, rule or Targets())


def _rule(method: str, key: str, prevalence: float | None) -> Rule | None:
    if method == TARGETS:
        default = Targets()
        return Targets(
            sensitivity=_percent("Rule-out sensitivity, %", default.sensitivity, f"sensitivity-{key}"),
            specificity=_percent("Rule-in specificity, %", default.specificity, f"specificity-{key}"),
        )
    if method == COST:
        label = "False alarms as bad as one missed event"
        miss = st.number_input(
            label, 0.01, 1e4, 10.0, 1.0, "%g", f"cost-{key}", persist_state="session", width=280
        )
        return Cost(miss=miss, prevalence=prevalence)
    return YOUDEN if method == BALANCE else None


def _percent(label: str, default: float, key: str) -> float:
    typed = st.number_input(
        label, 0.0, 100.0, 100 * default, 1.0, "%g", key, persist_state="session", width=170
    )
    return typed / 100


def _typed(workspace: Workspace, scores: Scores, cutoffs: Cutoffs) -> None:
    unit = 100 if scores.is_risk else 1

    def take(field: str, key: str) -> None:
        value = float(f"{st.session_state[key] / unit:.15g}")
        moved = cutoffs.but(**{field: value})
        crossed = scores.sign * (moved.rule_in - moved.rule_out) < 0
        set_by_hand(workspace, scores, Cutoffs(rule_out=value, rule_in=value) if crossed else moved)

    for field, value in cutoffs:
        key = f"{field}-{scores.key}"
        st.session_state[key] = float(f"{value * unit:.15g}")
        label = field.replace("_", "-").capitalize() + " cut-off" + ", %" * scores.is_risk
        st.number_input(label, step=1.0, format="%g", key=key, on_change=take, args=(field, key), width=170)


def _prevalence(choice: Choice) -> float | None:
    scores = choice.scores
    typed = choice.row.number_input(
        "Your prevalence, %",
        0.01,
        99.99,
        None,
        1.0,
        "%g",
        f"prevalence-{scores.cohort.name}-{scores.cohort.roles.outcome}",
        help="How many in 100 of your own patients have the event. Empty means the same as in this cohort.",
        placeholder=f"{100 * scores.events / scores.n:.3g} here",
        persist_state="session",
        width=170,
    )
    return None if typed is None else typed / 100
