"""The further questions about a score, each with its answer, its picture and its table."""

import streamlit as st

from markerscope.core.cohort.cohort import Cohort
from markerscope.core.errors import UserError
from markerscope.core.evaluation.added_value import added_value
from markerscope.core.evaluation.adjustment import adjust
from markerscope.core.evaluation.calibration import calibration
from markerscope.core.evaluation.risks import as_risk
from markerscope.core.evaluation.severity import by_severity
from markerscope.core.evaluation.subgroups import subgroups
from markerscope.core.evaluation.verdict import Judgement
from markerscope.core.figures.calibration import calibration_figure
from markerscope.core.figures.decision import decision_figure
from markerscope.core.figures.judging import odds_figure, pairs_figure, severity_figure, subgroups_figure
from markerscope.core.figures.roc import roc_figure
from markerscope.core.scores import Scores
from markerscope.dashboard import navigation
from markerscope.dashboard.widgets.background import background
from markerscope.dashboard.widgets.charts import chart
from markerscope.dashboard.widgets.columns import pick_column, pick_columns
from markerscope.dashboard.widgets.layout import answer
from markerscope.dashboard.widgets.tables import table
from markerscope.dashboard.widgets.text import md
from markerscope.dashboard.workspace import Workspace

_DECISION = (
    "A decision curve counts the events found, less the false alarms weighted by the risk at which you would "
    "treat. Higher is better."
)


def added(workspace: Workspace, judgement: Judgement) -> None:
    scores, seed = judgement.scores, workspace.recipe.seed
    names = [one.comparator.name for one in judgement.comparisons]
    if not names:
        raise UserError("There is no usual score to add it to. Add one under Comparators.")
    name = st.selectbox("Added to", names, key=f"added-to-{names}", width=280) if names[1:] else names[0]
    result = background(
        workspace,
        ("added-value", scores.key, name, seed),
        "Fitting both models",
        lambda progress: added_value(scores, name, seed=seed, progress=progress),
    )
    if result is None:
        return
    answer(result.sentence, "good" if result.adds else "neutral")
    if name in judgement.cautions:
        st.warning(md(judgement.cautions[name]), icon=":material/warning:")
    models = [result.comparison.score, result.comparison.comparator]
    left, right = st.columns(2)
    with left:
        chart(roc_figure(models, title="With and without it"), "added-roc")
    with right:
        chart(decision_figure(models), "added-decision-curves")
    table(result.table(), "added-value")
    st.caption(
        "Both models are cross-validated in the same folds. The NRI is the net share of patients whose risk "
        "moves the right way, summed over the two outcomes; the IDI is how much further apart their mean "
        "risks move. The verdict rests on the IDI, because the NRI finds too much in noise and the test of "
        f"AUROCs misses most real gains. {_DECISION}"
    )


def independent(workspace: Workspace, scores: Scores) -> None:
    cohort, seed = scores.cohort, workspace.recipe.seed
    offered = [name for name in _descriptors(cohort, markers=True) if name != scores.name]
    usual = dict.fromkeys([cohort.roles.study, *cohort.roles.covariates])
    default = [name for name in usual if name and name != scores.name]
    names = pick_columns("Allow for", offered, f"allow-{cohort.hash}-{scores.name}", default=default)
    result = background(
        workspace,
        ("odds-ratios", scores.key, tuple(names), seed),
        "Fitting odds ratios",
        lambda progress: adjust(scores, names, by_study=False, seed=seed, progress=progress),
    )
    if result is None:
        return
    answer(result.sentence, "good" if result.independent and scores.basis != "apparent" else "neutral")
    for note in result.notes:
        st.caption(md(note))
    chart(odds_figure(result), "odds-ratios-plot")
    table(result.table(), "odds-ratios")


def calibrated(workspace: Workspace, scores: Scores) -> None:
    seed = workspace.recipe.seed
    result = background(
        workspace,
        ("calibration", scores.key, seed),
        "Checking the risks",
        lambda progress: calibration(as_risk(scores, seed=seed, progress=progress)),
    )
    if result is None:
        return
    answer(result.sentence, "caution" if result.faults else "neutral")
    if scores.prevalence is None:
        st.caption(
            md(f"{scores.name} is not a risk of this outcome, so risks were cross-fitted to it here.")
            + " This checks that fit, and says nothing of another hospital."
        )
    else:
        st.caption(f"The risks assume a prevalence of {scores.prevalence:.1%}.")
    left, right = st.columns(2)
    with left:
        chart(calibration_figure(result), "calibration-plot")
    with right:
        chart(decision_figure([result.scores], title="Decision curve"), "decision-curve")
    table(result.table(), "calibration")
    st.caption(_DECISION)


def graded(workspace: Workspace, scores: Scores) -> None:
    cohort = scores.cohort
    numeric = set(cohort.table.select_dtypes("number").columns)
    offered = [
        name
        for name in _descriptors(cohort, markers=False)
        if name == cohort.roles.severity
        or (name in numeric and name not in (scores.name, cohort.roles.study))
    ]
    key = f"grades-{cohort.hash}-{scores.name}"
    with st.container(width=420):
        column = pick_column("Grade of severity", offered, key, default=cohort.roles.severity, optional=True)
    if column is None:
        answer("Choose a column whose higher values mean a sicker patient, such as a WHO grade or SOFA.")
        navigation.link("cohort", "Grades in words? Put them in order")
        return
    result = workspace.memo(("severity", scores.key, column), lambda: by_severity(scores, column))
    answer(result.sentence, "good" if result.correlation.low > 0 else "neutral")
    left, right = st.columns(2)
    with left:
        chart(severity_figure(result), "score-by-severity")
    with right:
        grade = None
        if len(result.grades) > 4:
            grade = st.selectbox("Pairs with grade", list(result.grades), key=f"grade-{scores.key}-{column}")
        chart(pairs_figure(result, grade), "roc-by-severity")
    table(result.table(), "pairs-of-grades")


def grouped(workspace: Workspace, scores: Scores) -> None:
    cohort = scores.cohort
    offered = _descriptors(cohort, markers=False)
    if not offered:
        raise UserError(f"{cohort.name} has no column besides its markers and outcome to form subgroups.")
    with st.container(width=420):
        column = pick_column("Split by", offered, f"split-{cohort.hash}", default=offered[0]) or offered[0]
    result = workspace.memo(("subgroups", scores.key, column), lambda: subgroups(scores, column))
    answer(result.sentence, "caution" if result.differ else "neutral")
    chart(subgroups_figure(result), "subgroups-plot")
    table(result.table(), "subgroups")
    st.caption("Try enough columns and one will differ by chance. A group needs both outcomes for an AUROC.")


def _descriptors(cohort: Cohort, *, markers: bool) -> list[str]:
    """Columns that describe patients, the likeliest choices first."""
    roles = cohort.roles
    unwanted = {
        None,
        roles.id,
        roles.patient,
        roles.outcome,
        roles.control,
        *(() if markers else roles.markers),
    }
    ordered = [roles.study, *roles.covariates, *roles.comparators, *cohort.table.columns.tolist()]
    return [str(name) for name in dict.fromkeys(ordered) if name not in unwanted]
