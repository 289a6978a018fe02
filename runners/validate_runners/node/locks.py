"""The versions that a lock file of npm, pnpm, yarn or bun pins, each with its line."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from validate_core.api import InputError, Location

_NAME = r"(?:@[^/@\s\"']+/)?[^/@\s\"':,]+"
_VERSION = r"\d+\.\d+\.\d+(?:[-+][\w.+-]*)?"
# `/name/1.0.0` in version 5 of the format, `/name@1.0.0` in 6, `name@1.0.0` in 9.
_PNPM = re.compile(rf"  ['\"]?/?({_NAME})[@/](\d+\.\d+\.\d+(?:[-+][0-9A-Za-z.+-]*)?)[(_'\":]")
_BUN = re.compile(rf'\s+"[^"]+": \["({_NAME})@({_VERSION})"')
_YARN_ENTRY = re.compile(rf'"?({_NAME})@(?:npm:({_NAME})@)?([^",]*).*:$')
_YARN_VERSION = re.compile(rf'  version:? "?({_VERSION})"?$')
_NOT_PUBLISHED = re.compile(r"(workspace|link|portal|file|git\S*|github|https?):")
_KEY = re.compile(r'\s*"([^"]+)": \{')


@dataclass(frozen=True)
class Pin:
    name: str
    version: str
    place: Location = field(compare=False)
    #: The names that it depends on, where the file is npm's.
    uses: tuple[str, ...] = field(default=(), compare=False)
    #: npm's file says that only development needs it.
    is_dev: bool = field(default=False, compare=False)


def pins(path: str, text: str) -> list[Pin]:
    if path.endswith(".json"):
        return list(_npm(path, text))
    lines = text.split("\n")
    if path.endswith("yarn.lock"):
        return list(_yarn(path, lines))
    if path.endswith(".yaml"):
        return list(_pnpm(path, lines))
    found = ((number, _BUN.match(line)) for number, line in enumerate(lines, 1))
    return [Pin(row[1], row[2], Location(path, number)) for number, row in found if row]


def _pnpm(path: str, lines: list[str]) -> Iterator[Pin]:
    """Other sections, such as `overrides`, also name versions that are not installed."""
    section = ""
    for number, line in enumerate(lines, 1):
        if line[:1].isalpha():
            section = line.partition(":")[0]
        elif section in ("packages", "snapshots") and (row := _PNPM.match(line)):
            yield Pin(row[1], row[2], Location(path, number))


def _yarn(path: str, lines: list[str]) -> Iterator[Pin]:
    entry, start = None, 0
    for number, line in enumerate(lines, 1):
        if line[:1].strip():
            entry, start = _YARN_ENTRY.match(line), number
        elif entry and not _NOT_PUBLISHED.match(entry[3]) and (found := _YARN_VERSION.match(line)):
            yield Pin(entry[2] or entry[1], found[1], Location(path, start))


def _npm(path: str, text: str) -> Iterator[Pin]:
    keys = ((_KEY.match(line), number) for number, line in enumerate(text.split("\n"), 1))
    lines = dict(reversed([(key[1], number) for key, number in keys if key]))
    try:
        lock = json.loads(text)
        entries = lock["packages"].items() if "packages" in lock else _nested(lock)
        for key, entry in entries:
            if ("node_modules/" in key or "packages" not in lock) and not entry.get("link"):
                name = entry.get("name") or key.rpartition("node_modules/")[2]
                uses = (*entry.get("dependencies", ()), *entry.get("optionalDependencies", ()))
                if re.fullmatch(_VERSION, entry.get("version", "")):
                    place = Location(path, lines.get(key))
                    yield Pin(name, entry["version"], place, uses, bool(entry.get("dev")))
    except json.JSONDecodeError as error:
        raise InputError(f"is not JSON: {error.msg}", path, error.lineno) from None
    except (AttributeError, TypeError, RecursionError):
        raise InputError("is not a lock file of npm", path) from None


def _nested(entry: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    """Yield the entries of a lock file in version 1 of npm's format."""
    for name, inner in entry.get("dependencies", {}).items():
        yield name, inner
        yield from _nested(inner)
