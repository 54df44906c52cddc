"""Numbers as people type them: either decimal mark, grouped thousands, detection limits, flags and units."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from markerscope.core.arrays import Floats
from markerscope.core.cohort import vocabulary as v
from markerscope.core.cohort.cohort import Change
from markerscope.core.cohort.limits import UNSTATED
from markerscope.core.cohort.options import ReadOptions
from markerscope.core.cohort.readers.marks import NO_RESULT
from markerscope.core.errors import Question, listed

_CELL = re.compile(
    r"(?P<star>\*)?(?P<limit>[<>≤≥]=?)? ?(?P<sign>[-+])? ?(?P<digits>[.,]?\d(?:[\d.,']| (?=\d{3}))*)"
    r"(?P<power>[eE][-+]?\d+)?"
    r"(?: ?(?P<flag>[*†+↑↓]+|[HLT]|\([HL]\))| ?(?P<unit>%|°[CF]|[^\W\d]+/\w+|y|yrs?|years?|kg|cm|mmHg|bpm))?",
    re.ASCII,
)
_BRACKETED = re.compile(r"\( ?([.,]?\d.*?) ?\)|([.,]?\d.*?) ?-")
_FORMS = {
    "point": (
        re.compile(r"(\d*|[1-9]\d{0,2}([,' ]\d\d)*([,' ]\d{3})+)(\.\d*)?"),
        str.maketrans("", "", ",' "),
    ),
    "comma": (re.compile(r"(\d*|[1-9]\d{0,2}([.' ]\d{3})+)(,\d*)?"), str.maketrans(",", ".", ".' ")),
}
_TYPOGRAPHY = str.maketrans({"\u2212": "-", "\u2013": "-", "\u2019": "'", "\u00b5": "u", "\u03bc": "u"})
_TYPOGRAPHY |= {code: chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F)}  # full-width forms
_LIMIT = r"(l?l?o[dq]|ulo[dq]|dl|ql|min|max|(the )?(detection )?limit( of detection)?|range)( ?\(.*\))?"
_BELOW = re.compile(
    rf"(<|below|under) ?{_LIMIT}|bl[oq]?[dq]|b[dq]l|oor ?<|undetect(able|ed)|not detect(able|ed)"
)
_ABOVE = re.compile(rf"(>|above|over) ?{_LIMIT}|alq|oor ?>")
_LARGEST_FRACTION = 3
NUMBER_CHANGES = {
    "detection_limits": "Read values beyond a detection limit as that limit",
    UNSTATED: "Read values beyond an unstated limit as the marker's lowest or highest number",
    "percentages": "Read the cells with a percent sign as fractions, like the others",
    "missing_marks": "Read marks for no value as missing",
    "number_format": "Read numbers with a decimal comma or grouped thousands",
    "negatives": "Read numbers in brackets or with a minus after them as negative",
    "units": "Dropped flags and units typed beside numbers",
    "unreadable": "Read cells that are not numbers as missing",
    "kept_as_text": "Kept as text, because some cells are not numbers or have other units",
}


def file_decimal(cells: pa.Array) -> str | None:
    """The decimal mark, if these cells show one and only one."""
    shown = []
    for mark, own, other in (("point", r"\.", ","), ("comma", ",", r"\.")):
        alone = rf"(\d+{own}(\d\d?|\d{{4,}})|(0|\d{{4,}}){own}\d+)([eE][-+]?\d+)?"
        grouped = rf"\d{{1,3}}({other}\d{{3}})+({own}\d+|{other}\d{{3}})"
        if pc.any(pc.match_substring_regex(cells, rf"^[<>-]?({alone}|{grouped})$")).as_py():
            shown.append(mark)
    return shown[0] if len(shown) == 1 else None


@dataclass
class NumberReader:
    """Reads one file's untidy columns, and remembers what it did for the import log."""

    options: ReadOptions
    decimal: str | None
    """The file's own decimal mark, for columns that don't show theirs."""
    _seen: dict[str, dict[str, str]] = field(default_factory=lambda: defaultdict(dict))
    _limits: set[tuple[str, str, float]] = field(default_factory=set)

    def note(self, code: str, column: str, example: str) -> None:
        self._seen[code].setdefault(column, example)

    def changes(self) -> list[Change]:
        log = []
        for code, found in self._seen.items():
            examples = listed(f"{name} ({cell!r})" for name, cell in found.items())
            log.append(
                Change(code=code, message=f"{NUMBER_CHANGES[code]}: {examples}.", columns=tuple(found))
            )
        limits = tuple(sorted(self._limits))
        return [line.but(limits=limits) if line.code == "detection_limits" else line for line in log]

    def read(self, name: str, typed: pd.Series) -> Floats | None:
        """The column as numbers, or None if it is text. Cells such as <LOD are infinite: see `limits`."""
        counts = Counter(typed.dropna().tolist())
        marks = [cell for cell in counts if cell.casefold() in NO_RESULT]
        cells = [cell for cell in counts if cell.casefold() not in NO_RESULT]
        beyond = {cell: -1 for cell in cells if _BELOW.fullmatch(cell.casefold())}
        beyond |= {cell: 1 for cell in cells if _ABOVE.fullmatch(cell.casefold())}
        if v.means(name, v.CYCLES):
            beyond = {cell: -side for cell, side in beyond.items()}
        parts = {cell: match for cell in cells if (match := _parts(cell))}
        parts |= self._bracketed(name, [cell for cell in cells if cell not in parts], len(parts), len(typed))
        units = Counter((match["unit"] or "").casefold() for match in parts.values() if match["unit"])
        unit = units.most_common(1)[0][0] if units else ""
        parts = {cell: match for cell, match in parts.items() if (match["unit"] or unit).casefold() == unit}
        strays = [cell for cell in cells if cell not in parts and cell not in beyond]
        if (
            not (parts or beyond)
            and any(counts.keys() - {""})
            and (strays or "none" in map(str.casefold, marks))
        ):
            return None
        if _is_code(name, counts, parts):
            return None
        if strays and not self._strays_are_missing(name, counts, len(parts), cells, strays):
            return None
        values = self._values(name, parts)
        values = self._in_one_scale(name, values, {cell for cell in parts if parts[cell]["unit"] == "%"})
        values |= {cell: side * np.inf for cell, side in beyond.items()}
        limits = [cell for cell, match in parts.items() if match["limit"]]
        self._limits |= {
            (name, side, values[cell]) for cell in limits if (side := parts[cell]["limit"]) in ("<", ">")
        }
        beside = [cell for cell, match in parts.items() if any(match.group("star", "flag", "unit"))]
        found = {"detection_limits": limits, UNSTATED: [*beyond], "units": beside, "unreadable": strays}
        for code, examples in (found | {"missing_marks": list(filter(None, marks))}).items():
            if examples:
                self.note(code, name, examples[0])
        return typed.map(values).to_numpy(dtype=np.float64, na_value=np.nan)

    def _bracketed(self, name: str, others: list[str], numbers: int, rows: int) -> dict[str, re.Match[str]]:
        """Accounts write -1.3 as (1.3) or 1.3-, and laboratories flag a doubtful or low 1.3 in those ways."""
        negative = self.options.brackets == "negative"
        found = {
            cell: match
            for cell in others
            if (inner := _BRACKETED.fullmatch(cell.translate(_TYPOGRAPHY)))
            and (match := _parts("-" * negative + (inner[1] or inner[2])))
        }
        numbers += len(found)
        if not found or not self._is_measured(name, numbers, rows) or len(others) - len(found) > numbers:
            return {}
        example = next(iter(found))
        if self.options.brackets is None:
            message = f"{name} holds numbers such as {example!r}. Are they negative, or only flagged?"
            raise Question(message, option="brackets", choices=["negative", "flag"])
        self.note("negatives" if negative else "units", name, example)
        return found

    def _in_one_scale(self, name: str, values: dict[str, float], percent: set[str]) -> dict[str, float]:
        """A spreadsheet stores 5% as 0.05, and <1% as typed."""
        bare = [abs(value) for cell, value in values.items() if cell not in percent]
        if not (percent and 0 < max(bare, default=0) <= _LARGEST_FRACTION) or name in self.options.exclude:
            return values
        example = min(percent)
        if self.options.bare_percent is None:
            message = (
                f"{name} holds {example!r}, and bare numbers up to {max(bare):g}. Are those fractions, as a "
                "spreadsheet stores percentages, or percentages already?"
            )
            raise Question(message, option="bare_percent", choices=["fractions", "percentages"])
        if self.options.bare_percent == "percentages":
            return values
        self.note("percentages", name, example)
        return values | {cell: values[cell] / 100 for cell in percent}

    def _is_measured(self, name: str, numbers: int, rows: int) -> bool:
        """Whether a column with this many different numbers is worth a question."""
        return (
            numbers >= min(4, rows) and name not in self.options.exclude and not v.means(name, v.BOOKKEEPING)
        )

    def _strays_are_missing(
        self, name: str, counts: Counter[str], numbers: int, cells: list[str], strays: list[str]
    ) -> bool:
        share = sum(map(counts.__getitem__, strays)) / sum(map(counts.__getitem__, cells))
        if not self._is_measured(name, numbers, counts.total()):
            return False
        choice = "text" if share >= 0.5 else self.options.unreadable or ("text" if share > 0.25 else None)
        if choice is None:
            raise Question(
                f"{name} holds numbers, but also {listed(map(repr, strays), 4)}. Correct the file, or say "
                "whether such cells are missing or such columns are text.",
                option="unreadable",
                choices=["missing", "text"],
            )
        if choice == "text":
            self.note("kept_as_text", name, strays[0])
        return choice == "missing"

    def _values(self, name: str, parts: dict[str, re.Match[str]]) -> dict[str, float]:
        readings = {cell: _readings(match) for cell, match in parts.items()}
        shown = {next(iter(ways)) for ways in readings.values() if len(ways) == 1}
        mark = self.options.decimal or (shown.pop() if len(shown) == 1 else None if shown else self.decimal)
        values = {}
        for cell, ways in readings.items():
            if mark is None and len(set(ways.values())) > 1:
                raise ambiguous_decimal(name, cell)
            way = mark if mark in ways else next(iter(ways))
            values[cell] = ways[way]
            if re.search("[.,' ]" if way == "comma" else "[,' ]", parts[cell]["digits"]):
                self.note("number_format", name, cell)
        return values


