"""One look for every figure. The colours are Okabe and Ito's, and read on light and dark backgrounds."""

import html

import plotly.graph_objects as go

from markerscope.core.cohort.cohort import Cohort
from markerscope.core.scores import BASIS_WORDS, Scores

BLUE, ORANGE, GREEN, PINK = "#1580C0", "#E69F00", "#009E73", "#CC79A7"
SKY, VERMILION, YELLOW, GREY = "#56B4E9", "#D55E00", "#C9B800", "#8A8F98"
PALETTE = (BLUE, ORANGE, GREEN, PINK, SKY, VERMILION, YELLOW, GREY)
SIGNATURE, NO_EVENT, EVENT = BLUE, SKY, VERMILION
COMPARATORS = PALETTE[1:]
BANDS = {"low": GREEN, "intermediate": ORANGE, "high": VERMILION}
SEQUENTIAL, DIVERGING = "Viridis", "RdBu_r"
GUIDE = {"color": GREY, "width": 1, "dash": "dot"}
"""The line style for chance, zero and other references."""
LEGEND_BELOW = {"orientation": "h", "x": 0, "y": 0, "yref": "container", "yanchor": "bottom"}

_AXIS = {"gridcolor": "rgba(138,143,152,0.18)", "zeroline": False, "automargin": True}
_TEMPLATE = go.layout.Template(
    layout={
        "font": {"family": "Source Sans, Source Sans Pro, Helvetica, Arial, sans-serif", "size": 13},
        "colorway": PALETTE,
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "xaxis": _AXIS,
        "yaxis": _AXIS,
    }
)


def plain(text: object) -> str:
    """Users' text made safe for Plotly, which reads tags, entities and %{templates}."""
    return html.escape(str(text), quote=False).replace("%{", "&#37;{").replace("$", "&#36;")


def tint(colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"


def new_figure(
    title: str, about: Cohort | Scores | None, *, x: str = "", y: str = "", height: int = 420
) -> go.Figure:
    """An empty figure whose subtitle gives the basis of the scores and says if the data is simulated.

    `title`, `x` and `y` are plain text.
    """
    notes = []
    if isinstance(about, Scores):
        notes.append(f"{about.name}: {BASIS_WORDS[about.basis]}, n = {about.n:,}")
        about = about.cohort
    if about is not None and about.simulated:
        notes.append("Simulated data")
    subtitle = {"text": plain(" · ".join(notes)), "font": {"size": 12, "color": GREY}}
    heading = {"text": plain(title), "font": {"size": 15}, "x": 0, "xanchor": "left", "subtitle": subtitle}
    return go.Figure(
        layout={
            "template": _TEMPLATE,
            "title": heading,
            "xaxis": {"title": {"text": plain(x)}},
            "yaxis": {"title": {"text": plain(y)}},
            "height": height,
            "margin": {"l": 10, "r": 20, "t": 78, "b": 10},
        }
    )
