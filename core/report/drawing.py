"""Draws a figure of `core.figures` as SVG with Matplotlib, because Plotly needs a browser for that.

It knows lines, points, bars, error bars, guides and annotations, and refuses any other kind of trace.
"""

import io
import textwrap
import threading
import warnings
from typing import Any

import matplotlib
import numpy as np
import plotly.graph_objects as go
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator, PercentFormatter
from matplotlib.transforms import blended_transform_factory

from markerscope.core.figures import theme
from markerscope.core.figures.data import as_typed
from markerscope.core.report.cells import printable

_WHOLE, _HALF = 6.6, 3.25
"""Widths in inches."""
_POINTS = 0.55
"""Points on paper for each pixel on screen."""
_QUIET = "#57606a"
_STYLE: dict[Any, Any] = {
    "font.family": ["DejaVu Sans", "sans-serif"],
    "font.size": 7,
    "text.parse_math": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "markerscope",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": theme.GREY,
    "axes.linewidth": 0.6,
    "axes.axisbelow": True,
    "grid.color": "#e8eaed",
    "grid.linewidth": 0.5,
    "xtick.major.size": 0,
    "ytick.major.size": 0,
    "ytick.labelsize": 6.5,
    "xtick.labelsize": 6.5,
    "legend.fontsize": 6.5,
    "legend.title_fontsize": 6.5,
    "legend.frameon": False,
}
_DASHES = {None: "-", "solid": "-", "dash": "--", "dot": ":", "dashdot": "-."}
_STEPS = {None: "default", "linear": "default", "vh": "steps-pre", "hv": "steps-post"}
_SYMBOLS = {None: "o", "circle": "o", "square": "s", "diamond": "D", "star": "*"}
_ONE_AT_A_TIME = threading.Lock()
"""Matplotlib's settings are global."""


def to_svg(figure: go.Figure, *, half: bool = False) -> str:
    """As wide as a page, or with `half` as half of one. Its text stays text."""
    layout, svg = figure.layout, io.StringIO()
    with (
        _ONE_AT_A_TIME,
        matplotlib.rc_context(matplotlib.rcParamsDefault | _STYLE),
        warnings.catch_warnings(),
    ):
        warnings.filterwarnings("ignore", "Glyph")  # the reader's fonts draw the text
        page = Figure(
            (_HALF if half else _WHOLE, (layout.height or 420) / (150 if half else 170)), layout="constrained"
        )
        axes, letters = page.add_subplot(), 50 if half else 105
        for shape in layout.shapes:
            _shape(axes, shape)
        entries = _traces(axes, figure)
        _axis(axes, "x", layout.xaxis, letters)
        _axis(axes, "y", layout.yaxis, letters)
        if "yaxis2" in layout and layout.yaxis2.ticktext is not None:
            beside = axes.twinx()
            _axis(beside, "y", layout.yaxis2, 2 * letters)
            beside.spines[:].set_visible(False)
        for note in layout.annotations:
            _annotation(axes, note)
        if entries and layout.showlegend is not False:
            _legend(page, axes, layout.legend, entries, letters)
        heading = [_wrapped(text, letters + 10) for text in (layout.title.text, layout.title.subtitle.text)]
        page.suptitle("\n".join(filter(None, heading)), x=0.01, ha="left", size=6.5, color=_QUIET)
        page.savefig(svg, format="svg", metadata=dict.fromkeys(["Date", "Creator", "Format", "Type"]))
    return svg.getvalue()[svg.getvalue().index("<svg") :]


def _traces(axes: Axes, figure: go.Figure) -> list[tuple[Any, str]]:
    """Draw them, and give the legend's entries."""
    categories = list(figure.layout.yaxis.categoryarray or ())
    bars = [id(trace) for trace in figure.data if trace.type == "bar"]
    abreast = 1 if figure.layout.barmode == "overlay" else len(bars)
    entries = []
    for index, trace in enumerate(figure.data):
        if trace.type not in ("scatter", "bar"):
            raise TypeError(f"A report can't draw a trace of the kind {trace.type}.")
        x = np.array(trace.x, dtype=float)
        y = np.array([categories.index(name) for name in trace.y] if categories else trace.y, dtype=float)
        colour = theme.PALETTE[index % len(theme.PALETTE)]
        if not len(x) or trace.yaxis == "y2":
            continue
        if trace.type == "bar":
            slot = bars.index(id(trace)) % abreast, abreast
            drawn = _bars(axes, trace, x, y, colour, slot, figure.layout.bargap or 0.2)
        else:
            drawn = _scatter(axes, trace, x, y, colour)
        if trace.name and trace.showlegend is not False:
            entries.append((drawn, trace.name))
    return entries


def _scatter(axes: Axes, trace: Any, x: np.ndarray, y: np.ndarray, colour: str) -> Any:
    mode, colour = trace.mode or "lines", trace.line.color or trace.marker.color or colour
    style: dict[str, Any] = _line(trace.line, colour) | ({} if "lines" in mode else {"linestyle": ""})
    if "markers" in mode:
        size = _POINTS * (trace.marker.size or 6)
        style |= {"marker": _SYMBOLS[trace.marker.symbol], "markersize": size, "markeredgewidth": 0}
    for letter in "xy":
        if (error := trace[f"error_{letter}"]).array is not None:
            below = error.array if error.arrayminus is None else error.arrayminus
            reach: dict[str, Any] = {f"{letter}err": np.array([below, error.array], dtype=float).clip(0)}
            axes.errorbar(x, y, fmt="none", color=_colour(colour), elinewidth=1, **reach)
    if trace.fill == "tozeroy":
        axes.fill_between(x, y, color=_colour(trace.fillcolor), linewidth=0)
    return axes.plot(x, y, zorder=3 + (trace.zorder or 0), drawstyle=_STEPS[trace.line.shape], **style)[0]


