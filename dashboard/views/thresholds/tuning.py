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
_CONTROLS = ("method", "sensitivity", "specificity", "cost", "prevalence")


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
    _recall(workspace, scores, untouched)
    prevalence = _prevalence(choice)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        method = (
            st.segmented_control(
                "Set cut-offs by",
                [LOCKED] * bool(locked) + [TARGETS, BALANCE, COST, HAND],
                required=True,
                size="large",
                key=f"method-{key}",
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
    workspace.rules[key] = CutoffRule(rule=rule, prevalence=prevalence)
    st.session_state[f"shown-{key}"] = (workspace.cutoffs.get(key), workspace.rules[key]), _showing(key)
    return Tuning(cutoffs, locked, rule, prevalence)


def set_by_hand(workspace: Workspace, scores: Scores, cutoffs: Cutoffs) -> None:
    workspace.cutoffs[scores.key] = cutoffs
    workspace.rules[scores.key] = workspace.rules.get(scores.key, CutoffRule()).but(rule=None)


def _recall(workspace: Workspace, scores: Scores, untouched: str) -> None:
    """Make the controls show what they didn't set: a saved workspace's, or that of another tab or visit."""
    key, state = scores.key, st.session_state
    kept, setting = held = workspace.cutoffs.get(key), workspace.rules.get(key)
    shown, controls = state.get(f"shown-{key}", (None, None))
    if held == shown or (shown and controls != _showing(key)):  # what the user has just changed comes first
        return
    rule = setting and setting.rule
    # A score that is new to the page starts from the prevalence last given for this outcome.
    state[f"prevalence-{key}"] = state.get(f"prevalence-of-{scores.cohort.hash}")
    if setting:
        state[f"prevalence-{key}"] = setting.prevalence and _in_percent(setting.prevalence)
    if not rule or (kept and kept != choose_cutoffs(scores, rule)):
        state[f"method-{key}"] = HAND if kept else untouched
    elif isinstance(rule, Targets):
        state.update({f"{name}-{key}": _in_percent(share) for name, share in rule})
        state[f"method-{key}"] = TARGETS
    elif rule == YOUDEN:
        state[f"method-{key}"] = BALANCE
    else:
        state[f"method-{key}"], state[f"cost-{key}"] = COST, rule.miss


def _in_percent(share: float) -> float:
    return float(f"{100 * share:.15g}")


def _showing(key: str) -> list[object]:
    return [st.session_state.get(f"{name}-{key}") for name in _CONTROLS]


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
        return Cost(miss=_number(label, 10.0, (0.01, 1e4), f"cost-{key}", 280), prevalence=prevalence)
    return YOUDEN if method == BALANCE else None


def _percent(label: str, default: float, key: str) -> float:
    return _number(label, 100 * default, (0.0, 100.0), key, 170) / 100


def _number(label: str, default: float, limits: tuple[float, float], key: str, width: int) -> float:
    st.session_state.setdefault(key, default)
    return st.number_input(
        label, *limits, step=1.0, format="%g", key=key, persist_state="session", width=width
    )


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
        f"prevalence-{scores.key}",
        help="How many in 100 of your own patients have the event. Empty means the same as in this cohort.",
        placeholder=f"{100 * scores.events / scores.n:.3g} here",
        persist_state="session",
        width=170,
    )
    st.session_state[f"prevalence-of-{scores.cohort.hash}"] = typed
    return None if typed is None else typed / 100
