"""Opens paths, uploads and archives as streams of bytes, within the size limits. Nothing is written."""

import gzip
import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import IO, cast

import charset_normalizer

from markerscope.core.errors import UserError

MOST_BYTES = 2 * 2**30
"""For one file, both as saved and decompressed."""
MOST_CELLS = 250_000_000
MOST_COLUMNS = 1_000_000
HEAD = 4 * 2**20
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


@dataclass(frozen=True)
class Upload:
    """A file held in memory."""

    name: str
    content: bytes = field(repr=False)


Source = str | Path | Upload


def source_name(source: Source) -> str:
    return source.name if isinstance(source, Upload) else str(source)


def check_size(name: str, size: int) -> None:
    if size > MOST_BYTES:
        raise UserError(
            f"{name} holds more than the limit of {MOST_BYTES / 2**30:g} GB, counted after decompression. "
            "Keep fewer samples or markers."
        )


def check_shape(name: str, rows: int, columns: int) -> None:
    if rows * columns > MOST_CELLS or columns > MOST_COLUMNS:
        raise UserError(
            f"{name} has {rows:,} rows by {columns:,} columns or more, past the limit of {MOST_CELLS:,} "
            f"cells and {MOST_COLUMNS:,} columns. Keep fewer samples or markers."
        )


@dataclass
class File:
    """An open file, decompressed. `size` is the number of bytes expected."""

    name: str
    stream: IO[bytes]
    size: int
    closing: ExitStack

    def head(self, length: int = HEAD) -> bytes:
        head = self.stream.read(length)
        self.stream.seek(0)
        return head

    def text(self) -> IO[str]:
        head = self.head()
        whole_lines = head if len(head) < HEAD else head[: head.rfind(b"\n")]
        # With one byte to judge, the first encoding that decodes wins. The library's test for prose takes a
        # column of minus signs or units in UTF-8 for Windows-1252.
        match = charset_normalizer.from_bytes(
            whole_lines, steps=1, chunk_size=1, cp_isolation=_ENCODINGS, preemptive_behaviour=False
        ).best()
        if match is None or "\0" in str(match):
            raise UserError(f"{self.name} is not a table: it holds binary data. Save it as CSV or Excel.")
        return self.closing.enter_context(
            io.TextIOWrapper(self.stream, match.encoding.replace("utf_8", "utf_8_sig"))
        )


@contextmanager
def opened(source: Source) -> Iterator[File]:
    """Open a file. Faults that show only while it is being read become `UserError`s too."""
    name = Path(source_name(source)).name
    try:
        with ExitStack() as closing:
            stream = (
                io.BytesIO(source.content)
                if isinstance(source, Upload)
                else closing.enter_context(Path(source).open("rb"))
            )
            file = File(name, stream, stream.seek(0, io.SEEK_END), closing)
            check_size(name, file.size)
            stream.seek(0)
            if file.head(2) == b"\x1f\x8b":
                unpacked = cast(IO[bytes], gzip.GzipFile(fileobj=stream))
                file = File(name.removesuffix(".gz"), unpacked, _unpacked_size(name, unpacked), closing)
            if not file.size:
                raise UserError(f"{name} is empty.")
            yield file
    except (EOFError, zlib.error, gzip.BadGzipFile, zipfile.BadZipFile):
        raise UserError(f"{name} is cut short or damaged. Save or download it again.") from None
    except UnicodeError:
        raise UserError(
            f"{name} mixes text encodings, or is cut short. Save it again as CSV UTF-8."
        ) from None
    except OSError as error:
        raise UserError(f"Can't read {source_name(source)}: {error.strerror or error}.") from None


def _unpacked_size(name: str, stream: IO[bytes]) -> int:
    """Counted, because the size that gzip records wraps round at 4 GB and covers its last member only."""
    size = stream.seek(MOST_BYTES + 1)
    check_size(name, size)
    stream.seek(0)
    return size


def members(file: File) -> list[Upload]:
    """The files in a zip archive, without the hidden ones that an operating system adds."""
    with zipfile.ZipFile(file.stream) as archive:
        paths = {entry: PurePosixPath(entry.filename) for entry in archive.infolist() if not entry.is_dir()}
        if any(entry.flag_bits & 1 for entry in paths):
            raise UserError(f"{file.name} is protected by a password. Unpack it first.")
        try:
            return [Upload(path.name, archive.read(e)) for e, path in paths.items() if path.name[:1] != "."]
        except ValueError as error:
            raise zipfile.BadZipFile from error