def _bars(
    axes: Axes, trace: Any, x: np.ndarray, y: np.ndarray, colour: str, slot: tuple[int, int], gap: float
) -> Any:
    draw, at, length = (axes.barh, y, x) if trace.orientation == "h" else (axes.bar, x, y)
    spacing = np.diff(np.sort(at)).min(initial=1)
    place, abreast = slot
    width = spacing * (1 - gap) / abreast
    return draw(
        at + (place - (abreast - 1) / 2) * width, length, width, color=_colour(trace.marker.color or colour)
    )


def _shape(axes: Axes, shape: Any) -> None:
    transform = _transform(axes, shape)
    if shape.type == "line":
        ends = [shape.x0, shape.x1], [shape.y0, shape.y1]
        axes.plot(*ends, transform=transform, **_line(shape.line, theme.GREY))
    else:
        corner, size = (shape.x0, shape.y0), (shape.x1 - shape.x0, shape.y1 - shape.y0)
        fill = _colour(shape.fillcolor)
        axes.add_artist(Rectangle(corner, *size, transform=transform, color=fill, linewidth=0, zorder=0))


def _annotation(axes: Axes, note: Any) -> None:
    axes.text(
        note.x,
        note.y,
        "\n".join(_wrapped(line, 36) for line in note.text.split("<br>")),
        transform=_transform(axes, note),
        ha=note.xanchor or "center",
        va="bottom" if note.yanchor == "bottom" else "center",
        color=_colour(note.font.color or _QUIET),
    )


def _transform(axes: Axes, item: Any) -> Any:
    """Each coordinate is a value on its axis, or a share of the plot."""
    spaces = (axes.transData if ref in (None, "x", "y") else axes.transAxes for ref in (item.xref, item.yref))
    return blended_transform_factory(*spaces)


def _axis(axes: Axes, letter: str, spec: Any, letters: int) -> None:
    axis, log = getattr(axes, f"{letter}axis"), spec.type == "log"
    if log:
        axes.set(**{f"{letter}scale": "log"})
        axes.minorticks_off()
    limits = getattr(axes, f"get_{letter}lim")() if spec.range is None else spec.range
    names = spec.ticktext if spec.categoryarray is None else spec.categoryarray
    if names is not None:
        places = range(len(names)) if spec.tickvals is None else spec.tickvals
        axis.set_ticks(places, [_wrapped(name, max(26, letters // 3)) for name in names], linespacing=1.0)
    elif spec.tickvals is not None:
        axis.set_ticks(spec.tickvals)
    elif not log:
        axis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    if names is None and (spec.tickformat or "").endswith("%"):
        axis.set_major_formatter(PercentFormatter(1, int(spec.tickformat.strip(".%"))))
    if spec.showticklabels is False:
        axis.set_ticks([])
    axes.set(**{f"{letter}lim": np.power(10.0, limits) if log and spec.range else limits})
    axis.set_label_text(_wrapped(spec.title.text, letters - 8 if letter == "x" else 40))
    axis.grid(spec.showgrid is not False and not (letter == "y" and names is not None))


def _legend(page: Figure, axes: Axes, spec: Any, entries: list[tuple[Any, str]], letters: int) -> None:
    """Inside the plot if Plotly has it there, unless it would hide much of a small one."""
    handles, names = zip(*entries, strict=True)
    longest = max(len(as_typed(name)) for name in names)
    title = as_typed(spec.title.text) or None
    if spec.orientation != "h" and spec.x is not None and longest <= letters / 2 and len(names) <= 5:
        inside: dict[str, Any] = {"loc": "best", "frameon": True, "edgecolor": "none", "borderaxespad": 0.3}
        axes.legend(handles, [_wrapped(name, letters) for name in names], title=title, **inside)
        return
    columns = max(1, min(len(names), letters // (longest + 7)))
    labels = [_wrapped(name, letters) for name in names]
    page.legend(handles, labels, loc="outside lower center", ncols=columns, title=title)
    page.set_figheight(page.get_figheight() + 0.13 * (len(names) // columns - 1))


def _line(line: Any, colour: str) -> dict[str, Any]:
    width = _POINTS * (line.width or 2)
    return {"color": _colour(line.color or colour), "linewidth": width, "linestyle": _DASHES[line.dash]}


def _colour(colour: str) -> Any:
    if not colour.startswith("rgba("):
        return colour
    *channels, opacity = map(float, colour[5:-1].split(","))
    return (*(channel / 255 for channel in channels), opacity)


def _wrapped(text: str | None, letters: int) -> str:
    """On two lines at most. The middle of a longer text goes, since names tend to differ at their ends."""
    typed = printable(as_typed(text))
    lines = textwrap.wrap(typed, letters)
    return "\n".join(lines if len(lines) <= 2 else [f"{typed[: letters - 1]}…", typed[-letters:]])
