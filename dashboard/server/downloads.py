"""Two repairs to Streamlit's store of downloads, which all visitors share."""

import hmac
import secrets
import time

from streamlit.runtime import media_file_manager, memory_media_file_storage

GRACE_SECONDS = 30

_KEY = secrets.token_bytes(32)


def repair() -> None:
    memory_media_file_storage._calculate_file_id = _file_id
    media_file_manager.MediaFileMetadata = _Metadata  # type: ignore[misc]


def _file_id(data: bytes, mimetype: str, filename: str | None = None) -> str:
    """Streamlit samples the bytes of a large file, so one visitor could be handed another's similar one."""
    digest = hmac.new(_KEY, repr((mimetype, filename)).encode(), "sha256")
    digest.update(data)
    return digest.hexdigest()


class _Metadata(media_file_manager.MediaFileMetadata):
    """Streamlit drops a file made on a click after two reruns by anyone, often before it is fetched."""

    _drop_at = float("inf")

    @property
    def is_marked_for_delete(self) -> bool:
        return time.monotonic() >= self._drop_at

    def mark_for_delete(self) -> None:
        self._drop_at = min(self._drop_at, time.monotonic() + GRACE_SECONDS)
