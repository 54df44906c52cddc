"""The order of time points that are typed as text."""

import re
from collections.abc import Collection, Iterable

_NUMBER = re.compile(r"(?:(?<![^\W\d])-|(?<=^d)-|(?<=day)-)?\d+(?:\.\d+)?")
_HOURS = {
    "min(ute)?s?": 1 / 60,
    "h|hrs?|hours?": 1,
    "d|days?|pod": 24,
    "w|wks?|weeks?": 168,
    "m|mo|months?": 730,
    "y|yrs?|years?": 8766,
}
_START, _NUMBERED, _UNKNOWN, _END = range(4)
_OPENING = (
    r"((hospital|on|at|study) )?(admission|arrival|triage|inclusion|randomi[sz]ation|initial|first|early"
    r"|acute|ed|er|bl|(pre|before) ?-?(op\w*|surgery|treatment|therapy|dose|hospital|infusion)?)"
    r"( (visit|sample|phase))?( arm \d+)?"
)
_STAGES = {
    r"baseline|screening|enrol+ment": _START,
    r"readmission|unscheduled|termination": _END,
    r"discharge|\b(post|after|follow|final|death|recovery|convalescen|exit|(end|last|eo[ts]|late)\b)": _END,
    f"^{_OPENING}$": _START,
}
"""The first that fits a label decides, so that pre-discharge is late."""


def natural(label: str) -> str:
    """A key that sorts P2 before P10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(12), label)


def time_position(label: str) -> tuple[int, float, str]:
    """A key that sorts baseline, 4 h, 24 h, day 3, 1 week and discharge. ISO dates sort too."""
    text = label.casefold()
    padded = natural(text)
    number = _NUMBER.search(re.sub(r"_arm_\d+$", "", text))  # REDCap ends its events with the arm
    if number is None:
        stages = (stage for words, stage in _STAGES.items() if re.search(words, text.replace("_", " ")))
        return next(stages, _UNKNOWN), 0, padded
    beside = re.findall(r"[^\W\d_]+", text[number.end() :])[:1] + re.findall(
        r"[^\W\d_]+", text[: number.start()]
    )
    hours = (size for word in beside for unit, size in _HOURS.items() if re.fullmatch(unit, word))
    return _NUMBERED, float(number[0]) * next(hours, 1), padded


def has_known_start(labels: Iterable[str]) -> bool:
    """Whether the labels show the earliest. Only a "pre" or a "before" might precede a day 0."""
    positions = sorted(map(time_position, labels))
    unknown = [text for stage, _, text in positions if stage == _UNKNOWN]
    if not unknown or positions[0][0] == _START:
        return True
    if positions[0][0] == _UNKNOWN:
        return len(unknown) == 1
    return positions[0][1] <= 0 and not any(re.search(r"\b(pre|before)", text) for text in unknown)


def has_known_order(labels: Collection[str]) -> bool:
    return len(labels) < 2 or all(time_position(label)[0] != _UNKNOWN for label in labels)
