from markerscope.core.evaluation.comparison import compare_all
from markerscope.core.figures.roc import roc_figure
from markerscope.dashboard.widgets.charts import chart
from markerscope.dashboard.widgets.layout import answer, open_page
from markerscope.dashboard.widgets.score_picker import pick_scores

workspace = open_page("Does it beat the usual score?")
if scores := pick_scores(workspace, "compare"):
    comparisons = compare_all(scores)
    for comparison in comparisons:
        answer(comparison.verdict)
        chart(roc_figure([comparison.score, comparison.comparator]), f"roc-{comparison.comparator.name}")
    if not comparisons:
        chart(roc_figure([scores]), "roc")
