"""Keeps patients' values out of logs and temporary files."""

import logging
import os
import threading
import traceback
import warnings
from typing import Any

from starlette.formparsers import MultiPartParser

_LOGGER = logging.getLogger("markerscope")


def protect() -> None:
    MultiPartParser.spool_max_size = 0  # no limit; by default an upload over 1 MB goes to a temporary file
    if not os.environ.get("MARKERSCOPE_DEBUG"):
        logging.setLogRecordFactory(redacted_record)
        warnings.formatwarning = _redacted_warning
        threading.excepthook = lambda raised: _LOGGER.error("A thread failed", exc_info=raised.exc_value)


def redacted_record(*args: Any, **kwargs: Any) -> logging.LogRecord:
    """A log record with its wording and its place in the code. Messages of errors often quote a cell."""
    record = logging.LogRecord(*args, **kwargs)
    record.msg = record.msg if isinstance(record.msg, str) else type(record.msg).__name__
    if not all(isinstance(argument, int) for argument in record.args or ()):  # counts and ports stay
        record.args = None
    if record.exc_info and (error := record.exc_info[1]):
        frames = "".join(traceback.format_tb(error.__traceback__))
        record.exc_text = f"{frames}{type(error).__name__} (set MARKERSCOPE_DEBUG=1 to log its message)"
    record.exc_info = None
    return record


def _redacted_warning(
    message: Warning | str, category: type[Warning], filename: str, lineno: int, line: str | None = None
) -> str:
    return f"{filename}:{lineno}: {category.__name__}\n"
