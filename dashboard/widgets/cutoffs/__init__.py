"""Two handles on a score's distribution. All that they change is redrawn in the browser."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import streamlit as st

from markerscope.core.arrays import Floats
from markerscope.core.evaluation.bands import Bands, score_text
from markerscope.core.evaluation.cutoffs import Ladder
from markerscope.core.evaluation.distribution import Distribution
from markerscope.core.figures import theme
from markerscope.core.scores import BASIS_WORDS, Scores
from markerscope.core.signature import Cutoffs
from markerscope.dashboard.workspace import Workspace


def _read(*names: str) -> str:
    return "\n".join(Path(__file__).with_name(name).read_text("utf-8") for name in names)


# One module is served inline, so the scripts are joined rather than importing each other.
_PARTS = _read("layout.html"), _read("style.css"), _read("statistics.js", "drawing.js", "handles.js")


def cutoff_handles(
    workspace: Workspace,
    result: Bands,
    *,
    own_prevalence: bool,
    locked: Cutoffs | None,
    on_release: Callable[[Cutoffs], None],
) -> None:
    """`on_release` gets the new cut-offs when a handle is let go, before the page reruns."""
    scores, key = result.scores, f"handles-{result.scores.key}"
    axis, ladder, stops = workspace.memo(("handles", scores.key), lambda: _prepare(scores))
    pair = [result.cutoffs.rule_out, result.cutoffs.rule_in]
    marks = [locked.rule_out, locked.rule_in] if locked else []
    oriented = np.unique(scores.sign * np.r_[stops, pair, marks])
    values, rungs, ticks = scores.sign * oriented + 0.0, ladder.rung(oriented), axis.ticks()
    data: dict[str, Any] = {
        "stops": {
            "value": values.tolist(),
            "text": [score_text(scores, value) for value in values],
            "place": axis.place_cutoffs(values).round(5).tolist(),
            "found": ladder.found[rungs].tolist(),
            "alarms": ladder.alarms[rungs].tolist(),
        },
        "cutoffs": pair,
        "locked": marks,
        "stamp": (st.session_state.get(key, {}).get("moved") or {}).get("stamp"),
        "events": scores.events,
        "others": scores.n - scores.events,
        "prevalence": result.prevalence if own_prevalence else None,
        "bars": [counts.tolist() for counts in axis.counts()],
        "ticks": [[float(axis.place(tick)), score_text(scores, tick)] for tick in ticks],
        "direction": scores.direction,
        "outcomes": scores.cohort.outcome_names[::-1],
        "axis": axis.title,
        "basis": f"{BASIS_WORDS[scores.basis]}, n = {scores.n:,}"
        + " · Simulated data" * scores.cohort.simulated,
        "colours": theme.BANDS | {"event": theme.EVENT, "other": theme.NO_EVENT, "curve": theme.SIGNATURE},
    }
    html, css, js = _PARTS
    st.components.v2.component("markerscope_cutoffs", html=html, css=css, js=js)(
        key=key,
        data=data,
        on_moved_change=lambda: on_release(Cutoffs.checked(st.session_state[key]["moved"]["cutoffs"])),
    )


def _prepare(scores: Scores) -> tuple[Distribution, Ladder, Floats]:
    axis = Distribution.of(scores)
    return axis, Ladder.of(*scores.observed()), axis.stops()
