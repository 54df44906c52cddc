"""Work that runs on its own thread, so that it outlives a change of page."""

import threading
from collections.abc import Callable
from typing import Generic, TypeVar

from markerscope.core.progress import Cancelled, Progress

T = TypeVar("T")


class Job(Generic[T]):
    def __init__(self, label: str, work: Callable[[Progress], T]) -> None:
        self.label = label
        self.fraction = 0.0
        self.message = ""
        self.result: T | None = None
        self.error: Exception | None = None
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
        self.fraction, self.message = min(max(fraction, 0.0), 1.0), message

    def _run(self, work: Callable[[Progress], T]) -> None:
        try:
            self.result = work(self._report)
        except Exception as error:  # raised again on the page that asks for the result
            self.error = error
        finally:
            self._done.set()
