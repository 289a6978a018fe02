"""Finding our entry points. `importlib.metadata` would add a tenth to every start."""

from __future__ import annotations

import contextlib
import functools
import importlib
import os
import re
import sys
from collections.abc import Iterator
from typing import NamedTuple

_GROUP = re.compile(r"^\[validate\][ \t]*$(.*?)(?=^\[|\Z)", re.MULTILINE | re.DOTALL)
_ENTRY = re.compile(r"^[ \t]*([^#;=\s][^=\n]*?)[ \t]*=[ \t]*([\w.]+)(?: *: *([\w.]+))?", re.M)


class EntryPoint(NamedTuple):
    name: str
    module: str
    attribute: str
    #: The distribution's metadata folder.
    metadata: str

    def load(self) -> object:
        names = filter(None, self.attribute.split("."))
        return functools.reduce(getattr, names, importlib.import_module(self.module))


def entry_points() -> list[EntryPoint]:
    """Return the group `validate`, by name. Of a distribution's copies, the first counts."""
    found, seen = [], set()
    for folder in _metadata_folders():
        distribution = re.sub(r"[_.]+", "_", os.path.basename(folder).split("-")[0].lower())
        if distribution not in seen:
            seen.add(distribution)
            entries = _ENTRY.findall(_our_group(folder))
            found += [EntryPoint(name, module, inner, folder) for name, module, inner in entries]
    return sorted(found)


def _metadata_folders() -> Iterator[str]:
    for folder in sys.path:
        # Safe: nothing could be imported from there either, and a check with no runner is refused.
        with contextlib.suppress(OSError):
            names = (n for n in os.listdir(folder) if n.endswith((".dist-info", ".egg-info")))
            yield from (os.path.join(folder, name) for name in sorted(names))


def _our_group(metadata: str) -> str:
    try:
        with open(f"{metadata}/entry_points.txt", encoding="utf-8", errors="replace") as file:
            group = _GROUP.search(file.read())
    except OSError:
        return ""  # Safe: most distributions have no such file.
    return group[1] if group else ""
