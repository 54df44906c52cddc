"""A validation's answer, figures and tables."""

from collections.abc import Callable
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from markerscope.core.cohort.cohort import Cohort
from markerscope.core.evaluation.bands import bands
from markerscope.core.evaluation.calibration import calibration
from markerscope.core.evaluation.validating import summarise_validation
from markerscope.core.evaluation.validation import Validation
from markerscope.core.figures.calibration import calibration_figure
from markerscope.core.figures.roc import roc_figure
from markerscope.core.figures.validation import validation_forest, validation_roc
from markerscope.core.scores import Scores
from markerscope.core.signature import Signature
from markerscope.dashboard.views.compare.curves import first_caution, other_cautions
from markerscope.dashboard.widgets.background import background
from markerscope.dashboard.widgets.charts import chart
from markerscope.dashboard.widgets.layout import answer
from markerscope.dashboard.widgets.scoring import applied
from markerscope.dashboard.widgets.tables import table
from markerscope.dashboard.widgets.text import md
from markerscope.dashboard.workspace import Workspace


def validated(
    workspace: Workspace, signature: Signature, cohorts: list[Cohort], headline: DeltaGenerator
) -> Validation | None:
    """The validation on the cohorts that can be scored, with its answer in `headline`."""
    distinct = {cohort.table_hash: cohort for cohort in cohorts}.values()
    scorings = [scoring for cohort in distinct if (scoring := applied(workspace, signature, cohort))]
    if not scorings:
        workspace.keep_validation(signature, None)
        waiting = "Scoring has stopped at the question below."
        with headline:
            answer(waiting if cohorts else "Add a cohort that this signature has never seen, to test it.")
        return None
    st.session_state.setdefault("validate-by-study", workspace.choices.get("validate by") != "cohort")
    by_study = not any(scoring.cohort.roles.study for scoring in scorings) or st.toggle(
        "Judge each study separately", key="validate-by-study", persist_state="session"
    )
    if any(scoring.cohort.roles.study for scoring in scorings):
        workspace.choices["validate by"] = "study" if by_study else "cohort"
    key = (
        "validate",
        by_study,
        signature.key,
        *((each.cohort.name, each.scores.key, each.notes) for each in scorings),
    )
    validation = background(
        workspace, key, "Validating", lambda _: summarise_validation(scorings, by_study=by_study)
    )
    if validation:
        workspace.keep_validation(signature, validation)
        waiting = " A cohort that is waiting for your answer is not included." * (
            len(scorings) < len(distinct)
        )
        with headline:
            answer(validation.sentence + waiting, validation.tone)
    return validation


def sections(validation: Validation) -> dict[str, Callable[[], object]]:
    views = {"Studies": _studies, "Comparators": _comparators, "Locked cut-offs": _cutoffs}
    return {name: partial(view, validation) for name, view in views.items()}


def nothing_yet() -> None:
    st.caption(
        "Each cohort will get a ROC curve and a row of a forest plot, a comparison with its usual scores, "
        "and a test of the locked cut-offs. The signature is applied as it is: nothing is refitted."
    )


def _studies(validation: Validation) -> None:
    forest, curves = st.columns([3, 2])
    with forest:
        chart(validation_forest(validation), "validation-forest")
    if figure := validation_roc(validation):
        with curves:
            chart(figure, "validation-roc")
    if validation.heterogeneity:
        st.markdown(
            md(validation.heterogeneity),
            help="The summary is a random-effects mean (REML) of the studies' AUROCs. I² is the share of "
            "their variation that chance doesn't explain.",
        )
    table(validation.table(), "validation", column_config={"AUROC": st.column_config.TextColumn(width=150)})
    if validation.notes:
        st.caption(md(" ".join(validation.notes)))


def _comparators(validation: Validation) -> None:
    if not validation.judgements:
        st.caption("No new patient here has a comparator, such as SOFA. Set one on the Cohort page.")
    for place, judgement in enumerate(validation.judgements):
        strongest = judgement.comparisons[0]
        st.subheader(md(judgement.scores.cohort.name), anchor=False)
        answer(judgement.sentence, judgement.tone)
        first_caution(judgement)
        title = f"On the patients with {strongest.comparator.name}"
        with st.container(width=560):
            chart(
                roc_figure([strongest.score, strongest.comparator], title=title), f"comparators-roc-{place}"
            )
        table(judgement.table(), f"comparators-{place}")
        other_cautions(judgement)


def _cutoffs(validation: Validation) -> None:
    locked = validation.signature.cutoffs
    if locked is None or validation.together is None:
        lacking = (
            "The signature has no cut-offs" if locked is None else "It takes new patients of both outcomes"
        )
        st.caption(f"{lacking}, so there is nothing to test. The Thresholds page tunes cut-offs.")
        return
    result = bands(validation.together, locked)
    answer(result.sentence)
    with st.container(horizontal=True):
        rates = {
            "Rule-out sensitivity": (result.rule_out.sensitivity, "Events that are not in the low band."),
            "Rule-in specificity": (
                result.rule_in.specificity,
                "Other patients who are not in the high band.",
            ),
        }
        for label, (rate, meaning) in rates.items():
            st.metric(label, rate.text(".0%"), help=f"{meaning} With its 95% interval.", border=True)
    table(result.table(), "locked-bands")
    st.caption(
        "The cut-offs are as locked, on all new patients together. The Studies tab has each study's rates."
    )
    if validation.notes:
        st.caption(md(" ".join(validation.notes)))
    if validation.together.is_risk:
        _risks(validation.together)


def _risks(scores: Scores) -> None:
    result = calibration(scores)
    answer(result.sentence, "caution" if result.faults else "neutral")
    picture, numbers = st.columns([2, 3])
    with picture:
        chart(calibration_figure(result), "validation-calibration")
    with numbers:
        table(result.table(), "validation-risks")
