"""Fills the templates. Users' text reaches them as data, and is never read as markup."""

import base64
import json
import re
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

_TEMPLATES = files("markerscope.core.report")
_UNBROKEN = re.compile(r"\S{28,}")
_EQUATION = re.compile(r"\b[np] [=<] ")
_HASH = re.compile(r"[0-9a-f]+")


def to_html(content: dict[str, Any], *, framed: bool) -> bytes:
    from jinja2 import Environment, StrictUndefined

    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    environment.filters["base64"] = lambda svg: base64.b64encode(svg.encode()).decode()
    template = environment.from_string((_TEMPLATES / "report.html.j2").read_text("utf-8"))
    return template.render(content, framed=framed).encode()


def to_pdf(content: dict[str, Any]) -> bytes:
    import typst

    source, inputs = (_TEMPLATES / "report.typ").read_bytes(), {"report": json.dumps(_breakable(content))}
    return typst.compile(source, format="pdf", font_paths=_fonts(), sys_inputs=inputs)


@cache
def _fonts() -> Any:
    """Typst's own, the figures', and this machine's for the scripts that those lack."""
    import matplotlib
    import typst

    return typst.Fonts(font_paths=[Path(matplotlib.get_data_path(), "fonts", "ttf")])


def _breakable(value: Any) -> Any:
    """Typst lets a long name run off the page unless it holds places to break, and would split "n = 58"."""
    if isinstance(value, dict):
        return {key: item if key == "svg" else _breakable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_breakable(item) for item in value]
    if isinstance(value, str) and not _HASH.fullmatch(value):
        value = _EQUATION.sub(lambda found: found[0].replace(" ", "\u00a0"), value)
        return _UNBROKEN.sub(lambda word: "\u200b".join(re.findall(".{1,10}", word[0])), value)
    return value
