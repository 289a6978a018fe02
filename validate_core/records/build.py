"""Build output that tests may load in place of the sources."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class BuildOutput:
    """A `dist/` folder, compiled extensions or the like. Paths are from the repository root."""

    #: Its files or folders. They may be missing, if it was never built.
    paths: tuple[str, ...]
    #: Those of the changed files that it is built from.
    sources: tuple[str, ...]
    #: How a person rebuilds it, from the repository root. Empty if the project doesn't say.
    by_hand: str = ""
    #: Rebuilds it in a scratch copy, and writes nothing outside that. Empty if nothing can.
    command: tuple[str, ...] = ()
    cwd: str = "."
    env: Mapping[str, str | None] = field(default_factory=dict)
    #: Where its files are, if they were installed outside the tree.
    installed: tuple[Path, ...] = ()
    #: The sources run only in this form, so a pass without it says nothing about them.
    required: bool = False
