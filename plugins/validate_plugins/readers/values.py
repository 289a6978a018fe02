"""Reads the numbers, paths and JSON fields in reports."""

from __future__ import annotations

import math
import re
from typing import Any, TypeVar

from validate_core.api import Location, lazy_imports

with lazy_imports():
    import urllib.parse

_Kind = TypeVar("_Kind", str, int, bool, list[Any], dict[str, Any])
_JSON_NAMES = {str: "a text", int: "a number", bool: "true or false", list: "a list"}


def required_int(text: str | None, what: str) -> int:
    """Return a number that measures depend on. Raise ValueError, naming `what`, for a bad one."""
    try:
        return int(float(text or ""))
    except (ValueError, OverflowError):
        found = "missing" if text is None else f"`{text[:40]}`, not a number"
        raise ValueError(f"{what} is {found}") from None


def optional_number(text: str | None) -> float:
    """Return a number that nothing is counted from, such as a duration, or 0 if it is unusable."""
    if not text:
        return 0
    try:
        number = float(text.replace(",", "" if "." in text else "."))
    except ValueError:
        # Safe: every count comes from the listed items.
        return 0
    return number if math.isfinite(number) and number > 0 else 0


def make_location(path: str | None, line: object = None) -> Location | None:
    return Location(local_path(path), int(optional_number(str(line))) or None) if path else None


def local_path(spelled: str) -> str:
    """Return the path of a file:// URL, and anything else as it is."""
    if not spelled.startswith("file:"):
        return spelled
    path = re.sub(r"^file:(//(localhost)?)?", "", spelled)
    return unquote_url(re.sub(r"^/(?=[A-Za-z]:)", "", path))


def unquote_url(address: str) -> str:
    if "%" not in address:
        return address
    return urllib.parse.unquote(address, errors="surrogateescape")


def is_absolute(path: str) -> bool:
    return bool(re.match(r"[/\\]|[A-Za-z]:[/\\]", path))


def json_field(holder: object, key: str, default: _Kind) -> _Kind:
    """Return a JSON object's value, or `default`. Raise ValueError if their types differ."""
    if not isinstance(holder, dict):
        raise ValueError(f"expected an object with `{key}`, found {holder!r:.40}")
    value = holder.get(key)
    if value is None:
        return default
    if not isinstance(value, type(default)):
        raise ValueError(f"`{key}` must be {_JSON_NAMES.get(type(default), 'an object')}")
    return value
