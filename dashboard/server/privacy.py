"""Keeps patients' values out of logs, temporary files and other visitors' downloads."""

import hmac
import logging
import os
import secrets
import threading
import traceback
import warnings
from typing import Any

from starlette.formparsers import MultiPartParser
from streamlit.runtime import memory_media_file_storage

_MEDIA_KEY = secrets.token_bytes(32)
_LOGGER = logging.getLogger("markerscope")


def protect() -> None:
    MultiPartParser.spool_max_size = 0  # no limit; by default an upload over 1 MB goes to a temporary file
    memory_media_file_storage._calculate_file_id = media_id
    if not os.environ.get("MARKERSCOPE_DEBUG"):
        logging.setLogRecordFactory(redacted_record)
        warnings.formatwarning = _redacted_warning
        threading.excepthook = lambda raised: _LOGGER.error("A thread failed", exc_info=raised.exc_value)


def media_id(data: bytes, mimetype: str, filename: str | None = None) -> str:
    """Names a download by all its bytes and a secret.

    Streamlit samples the bytes of a large file, so one visitor could be handed another's similar one.
    """
    digest = hmac.new(_MEDIA_KEY, repr((mimetype, filename)).encode(), "sha256")
    digest.update(data)
    return digest.hexdigest()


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