def ambiguous_decimal(column: str, cell: str) -> Question:
    message = (
        f"{cell} in {column} could have a decimal mark or a thousands separator. Which is the decimal mark?"
    )
    return Question(message, option="decimal", choices=["point", "comma"])


def _parts(cell: str) -> re.Match[str] | None:
    match = _CELL.fullmatch(" ".join(cell.translate(_TYPOGRAPHY).split()).removeprefix("'"))
    return match if match and _readings(match) else None


def _readings(match: re.Match[str]) -> dict[str, float]:
    return {
        mark: float((match["sign"] or "") + match["digits"].translate(plain) + (match["power"] or ""))
        for mark, (form, plain) in _FORMS.items()
        if form.fullmatch(match["digits"])
    }


def _is_code(name: str, counts: Counter[str], parts: dict[str, re.Match[str]]) -> bool:
    """Digits that name something: too many to be a measurement, or padded with zeros and never repeated."""
    if any(cell.isdigit() and len(cell) > 15 for cell in parts):
        return True
    padded = any(re.fullmatch(r"0\d+", cell) for cell in parts)
    unique = len(parts) > 2 and all(counts[cell] == 1 and cell.isdigit() for cell in parts)
    return padded and (unique or v.means(name, f"{v.BOOKKEEPING}|{v.CODED}"))
