"""Results to JSON and back, led by their type hints. A file can't name a type that the hints don't."""

import dataclasses
from functools import cache
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

import numpy as np
import pandas as pd
from pydantic import BaseModel, TypeAdapter

from markerscope.core.cohort.cohort import Change, Cohort
from markerscope.core.cohort.findings import Remedy
from markerscope.core.scores import Scores
from markerscope.core.workspace.archive import ArchiveReader, ArchiveWriter
from markerscope.core.workspace.tables import get_table, put_table

_PLAIN = (NoneType, bool, int, float, str, Literal)
_SHARED = {pd.DataFrame: "tables", Cohort: "cohorts"}
"""Stored once each in a list of the manifest, however many results refer to them."""
_SUBCLASSES = {Cohort: {"log": tuple[Remedy | Change, ...]}}
"""Fields that hold subclasses of their hint, the most specific first."""


class Encoder:
    def __init__(self, archive: ArchiveWriter) -> None:
        self.shared: dict[str, list[Any]] = {name: [] for name in _SHARED.values()}
        self._archive = archive
        self._positions: dict[int, int] = {}

    def encode(self, value: Any, hint: Any) -> Any:
        kind, options = _kind(hint), _options(hint)
        if value is None:
            return None
        if len(options) > 1:
            option = next(option for option in options if _fits(value, option))
            return {"type": _kind(option).__name__, "value": self.encode(value, option)}
        if kind in (Union, UnionType):
            return self.encode(value, options[0])
        if kind in _SHARED:
            if id(value) not in self._positions:
                stored = self._fields(value, kind) if kind is Cohort else put_table(value, self._archive)
                self._positions[id(value)] = len(self.shared[_SHARED[kind]])
                self.shared[_SHARED[kind]].append(stored)
            return self._positions[id(value)]
        if kind in _PLAIN:
            plain = value.item() if isinstance(value, np.generic) else value
            return str(plain) if isinstance(plain, float) and not np.isfinite(plain) else plain
        if kind is np.ndarray:
            return value.tolist() if value.dtype.kind == "O" else self._archive.put_array(value)
        if kind is dict:
            return [self.encode(item, tuple[get_args(hint)]) for item in value.items()]  # type: ignore[misc]
        if kind in (tuple, list):
            return [self.encode(item, inner) for item, inner in _paired(value, hint)]
        if dataclasses.is_dataclass(kind):
            return self._fields(value, kind)
        if type(value) is kind and isinstance(value, BaseModel):  # a subclass would save but not open
            return value.model_dump(mode="json")
        raise TypeError(f"A workspace file can't hold a {type(value).__name__} as {hint}.")

    def _fields(self, value: Any, kind: Any) -> dict[str, Any]:
        return {name: self.encode(getattr(value, name), hint) for name, hint in _hints(kind).items()}


class Decoder:
    def __init__(self, archive: ArchiveReader, manifest: dict[str, Any]) -> None:
        self._archive = archive
        self._shared: dict[Any, list[Any]] = {}
        self._shared[pd.DataFrame] = [get_table(table, archive) for table in manifest["tables"]]
        self._shared[Cohort] = [self._build(cohort, Cohort) for cohort in manifest["cohorts"]]

    def decode(self, stored: Any, hint: Any) -> Any:
        kind, options = _kind(hint), _options(hint)
        if stored is None and NoneType in get_args(hint) and kind in (Union, UnionType):
            return None
        if len(options) > 1:
            named = {_kind(option).__name__: option for option in options}
            return self.decode(stored["value"], named[stored["type"]])
        if kind in (Union, UnionType):
            return self.decode(stored, options[0])
        if kind in _SHARED:
            return self._shared[kind][stored]
        if kind is np.ndarray:
            return np.array(stored, dtype=object) if isinstance(stored, list) else self._archive.array(stored)
        if kind is dict:
            return dict(self.decode(item, tuple[get_args(hint)]) for item in stored)  # type: ignore[misc]
        if kind in (tuple, list):
            return kind(self.decode(item, inner) for item, inner in _paired(stored, hint))
        if dataclasses.is_dataclass(kind):
            return self._build(stored, kind)
        return _validator(hint).validate_python(stored)

    def _build(self, stored: dict[str, Any], kind: Any) -> Any:
        built = kind(**{name: self.decode(value, _hints(kind)[name]) for name, value in stored.items()})
        if isinstance(built, Scores):
            rows = (len(built.cohort.table),)
            repeated = built.repeats is None or built.repeats.shape[1:] == rows
            if built.values.shape != rows or built.values.dtype.kind != "f" or not repeated:
                raise ValueError("The scores don't fit their cohort.")
        return built


def _kind(hint: Any) -> Any:
    origin = get_origin(hint) or hint
    # NumPy's NDArray is a `type` alias from Python 3.12 on.
    return _kind(origin.__value__) if hasattr(origin, "__value__") else origin


def _options(hint: Any) -> list[Any]:
    union = get_origin(hint) in (Union, UnionType)
    return [option for option in get_args(hint) if option is not NoneType] if union else [hint]


def _fits(value: Any, hint: Any) -> bool:
    kind = _kind(hint)
    return value in get_args(hint) if kind is Literal else isinstance(value, kind)


def _paired(values: Any, hint: Any) -> Any:
    """Each item of a tuple or list, with its hint."""
    inner = get_args(hint)
    alike = get_origin(hint) is list or inner[-1] is Ellipsis
    return zip(values, inner[:1] * len(values) if alike else inner, strict=True)


@cache
def _hints(kind: Any) -> dict[str, Any]:
    hints = get_type_hints(kind) | _SUBCLASSES.get(kind, {})
    return {field.name: hints[field.name] for field in dataclasses.fields(kind) if field.init}


@cache
def _validator(hint: Any) -> TypeAdapter[Any]:
    return TypeAdapter(hint)
