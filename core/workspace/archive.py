"""The members of a workspace file: one JSON manifest, and arrays named by their content."""

import hashlib
import io
import json
from typing import Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

import numpy as np

from markerscope.core.errors import UserError

LIMIT = 2 * 1024**3
"""The most bytes that a file may unpack to."""

_MANIFEST = "workspace.json"
_MANIFEST_WEIGHT = 8
"""Parsed JSON takes several times its size, so it counts as that much."""
_WORTH_COMPRESSING = 8 * 1024**2
"""Larger arrays are measurements, which take seconds to shrink a little."""


class _Archive:
    def __init__(self, file: ZipFile) -> None:
        self._file = file
        self._unpacked = 0

    def _count(self, size: int) -> None:
        """Writing counts as reading does, so a file that saves will open."""
        self._unpacked += size
        if self._unpacked > LIMIT:
            raise UserError(
                f"This workspace holds more than {LIMIT / 1024**3:g} GB, the limit for one file. "
                "Save it with fewer cohorts open."
            )


class ArchiveWriter(_Archive):
    def put_array(self, array: np.ndarray) -> str:
        buffer = io.BytesIO()
        np.save(buffer, array, allow_pickle=False)
        content = buffer.getvalue()
        self._count(len(content))
        name = f"arrays/{hashlib.sha256(content).hexdigest()[:32]}.npy"
        if name not in self._file.NameToInfo:
            method = ZIP_DEFLATED if len(content) < _WORTH_COMPRESSING else ZIP_STORED
            self._file.writestr(ZipInfo(name), content, method, 1)
        return name

    def put_manifest(self, manifest: dict[str, Any]) -> None:
        content = json.dumps(manifest, allow_nan=False).encode()
        self._count(len(content) * _MANIFEST_WEIGHT)
        self._file.writestr(ZipInfo(_MANIFEST), content, ZIP_DEFLATED)


class ArchiveReader(_Archive):
    def array(self, name: str) -> np.ndarray:
        content = self._read(name)
        array = np.load(io.BytesIO(content), allow_pickle=False)
        if not isinstance(array, np.ndarray) or max(array.shape, default=0) > LIMIT:
            raise ValueError(f"{name} is not an array.")
        return array

    def manifest(self) -> dict[str, Any]:
        """Empty for a zip of some other kind."""
        found = _MANIFEST in self._file.NameToInfo
        return json.loads(self._read(_MANIFEST, _MANIFEST_WEIGHT)) if found else {}

    def _read(self, name: str, weight: int = 1) -> bytes:
        """Unpacks no more than the size that the zip declares, and checks the checksum."""
        member = self._file.getinfo(name)
        if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            raise ValueError(f"{name} is packed in a way that can't be bounded.")
        self._count(member.file_size * weight)
        with self._file.open(member) as stream:
            return stream.read(member.file_size + 1)
