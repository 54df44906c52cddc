"""A report as data, from which the HTML, the PDF and the workbook are all made. All its text is plain."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import pandas as pd
import plotly.graph_objects as go

from markerscope.core.errors import UserError, listed
from markerscope.core.figures.data import as_typed
from markerscope.core.report import formats
from markerscope.core.report.cells import column_text, is_numeric, printable
from markerscope.core.report.spreadsheet import Sheet, to_xlsx
from markerscope.core.stored import write_atomically

NOTICE = "Made with markerscope, a research tool and not a medical device."
FORMATS = ("html", "pdf", "xlsx")
_MOST_PRINTED = 1000
"""Rows of one table. Typesetting 15,000 takes over a gigabyte of memory."""


@dataclass(frozen=True)
class Text:
    text: str
    style: Literal["body", "verdict", "caution", "heading"] = "body"


@dataclass(frozen=True, eq=False)
class Table:
    title: str
    frame: pd.DataFrame
    note: str = ""


@dataclass(frozen=True, eq=False)
class Figure:
    """One plot, or several that are set two abreast."""

    title: str
    panels: tuple[go.Figure, ...]
    note: str = ""


@dataclass(frozen=True)
class Flow:
    """Boxes from top to bottom, each with those who left on the way to it."""

    title: str
    stages: tuple[tuple[str, str], ...]


Block = Text | Table | Figure | Flow


@dataclass(frozen=True)
class Section:
    title: str
    blocks: tuple[Block, ...]


@dataclass(frozen=True, eq=False, repr=False)
class Report:
    title: str
    subtitle: str
    labels: tuple[str, ...]
    """What every page must say, such as "Simulated data"."""
    sections: tuple[Section, ...]

    def __repr__(self) -> str:
        return f"<Report: {self.title}>"

    @property
    def blocks(self) -> list[Block]:
        return [block for section in self.sections for block in section.blocks]

    @property
    def verdict(self) -> str:
        return next(one.text for one in self.blocks if isinstance(one, Text) and one.style == "verdict")

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        """By title."""
        return {block.title: block.frame for block in self.blocks if isinstance(block, Table)}

    def html(self, *, framed: bool = False) -> bytes:
        """One file with no script, which loads nothing from elsewhere. `framed` is for a preview."""
        return formats.to_html(self.content, framed=framed)

    def pdf(self) -> bytes:
        return formats.to_pdf(self.content)

    def xlsx(self) -> bytes:
        """A sheet for each table, numbered as in the report, after a list of them."""
        sheets, numbers = [], Counter[str]()
        for block in self.blocks:
            label = _label(block, numbers)
            if isinstance(block, Table):
                sheets.append(Sheet(label, block.title, block.frame, block.note))
            elif isinstance(block, Flow):
                frame = pd.DataFrame(block.stages, columns=["Stage", "Left out on the way to it"])
                sheets.append(Sheet(label, block.title, frame))
        return to_xlsx(sheets, self.title, ". ".join([self.subtitle, *self.labels, NOTICE]), self.verdict)

    def save(self, path: str | Path) -> None:
        """Write HTML, a PDF or a workbook, as the name's ending says."""
        write_atomically(path, getattr(self, format_of(path))())

    @cached_property
    def content(self) -> dict[str, Any]:
        """For the templates: only text, with the figures drawn and the captions numbered."""
        numbers = Counter[str]()
        sections = [
            {
                "title": section.title,
                "blocks": [_content(one, _label(one, numbers)) for one in section.blocks],
            }
            for section in self.sections
        ]
        heading = {"title": printable(self.title), "subtitle": printable(self.subtitle)}
        return heading | {"labels": self.labels, "notice": NOTICE, "sections": sections}


def format_of(path: str | Path) -> str:
    ending = Path(path).suffix.lower().removeprefix(".")
    if ending not in FORMATS:
        endings = listed(f".{name}" for name in FORMATS)
        raise UserError(f"Can't tell what kind of report {path} should be. The endings are {endings}.")
    return ending


def _label(block: Block, numbers: Counter[str]) -> str:
    kind = {Table: "Table", Figure: "Figure", Flow: "Figure"}.get(type(block), "")
    numbers[kind] += 1
    return f"{kind} {numbers[kind]}"


def _content(block: Block, label: str) -> dict[str, Any]:
    if isinstance(block, Text):
        return {"kind": "text", "style": block.style, "text": printable(block.text)}
    caption = {"label": label, "title": printable(block.title)}
    if isinstance(block, Flow):
        return caption | {"kind": "flow", "stages": [list(map(printable, stage)) for stage in block.stages]}
    caption["note"] = printable(block.note)
    if isinstance(block, Figure):
        from markerscope.core.report.drawing import to_svg

        panels = [
            {
                "svg": to_svg(panel, half=len(block.panels) > 1),
                "alt": printable(as_typed(panel.layout.title.text)),
            }
            for panel in block.panels
        ]
        return caption | {"kind": "figure", "panels": panels}
    if len(block.frame) > _MOST_PRINTED:
        caption["title"] += (
            f" (the first {_MOST_PRINTED:,} of {len(block.frame):,}; the workbook has them all)"
        )
    texts = [column_text(values) for _, values in block.frame.head(_MOST_PRINTED).items()]
    columns = [
        {"name": printable(name), "numeric": place > 0 and is_numeric(texts[place])}
        for place, name in enumerate(block.frame.columns)
    ]
    return caption | {"kind": "table", "columns": columns, "rows": list(zip(*texts, strict=True))}
