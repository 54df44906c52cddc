"""One callback carries both progress and cancellation."""

from collections.abc import Callable

Progress = Callable[[float, str], None]
"""Called with the fraction done and what is happening. It may raise `Cancelled` to stop the work."""


class Cancelled(Exception):
    """The user stopped the work."""


def silent(fraction: float, message: str) -> None:
    """The callback for when nobody is watching."""


def portion(progress: Progress, start: float, end: float) -> Progress:
    """A callback for the stage of the work that runs from `start` to `end`."""
    return lambda fraction, message: progress(start + (end - start) * fraction, message)


Tick = Callable[[], None]
"""For inner loops with no fraction to report. It may raise `Cancelled` too."""


def idle() -> None:
    """The tick for when nobody can cancel."""
