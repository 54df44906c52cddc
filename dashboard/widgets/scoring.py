"""Applies a signature to a cohort, and asks about whatever stops it."""

from dataclasses import dataclass
from typing import Any

import streamlit as st

from markerscope.core.cohort.cohort import Cohort
from markerscope.core.errors import UserError
from markerscope.core.scoring import (
    MissingMarkers,
    NeedsReference,
    OtherScale,
    SameName,
    Scoring,
    ScoringOptions,
    apply_signature,
)
from markerscope.core.scoring.matching import has_markers
from markerscope.core.scoring.sites import training_sites
from markerscope.core.signature import Signature
from markerscope.core.workspace.saved import Answers
from markerscope.dashboard import navigation
from markerscope.dashboard.widgets.columns import pick_column
from markerscope.dashboard.widgets.text import md
from markerscope.dashboard.workspace import Workspace

_MOST_ASKED = 12


@dataclass(frozen=True)
class _Asker:
    workspace: Workspace
    signature: Signature
    cohort: Cohort
    key: str

    @property
    def answers(self) -> Answers:
        answers = self.workspace.answers.get(self.key, Answers())
        if answers.options.scale == "trust" and answers.given_for != self.cohort.hash:
            return answers.but(options=answers.options.but(scale="check"))
        return answers

    def answer(self, reference: str | None = None, **changes: Any) -> None:
        answers = self.answers
        reference = None if changes.get("site") else reference or answers.reference
        options = answers.options.but(**changes)
        self.workspace.answers[self.key] = Answers(
            options=options, reference=reference, given_for=self.cohort.hash
        )

    def undo(self) -> None:
        self.workspace.answers.pop(self.key, None)

    def button(self, label: str, hint: str, **changes: Any) -> None:
        st.button(label, key=f"{self.key}-{label}", help=hint, on_click=self.answer, kwargs=changes)

    def ask_columns(self, markers: tuple[str, ...]) -> None:
        numeric = self.cohort.table.select_dtypes("number").columns.tolist()
        if not numeric or len(markers) > _MOST_ASKED:
            return
        with st.expander("Choose the columns"):
            chosen = {
                name: pick_column(md(name), numeric, f"{self.key}-{self.cohort.hash}-{name}", optional=True)
                for name in markers
            }
            columns = self.answers.options.columns | {name: c for name, c in chosen.items() if c}
            self.button("Use these columns", "They must hold the same measurements.", columns=columns)

    def ask_scale(self, markers: tuple[str, ...]) -> None:
        options = self.answers.options
        with st.container(horizontal=True):
            if self.signature.harmonisation and options.scale != "match":
                hint = "For another platform: each marker gets the level and spread that it had in training."
                self.button("Match to training", hint, scale="match", site=None)
            with st.popover("Convert units"):
                factors = {
                    name: st.number_input(
                        md(f"Multiply {name} by"),
                        1e-12,
                        value=options.factors.get(name, 1.0),
                        format="%g",
                        key=f"{self.key}-factor-{name}",
                    )
                    for name in markers[:_MOST_ASKED]
                }
                factors = {name: f for name, f in (options.factors | factors).items() if f != 1}
                self.button("Convert", "From mg/dL to mg/L, for instance, is 10.", factors=factors)
            self.button("Take logs", "Every marker becomes log2(value + 1).", convert="log2")
            self.button("Undo logs", "Every marker is converted from log2(value + 1).", convert="antilog2")
            self.button("The scale is right", "Scores the values as they are.", scale="trust")

    def ask_same_sites(self) -> None:
        with st.container(horizontal=True):
            self.button("They are other sites", "Each is harmonised as a new site.", same_sites="no")
            self.button("They are the same sites", "Each is adjusted as in training.", same_sites="yes")

    def ask_site(self) -> None:
        """Offers each training study, and each study of an open cohort that has the markers."""
        choices: dict[str, dict[str, Any]] = {
            f"Training study {site}": {"site": site, "scale": "check"}
            for site in training_sites(self.signature)
        }
        for name, cohort in self.workspace.cohorts.items():
            if cohort.hash != self.cohort.hash and has_markers(self.signature, cohort):
                for study in [None] if cohort.studies is None else dict.fromkeys(cohort.studies):
                    label = f"Reference samples: {name}" + f", {study}" * bool(study)
                    if f"Training study {study}" not in choices:
                        choices[label] = {"reference": name, "reference_study": study, "site": None}
        widget = f"{self.key}-site"

        def take() -> None:
            if chosen := st.session_state[widget]:
                self.answer(**choices[chosen])

        st.selectbox(
            "These values were measured in the same way as",
            choices,
            index=None,
            key=widget,
            on_change=take,
            help="The same laboratory and platform. Reference samples need no outcomes.",
            width=460,
        )
        navigation.link("start", "Open reference samples")


def applied(
    workspace: Workspace, signature: Signature, cohort: Cohort, *, scope: str | None = None
) -> Scoring | None:
    """The scoring, or None while a question shows. Answers are kept for the cohort, or else for `scope`."""
    asker = _Asker(
        workspace, signature, cohort, f"scoring-{signature.model_key}-{scope or cohort.table_hash}"
    )
    options, reference = asker.answers.options, workspace.cohorts.get(asker.answers.reference or "")
    known = (*workspace.cohorts.values(), *(run.cohort for run in workspace.runs))
    trained_on = next((one for one in known if one.hash == signature.origin.cohort_hash), None)
    key = (
        "scoring",
        signature.key,
        cohort.name,
        cohort.hash,
        options.model_dump_json(),
        reference and reference.hash,
        trained_on is None,
    )
    scoring = None
    try:
        scoring = workspace.memo(
            key,
            lambda: apply_signature(signature, cohort, options, reference=reference, trained_on=trained_on),
        )
    except UserError as error:
        with st.container(border=True):
            st.warning(md(error), icon=":material/pause_circle:")
            if isinstance(error, MissingMarkers):
                asker.ask_columns(error.markers)
            elif isinstance(error, SameName):
                asker.ask_same_sites()
            elif isinstance(error, OtherScale):
                asker.ask_scale(error.markers)
            elif isinstance(error, NeedsReference):
                asker.ask_site()
    if scope and scoring and scoring.by_itself:
        with st.expander("Harmonise on other samples"):
            asker.ask_site()
    if options != ScoringOptions() or reference:
        st.button(
            md(f"Undo my answers about {cohort.name}"),
            key=f"{asker.key}-undo",
            type="tertiary",
            icon=":material/undo:",
            on_click=asker.undo,
        )
    return scoring
