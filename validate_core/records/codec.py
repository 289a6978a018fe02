"""Records to plain data and back. Dicts stop here."""

from __future__ import annotations

import dataclasses
import functools
import types
import typing
from collections.abc import Mapping
from typing import Any, Literal, TypeVar

from validate_core.system.secrets import mask

SCHEMA_VERSION = 1
_Record = TypeVar("_Record")


def to_data(value: Any) -> Any:
    """`value` as what JSON and YAML can hold, with secrets masked."""
    if isinstance(value, str):
        return mask(value)
    if value is None or isinstance(value, int | float):
        return value
    if isinstance(value, tuple | list):
        return [to_data(item) for item in value]
    if isinstance(value, frozenset):
        return sorted(value)
    if isinstance(value, Mapping):
        return {to_data(key): to_data(item) for key, item in value.items()}
    kind: Any = type(value)
    return {key: to_data(getattr(value, name)) for name, key in stored_keys(kind).items()}


def stored(value: Any) -> dict[str, Any]:
    """A record or mapping as the content of one of our files."""
    return {"schema_version": SCHEMA_VERSION, **to_data(value)}


def from_data(kind: type[_Record], data: Any) -> _Record:
    """The record that `data` stands for; ValueError if it has another shape."""
    return typing.cast(_Record, _build(kind, data))


@functools.cache
def stored_keys(kind: Any) -> dict[str, str]:
    return {item.name: item.metadata.get("key", item.name) for item in dataclasses.fields(kind)}


_hints = functools.cache(typing.get_type_hints)


def _build(kind: Any, data: Any) -> Any:
    if kind in (str, int, bool, float, type(None)):
        if type(data) is kind or (kind is float and type(data) is int):
            return data
    elif dataclasses.is_dataclass(kind):
        if isinstance(data, dict):
            return _build_record(kind, data)
    else:
        return _build_generic(typing.get_origin(kind), typing.get_args(kind), data)
    raise ValueError(f"expected {getattr(kind, '__name__', kind)}, found {data!r:.60}")


def _build_record(kind: Any, data: dict[str, Any]) -> Any:
    hints = _hints(kind)
    present = {name: key for name, key in stored_keys(kind).items() if key in data}
    try:
        return kind(**{name: _build(hints[name], data[key]) for name, key in present.items()})
    except TypeError as error:
        raise ValueError(str(error)) from None


def _build_generic(origin: Any, arguments: tuple[Any, ...], data: Any) -> Any:
    if origin in (types.UnionType, typing.Union):
        if type(data) in arguments:
            return data
        return _build(arguments[0], data)
    if origin is Literal and data in arguments:
        return data
    if origin is Mapping and isinstance(data, dict):
        return {key: _build(arguments[1], item) for key, item in data.items()}
    if origin is frozenset and isinstance(data, list):
        return frozenset(data)
    if origin is tuple and isinstance(data, list):
        kinds = [arguments[0]] * len(data) if arguments[-1] is Ellipsis else arguments
        return tuple(_build(kind, item) for kind, item in zip(kinds, data, strict=True))
    raise ValueError(f"unexpected value {data!r:.60}")
