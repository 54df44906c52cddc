import numpy as np
import pandas as pd

from markerscope.core.evaluation.roc import roc_curve
from markerscope.core.figures import theme
from markerscope.core.figures.data import as_typed, figure_table
from markerscope.core.figures.forest import ForestRow, forest_figure
from markerscope.core.figures.markers import correlation_figure
from markerscope.core.figures.roc import roc_figure
from markerscope.core.scores import Scores
from support.cohorts import simulated

AWKWARD = "<b>CD4 & $x %{y}"


def test_users_text_comes_back_as_typed():
    assert as_typed(f"<b>{theme.plain(AWKWARD)}</b>") == AWKWARD


def test_a_curve_gives_its_points_under_the_axis_titles():
    scores = Scores.from_column(simulated(), "SOFA")
    table = figure_table(roc_figure([scores]))
    assert table["series"].str.startswith("SOFA").all()
    np.testing.assert_array_equal(table["Events found (sensitivity)"], roc_curve(scores)[1])


def test_a_forest_gives_its_labels_and_intervals():
    rows = [ForestRow(AWKWARD, 1.0, (0.5, 3.0)), ForestRow("B", 2.0, (1.0, 4.0))]
    table = figure_table(forest_figure(rows, title="Forest", about=None, x="Ratio"))
    assert table[["series", "Ratio", "Ratio, low", "Ratio, high"]].to_numpy().tolist() == [
        [AWKWARD, 1, 0.5, 3],
        ["B", 2, 1, 4],
    ]


def test_a_heat_map_gives_a_row_for_each_cell():
    matrix = pd.DataFrame([[1, 0.2], [0.3, 1]], index=["a", AWKWARD], columns=["a", AWKWARD])
    table = figure_table(correlation_figure(matrix, simulated()))
    assert table.set_index(["row", "column"])["value"].to_dict() == matrix.stack().to_dict()


def test_an_empty_figure_gives_an_empty_table():
    assert figure_table(theme.new_figure("Nothing", None)).empty
