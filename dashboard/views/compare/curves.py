"""The score's curves over each comparator's, then the table of differences."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from markerscope.core.errors import listed
from markerscope.core.evaluation.roc import Auroc, auroc
from markerscope.core.evaluation.verdict import Judgement
from markerscope.core.figures.precision import precision_figure
from markerscope.core.figures.roc import roc_figure
from markerscope.core.scores import Basis
from markerscope.dashboard import navigation
from markerscope.dashboard.widgets.charts import chart
from markerscope.dashboard.widgets.score_picker import Choice
from markerscope.dashboard.widgets.tables import table
from markerscope.dashboard.widgets.text import md

_AUROC = "The chance that a patient with the event scores worse than one without: 0.5 is a coin toss. "
_BASES: dict[Basis, tuple[str, str]] = {
    "held-out": ("Held-out AUROC", "Each patient was scored by a model that never saw them."),
    "external": ("External AUROC", "The signature was fixed before it met these patients."),
    "apparent": ("Apparent AUROC (optimistic)", "On the patients it was fitted to. New ones will do worse."),
    "column": ("AUROC", "Optimistic if the column was chosen or built by looking at these patients."),
}
_MOST_PANELS = 6


def show(judgement: Judgement, choice: Choice) -> None:
    first_caution(judgement)
    with st.container(horizontal=True, gap="medium"):
        _areas(judgement, choice)
    row = st.container(horizontal=True, vertical_alignment="center")
    if choice.signature and choice.apparent:
        row.caption(md(f"The signature's markers: {listed(choice.signature.markers, 12)}."), width="stretch")
    for note in judgement.notes:
        st.caption(md(note))
    _curves(judgement, row)
    if judgement.comparisons:
        st.subheader(
            "Each comparator, on the patients who have both",
            anchor=False,
            help="Brackets hold 95% intervals. The difference is the score's AUROC less the comparator's, "
            "and p is from DeLong's paired test, with no correction for the number of comparators.",
        )
        table(judgement.table(), "comparisons")
        other_cautions(judgement)
    else:
        st.caption("There is no usual score to compare it with. Add one, such as SOFA, under Comparators.")
    with st.container(horizontal=True):
        navigation.link("thresholds", "Choose cut-offs for this score")
        if choice.apparent:
            navigation.link("discover", "See or change how the signature was found")


def first_caution(judgement: Judgement) -> None:
    """Why the verdict may mislead."""
    for first in judgement.comparisons[:1]:
        if caution := judgement.cautions.get(first.comparator.name):
            st.warning(md(caution), icon=":material/warning:")


def other_cautions(judgement: Judgement) -> None:
    for one in judgement.comparisons[1:]:
        if caution := judgement.cautions.get(one.comparator.name):
            st.caption(md(caution))


def _areas(judgement: Judgement, choice: Choice) -> None:
    _area(*_BASES[judgement.scores.basis], judgement.overall)
    if studies := judgement.studies:
        areas = [area.auc for area in studies.areas.values()]
        st.metric(
            "Within studies",
            f"{studies.within:.3f}",
            help="The AUROC when patients are compared only inside their own study. See By subgroup.",
            delta_description=f"{min(areas):.2f} to {max(areas):.2f} in {len(areas)} studies",
            width="content",
        )
    if choice.apparent:
        _area(*_BASES["apparent"], auroc(choice.apparent))
    for first in judgement.comparisons[:1]:
        label = md(f"{first.comparator.name} ({first.comparator.direction} is worse)")
        _area(label, "This is the strongest comparator.", first.of_comparator)


def _area(label: str, help: str, area: Auroc) -> None:
    interval = f"{area.ci[0]:.2f} to {area.ci[1]:.2f}, " if area.variance > 0 else ""
    st.metric(
        label,
        f"{area.auc:.3f}",
        help=_AUROC + help,
        delta_description=f"{interval}n = {area.n:,}",
        width="content",
    )


def _curves(judgement: Judgement, row: DeltaGenerator) -> None:
    panels = judgement.panels()
    if len(panels) == 1:
        figures = {"roc": roc_figure(panels[0]), "precision-recall": precision_figure(panels[0])}
    else:
        precision = row.toggle("Precision and recall", help="Unlike ROC curves, these depend on prevalence.")
        kind, draw = ("precision-recall", precision_figure) if precision else ("roc", roc_figure)
        figures = {
            f"{kind}-{number}": draw(curves, title="Against " + ", ".join(one.name for one in curves[1:]))
            for number, curves in enumerate(panels[:_MOST_PANELS], start=1)
        }
    for place, (key, figure) in enumerate(figures.items()):
        if place % 2 == 0:
            pair = st.columns(2)
        with pair[place % 2]:
            chart(figure, key)
    if len(panels) > _MOST_PANELS:
        st.caption("The weaker comparators are in the table only.")
