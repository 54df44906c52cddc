"""Work that runs on its own thread, so that it outlives a change of page."""

import threading
import time
from collections.abc import Callable
from typing import Generic, TypeVar

from markerscope.core.errors import UserError
from markerscope.core.progress import Cancelled, Progress
from markerscope.dashboard.settings import settings

T = TypeVar("T")

DEMO_SECONDS = 120
"""How long a job may run in a demo."""
_DEMO_TURNS = threading.Semaphore(2)
"""A demo runs this many jobs at once, over all its visitors."""


class Job(Generic[T]):
    def __init__(self, label: str, work: Callable[[Progress], T]) -> None:
        self.label = label
        self.fraction = 0.0
        self.message = ""
        self.result: T | None = None
        self.error: Exception | None = None
        self.tab: str | None = None
        """The Streamlit session that last asked for it."""
        self._deadline = float("inf")
        self._cancel = threading.Event()
        self._done = threading.Event()
        threading.Thread(target=self._run, args=(work,), name="markerscope-job", daemon=True).start()

    @property
    def cancelled(self) -> bool:
        return self._cancel.is_set()

    @property
    def running(self) -> bool:
        return not (self._done.is_set() or self.cancelled)

    def cancel(self) -> None:
        if self.running:
            self._cancel.set()

    def wait(self, seconds: float | None = None) -> None:
        self._done.wait(seconds)

    def _report(self, fraction: float, message: str) -> None:
        if self.cancelled:
            raise Cancelled
        if time.monotonic() > self._deadline:
            raise UserError(
                f"{self.label} was stopped: this demonstration allows {DEMO_SECONDS} seconds a job. "
                "Try lighter settings, or run markerscope on your own computer."
            )
        self.fraction, self.message = min(max(fraction, 0.0), 1.0), message

    def _run(self, work: Callable[[Progress], T]) -> None:
        try:
            self.result = self._in_turn(work) if settings().demo else work(self._report)
        except Exception as error:  # raised again on the page that asks for the result
            self.error = error
        finally:
            self._done.set()

    def _in_turn(self, work: Callable[[Progress], T]) -> T:
        while not _DEMO_TURNS.acquire(timeout=0.1):
            self._report(0, "waiting for other visitors' jobs")
        try:
            self._report(0, "")
            self._deadline = time.monotonic() + DEMO_SECONDS
            return work(self._report)
        finally:
            _DEMO_TURNS.release()
