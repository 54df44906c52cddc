"""Before and after, side by side."""

from collections.abc import Hashable, Sequence

import plotly.graph_objects as go
import streamlit as st

from markerscope.core.cohort.cohort import Cohort
from markerscope.core.explore.embedding import METHODS, Embedding, Method, embed
from markerscope.core.explore.preview import Preview
from markerscope.core.figures.embedding import map_figure
from markerscope.core.figures.harmonising import (
    WHISKERS,
    on_one_axis,
    sample_distributions,
    share_figure,
    study_distributions,
)
from markerscope.core.preprocess.normalise import is_logged
from markerscope.core.progress import Progress, portion
from markerscope.dashboard.widgets.background import background
from markerscope.dashboard.widgets.charts import chart
from markerscope.dashboard.widgets.layout import lazy_tabs
from markerscope.dashboard.widgets.tables import table
from markerscope.dashboard.widgets.text import md
from markerscope.dashboard.workspace import Workspace

_MAPS: list[Method] = ["pca", "tsne"]
_MOST_OFFERED = 200
_DISTANCE = (
    "How far a typical marker lies from the other studies' patients, in within-study standard deviations."
)


def show(workspace: Workspace, result: Preview, key: tuple[Hashable, ...]) -> None:
    """`key` holds all that `result` depends on."""
    sections = {"Samples": lambda: _samples(result), "Map": lambda: _maps(workspace, result, key)}
    if result.effects:
        sections = {
            "Map": sections["Map"],
            "Distributions": lambda: _distributions(result),
            "Variance": lambda: _variance(result),
            "Samples": sections["Samples"],
        }
    lazy_tabs(sections, f"harmonise-tabs-{len(sections)}")
    if result.before.studies is not None:
        _studies(result)


def _stages(result: Preview) -> dict[str, Cohort]:
    return {"As opened": result.before} | ({"After": result.after} if result.changed else {})


def _side_by_side(figures: Sequence[go.Figure], name: str) -> None:
    for column, figure, stage in zip(st.columns(len(figures)), figures, ("before", "after"), strict=False):
        with column:
            chart(figure, f"{name}-{stage}")


def _box_plots(result: Preview, figures: Sequence[go.Figure], name: str) -> None:
    if is_logged(result.before) == is_logged(result.after):
        on_one_axis(figures)
    _side_by_side(figures, name)


def _maps(workspace: Workspace, result: Preview, key: tuple[Hashable, ...]) -> None:
    roles, stages = result.before.roles, _stages(result)
    row = st.container(horizontal=True)
    method = row.segmented_control(
        "Map",
        _MAPS,
        default=_MAPS[0],
        required=True,
        format_func=METHODS.__getitem__,
        key="harmonise-map",
    )
    colour = roles.study or roles.outcome
    if roles.study and roles.outcome:
        options = {"Study": roles.study, "Outcome": roles.outcome}
        colour = options[row.segmented_control("Colour by", options, default="Study", required=True)]

    def work(progress: Progress) -> list[Embedding]:
        parts = (
            portion(progress, index / len(stages), (index + 1) / len(stages)) for index in range(len(stages))
        )
        return [embed(cohort, method=method, progress=next(parts)) for cohort in stages.values()]

    if maps := background(workspace, ("harmonise-map", *key, method), "Drawing the maps", work):
        figures = [
            map_figure(one, colour, title=title, height=480) for one, title in zip(maps, stages, strict=True)
        ]
        _side_by_side(figures, "study-map")
        lesson = "Each point is a sample. Studies are comparable when their colours mix." * bool(
            result.effects
        )
        st.caption(md(" ".join([lesson, *maps[-1].notes])))


def _distributions(result: Preview) -> None:
    assert result.effects
    offered = result.effects[0].shares.dropna().nlargest(_MOST_OFFERED)
    marker = st.selectbox(
        "Marker",
        [*offered.index[:1], "", *offered.index[1:]],
        format_func=lambda name: (
            f"{name} ({offered[name]:.0%} due to study)" if name else "All markers together"
        ),
        key=f"harmonise-marker-{result.before.hash}",
        width=360,
        help=f"The markers that differ most between studies come first, up to {_MOST_OFFERED}.",
    )
    figures = [study_distributions(cohort, marker, title=title) for title, cohort in _stages(result).items()]
    _box_plots(result, figures, "study-distributions")
    st.caption(WHISKERS)


def _samples(result: Preview) -> None:
    figures = [sample_distributions(cohort, title=title) for title, cohort in _stages(result).items()]
    _box_plots(result, figures, "sample-distributions")
    st.caption(
        f"{WHISKERS} With thousands of markers in one unit, well-normalised samples have similar boxes."
    )


def _variance(result: Preview) -> None:
    chart(share_figure(result), "variance-due-to-study", data=result.shares)
    meaning = "Among patients, less what chance alone would give."
    if result.method == "coconut":
        meaning += " What COCONUT leaves can be real: some studies have sicker patients."
    elif result.method != "none":
        meaning += " This method always ends near zero, so that is no proof that it was right."
    st.caption(meaning)


def _studies(result: Preview) -> None:
    columns = {
        "study": "Study",
        "patients": "Patient samples",
        "controls": "Healthy controls",
        "before": st.column_config.NumberColumn("Distance as opened", format="%.2f", help=_DISTANCE),
        "after": st.column_config.NumberColumn("Distance after", format="%.2f", help=_DISTANCE),
    }
    table(result.studies(), "studies", column_config=columns)
