"""What settings and saved formats share: validation, JSON, versions and atomic writing."""

import os
import tempfile
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic_core import from_json

from markerscope.core.errors import UserError


class Frozen(BaseModel):
    """Immutable, validated data."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @classmethod
    def checked(cls, values: Any) -> Self:
        """Validate `values`, raising a `UserError` that names the first bad field."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            first = error.errors()[0]
            where = ".".join(map(str, first["loc"]))
            reason = first["msg"].removeprefix("Value error, ")
            raise UserError(f"{cls.__name__} setting '{where}': {reason}." if where else reason) from None

    def but(self, **changes: Any) -> Self:
        """A validated copy with some fields changed."""
        return self.checked({**dict(self), **changes})


class Stored(Frozen):
    """A versioned JSON document. Subclasses give `format` and `version` their defaults."""

    format: str
    version: int

    def to_json(self) -> str:
        return self.model_dump_json(indent=2) + "\n"

    @classmethod
    def from_json(cls, content: str | bytes) -> Self:
        expected, newest = (cls.model_fields[name].default for name in ("format", "version"))
        kind = expected.removeprefix("markerscope.")
        try:
            values = from_json(content)
        except ValueError as error:
            raise UserError(f"This is not a {kind} file, or it is damaged: {error}.") from None
        if not isinstance(values, dict) or values.get("format") != expected:
            raise UserError(f'This is not a {kind} file: it lacks "format": "{expected}".')
        if isinstance(values.get("version"), int) and values["version"] > newest:
            raise UserError(f"This {kind} was saved by a newer markerscope. Upgrade to open it.")
        return cls.checked(values)

    def save(self, path: str | Path) -> None:
        write_atomically(path, self.to_json().encode())

    @classmethod
    def load(cls, path: str | Path) -> Self:
        try:
            return cls.from_json(Path(path).read_text(encoding="utf-8-sig", errors="replace"))
        except OSError as error:
            raise UserError(f"Can't read {path}: {error.strerror}.") from None


def write_atomically(path: str | Path, content: bytes) -> None:
    """Write a file so that a failure leaves any earlier version whole."""
    path = Path(path)
    try:
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".markerscope-") as folder:
            draft = Path(folder) / path.name
            with draft.open("wb") as file:
                file.write(content)
                os.fsync(file.fileno())
            draft.replace(path)
    except OSError as error:
        raise UserError(f"Can't write {path}: {error.strerror}.") from None
