"""Gene symbols that a spreadsheet turned into dates."""

import re
from datetime import date, timedelta

_MONTHS = {
    "FEB": 2,
    "MAR": 3,
    "MRZ": 3,
    "APR": 4,
    "SEP": 9,
    "OCT": 10,
    "OKT": 10,
    "NOV": 11,
    "DEC": 12,
    "DEZ": 12,
}
_STEMS = {2: ["FEB"], 3: ["MARCH", "MARC"], 4: ["APR-"], 9: ["SEPT"], 10: ["OCT"], 11: ["NOV"], 12: ["DEC"]}
_MONTH = f"(?P<month>{'|'.join(_MONTHS)})[A-Z]*"
_DAY = r"(?P<day>\d\d?)"
_NAMED = [re.compile(rf"{_DAY}[-./ ]+{_MONTH}(?:[-./ ]+\d{{2,4}})?"), re.compile(rf"{_MONTH}[-./ ]+{_DAY}")]
_ISO = re.compile(r"(\d{4})-(\d\d)-(\d\d)(?:[ T]00:00:00)?")
_SLASHED = re.compile(r"(\d\d?)[./](\d\d?)[./](\d{4}|\d\d)")
_SERIAL = re.compile(r"(3[6-9]|4\d)\d{3}")


def undated(text: str) -> list[str]:
    """The old symbols that could have become this (upper-case) text: `1-MAR` gives MARCH1 and MARC1."""
    days = _days(text)
    return [
        "SEP15" if day == (9, 15) else f"{stem}{day[1]}" for day in days for stem in _STEMS.get(day[0], [])
    ]


def _days(text: str) -> list[tuple[int, int]]:
    """Each (month, number) that the text could stand for."""
    for pattern in _NAMED:
        if found := pattern.fullmatch(text):
            return [(_MONTHS[found["month"]], int(found["day"]))]
    if found := _ISO.fullmatch(text):
        return _readings(*map(int, found.groups()))
    if found := _SLASHED.fullmatch(text):
        first, second, year = map(int, found.groups())
        return _readings(year, first, second) + _readings(year, second, first)
    if _SERIAL.fullmatch(text):
        return _readings(*(date(1899, 12, 30) + timedelta(int(text))).timetuple()[:3])
    return []


def _readings(year: int, month: int, day: int) -> list[tuple[int, int]]:
    # Some locales read SEPT2 as the first of September 2002.
    return [(month, day), *([(month, year % 100)] if day == 1 and year % 100 <= 15 else [])]
