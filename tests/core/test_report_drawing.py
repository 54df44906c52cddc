"""The printed figures hold what the Plotly ones do."""

import matplotlib.figure
import numpy as np
import pytest

from markerscope.core.evaluation.roc import roc_curve
from markerscope.core.figures import theme
from markerscope.core.figures.forest import ForestRow, forest_figure
from markerscope.core.figures.roc import roc_figure
from markerscope.core.report.drawing import to_svg
from markerscope.core.scores import Scores
from support.cohorts import simulated


@pytest.fixture
def drawn(monkeypatch):
    """From a Plotly figure to the Matplotlib axes that it is saved from."""
    pages, save = [], matplotlib.figure.Figure.savefig

    def keeping(page, *arguments, **options):
        pages.append(page)
        save(page, *arguments, **options)

    monkeypatch.setattr(matplotlib.figure.Figure, "savefig", keeping)
    return lambda figure: to_svg(figure) and pages[-1].axes


def labels(ticks):
    return [tick.get_text() for tick in ticks]


def test_a_curve_keeps_its_points_and_percentages(drawn):
    scores = Scores.from_column(simulated(), "SOFA")
    (axes,) = drawn(roc_figure([scores]))
    np.testing.assert_array_equal(axes.lines[-1].get_xydata(), np.column_stack(roc_curve(scores)))
    assert "100%" in labels(axes.get_xticklabels())


def test_a_stepped_line_is_not_smoothed(drawn):
    (axes,) = drawn(theme.new_figure("", None).add_scatter(x=[0, 1], y=[1, 0.5], line={"shape": "vh"}))
    assert axes.lines[0].get_path().vertices.tolist() == [[0, 1], [0, 0.5], [1, 0.5]]


def test_a_forest_keeps_its_order_intervals_and_log_axis(drawn):
    rows = [ForestRow("first", 2, (1, 8)), ForestRow("none", np.nan, (np.nan, np.nan))]
    axes, numbers = drawn(forest_figure(rows, title="", about=None, x="", log=True, limits=(0.1, 10)))
    assert (axes.get_xscale(), axes.get_xlim()) == ("log", pytest.approx((0.1, 10)))
    assert axes.yaxis_inverted()
    assert labels(axes.get_yticklabels()) == ["first", "none"]
    assert labels(numbers.get_yticklabels())[0] == "2.00 (1.00 to 8.00)"
    assert axes.collections[0].get_segments()[0].tolist() == [[1, 0], [8, 0]]


def test_bars_sit_at_their_categories(drawn):
    figure = theme.new_figure("", None).add_bar(x=[0.2, 0.9], y=["b", "a"], orientation="h")
    (axes,) = drawn(figure.update_layout(yaxis={"categoryarray": ["a", "b"]}))
    names = labels(axes.get_yticklabels())
    assert {names[round(bar.get_center()[1])]: bar.get_width() for bar in axes.patches} == {
        "a": 0.9,
        "b": 0.2,
    }


def test_an_unknown_trace_is_refused_and_not_dropped():
    with pytest.raises(TypeError, match="violin"):
        to_svg(theme.new_figure("", None).add_violin(y=[1, 2]))
