"""Where a check runs, and how much of it is asked for."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from validate_core.change.diff import Change
    from validate_core.change.tree import Tree
    from validate_core.records.check import Config


@dataclass(frozen=True)
class RunSettings:
    #: The files to check: the user's work tree, or a scratch copy of some version of it.
    root: Path
    tree: Tree
    #: The user's work tree. Environments and tools come from here, also for a copy.
    origin: Path
    change: Change
    config: Config
    #: The built-in measures that some bar asks for.
    wanted: frozenset[str] = frozenset()
    #: The changed files, by their paths in `tree`; None if all files are to be checked. A tool
    #: whose findings in a file depend on that file alone may keep to these.
    changed: frozenset[str] | None = None
    #: If not empty, only these test files matter. Running more is slower, but never wrong.
    only_tests: tuple[str, ...] = ()
    #: If not empty, only the test functions of these names matter within those files.
    only_names: tuple[str, ...] = ()
    #: Try the likeliest failures first, and stop at one. A pass still needs the whole suite.
    fail_fast: bool = False
    #: The ids of the tests that the last report named.
    failed_before: frozenset[str] = frozenset()
    #: The team chose `regression: scoped`: the tests that the change can reach are enough.
    scoped: bool = False
    #: The test files that other shards run. Leave them out, and run all the rest.
    other_shards: frozenset[str] = frozenset()
    #: `--no-cache`: neither use nor keep results in `cache_folder()`.
    no_cache: bool = False
    #: In a scratch copy, the environment that keeps its processes from the user's.
    variables: Mapping[str, str] | None = None
    #: False under `--no-install`: no tool may be downloaded.
    may_install: bool = True

    @property
    def is_copy(self) -> bool:
        return self.root != self.origin
