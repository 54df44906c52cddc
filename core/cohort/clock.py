"""The order of time points that are typed as text."""

import re

_NUMBER = re.compile(r"(?:(?<![^\W\d])-|(?<=^d)-|(?<=day)-)?\d+(?:\.\d+)?")
_HOURS = {
    "min(ute)?s?": 1 / 60,
    "h|hrs?|hours?": 1,
    "d|days?|pod": 24,
    "w|wks?|weeks?": 168,
    "m|mo|months?": 730,
    "y|yrs?|years?": 8766,
}
_START = re.compile(r"baseline|screening|admission|enrol+ment|\bpre")
_END = re.compile(r"\b(post|after|discharge|follow|final|end\b|last\b|death|recovery|convalescen)")


def natural(label: str) -> str:
    """A key that sorts P2 before P10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(12), label)


def time_position(label: str) -> tuple[int, float, str]:
    """A key that sorts baseline, 4 h, 24 h, day 3, 1 week and discharge. ISO dates sort too."""
    text = label.casefold()
    padded = natural(text)
    number = _NUMBER.search(re.sub(r"_arm_\d+$", "", text))  # REDCap ends its events with the arm
    if number is None:
        return (0 if _START.search(text) else 3 if _END.search(text) else 1), 0, padded
    beside = re.findall(r"[^\W\d_]+", text[number.end() :])[:1] + re.findall(
        r"[^\W\d_]+", text[: number.start()]
    )
    hours = (size for word in beside for unit, size in _HOURS.items() if re.fullmatch(unit, word))
    return 2, float(number[0]) * next(hours, 1), padded
