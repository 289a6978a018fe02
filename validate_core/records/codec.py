"""Records to plain data and back. Dicts stop here."""

from __future__ import annotations

import dataclasses
import enum
import functools
import types
import typing
from collections.abc import Callable, Mapping
from typing import Any, Literal, TypeVar

from validate_core.masking.secrets import mask

SCHEMA_VERSION = 1
_Record = TypeVar("_Record")
_PLAIN = frozenset({str, int, bool, float, type(None)})


def to_data(value: Any) -> Any:
    """Return `value` as data that JSON and YAML can hold, with secrets masked."""
    kind: Any = type(value)
    if kind in _PLAIN:
        return mask(value) if kind is str else value
    if hasattr(kind, "__dataclass_fields__"):
        return {key: to_data(getattr(value, name)) for name, key in stored_keys(kind).items()}
    if isinstance(value, (tuple, list)):
        return [to_data(item) for item in value]
    if isinstance(value, Mapping):
        return {to_data(key): to_data(item) for key, item in value.items()}
    if isinstance(value, frozenset):
        return sorted(value)
    if isinstance(value, enum.Enum):
        return to_data(value.value)
    if isinstance(value, (str, int, float)):
        return mask(value) if isinstance(value, str) else value
    raise TypeError(f"a {kind.__name__} can't be stored")


def stored(value: Any) -> dict[str, Any]:
    """Return a record or mapping as the content of one of our files, with its schema version."""
    return {"schema_version": SCHEMA_VERSION, **to_data(value)}


def from_data(kind: type[_Record], data: Any) -> _Record:
    """Build a record from `data`. Raise ValueError if it has another shape."""
    record: _Record = _builder(typing.cast(Any, kind))(data)
    return record


@functools.cache
def stored_keys(kind: Any) -> dict[str, str]:
    """Return the key under which each field of a dataclass is stored."""
    return {item.name: item.metadata.get("key", item.name) for item in dataclasses.fields(kind)}


@functools.cache
def _builder(kind: Any) -> Callable[[Any], Any]:
    """Return the function that builds a value of type `kind`. Each type is inspected once."""
    if kind in _PLAIN:
        return functools.partial(_build_plain, kind)
    if hasattr(kind, "__dataclass_fields__"):
        hints = typing.get_type_hints(kind)
        fields = [(name, key, _builder(hints[name])) for name, key in stored_keys(kind).items()]
        return functools.partial(_build_record, kind, fields)
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if origin in (types.UnionType, typing.Union):
        first = _builder(arguments[0])
        return lambda data: data if type(data) in arguments else first(data)
    return functools.partial(_build_generic, origin, arguments)


def _build_plain(kind: type, data: Any) -> Any:
    if type(data) is kind or (kind is float and type(data) is int):
        return data
    raise ValueError(f"expected {kind.__name__}, found {data!r:.60}")


def _build_record(kind: Any, fields: list[tuple[str, str, Any]], data: Any) -> Any:
    if not isinstance(data, dict):
        raise ValueError(f"expected {kind.__name__}, found {data!r:.60}")
    try:
        return kind(**{name: build(data[key]) for name, key, build in fields if key in data})
    except TypeError as error:
        raise ValueError(str(error)) from None


def _build_generic(origin: Any, arguments: tuple[Any, ...], data: Any) -> Any:
    if origin is Literal and data in arguments:
        return data
    if origin is Mapping and isinstance(data, dict):
        return dict(zip(data, map(_builder(arguments[1]), data.values()), strict=True))
    if origin is frozenset and isinstance(data, list):
        return frozenset(data)
    if origin is tuple and isinstance(data, list):
        if arguments[-1] is Ellipsis:
            return tuple(map(_builder(arguments[0]), data)) if data else ()
        return tuple(_builder(kind)(item) for kind, item in zip(arguments, data, strict=True))
    raise ValueError(f"unexpected value {data!r:.60}")
