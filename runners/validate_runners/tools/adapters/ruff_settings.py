"""Which of a project's ruff settings govern a file, and ours for the files that have none."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from typing import Any

from validate_core.api import Tree, folder_of, globs, join_path, settings

# Code that one of these reports fails, or does something other than it says, when it runs.
_REAL_ERRORS = (
    "E9,F50,F521,F524,F525,F601,F63,F70,F82,F901,B016,"
    "PLE0100,PLE0101,PLE0116,PLE0117,PLE0118,PLE1142,PLE1700"
)
# A spare named argument is harmless, and the others are defined on some versions or by gettext.
_HARMLESS = "F504"
_BUILTINS = ["_", "ExceptionGroup", "BaseExceptionGroup", "PythonFinalizationError", "get_ipython"]
_LAZY_ANNOTATIONS = 14


class RuffSettings:
    """The ruff settings in one tree."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._nearest: dict[str, tuple[str, Mapping[str, Any]] | None] = {}

    def options_for(self, path: str) -> tuple[str, ...] | None:
        """Return the options for linting `path`, or None if ruff should not read it."""
        found = self._governing(folder_of(path))
        if found is None:
            # A notebook's names come from wherever its cells were run.
            return None if path.endswith(".ipynb") else self._default_options(folder_of(path))
        return () if _is_included(path, *found) else None

    def _default_options(self, folder: str) -> tuple[str, ...]:
        lazy = self._oldest_python(folder) >= _LAZY_ANNOTATIONS
        return (
            *("--isolated", "--select", _REAL_ERRORS, "--ignore", _HARMLESS),
            *("--config", f"builtins={json.dumps(_BUILTINS)}"),
            *(("--target-version", f"py3{_LAZY_ANNOTATIONS}") if lazy else ()),
        )

    def _governing(self, folder: str) -> tuple[str, Mapping[str, Any]] | None:
        if folder not in self._nearest:
            table = self._table(folder)
            if table is not None:
                self._nearest[folder] = folder, table
            else:
                above = None if folder == "." else self._governing(folder_of(folder))
                self._nearest[folder] = above
        return self._nearest[folder]

    def _table(self, folder: str) -> Mapping[str, Any] | None:
        for name in (".ruff.toml", "ruff.toml"):
            if join_path(folder, name) in self._tree:
                return settings.read_toml(self._tree, join_path(folder, name))
        pyproject = join_path(folder, "pyproject.toml")
        content = settings.read_toml(self._tree, pyproject)
        if not content and "[tool.ruff" in self._tree.read_source(pyproject):
            return {}  # It is broken, and ruff will say where.
        table = settings.lookup(content, "tool", "ruff")
        return table if isinstance(table, dict) else None

    def _oldest_python(self, folder: str) -> int:
        content = settings.read_toml(self._tree, join_path(folder, "pyproject.toml"))
        required = settings.lookup(content, "project", "requires-python")
        required = required or settings.lookup(content, "tool", "poetry", "dependencies", "python")
        if floor := re.search(r"(?:>=|~=|==|\^)\s*3\.(\d+)", str(required)):
            return int(floor[1])
        return 0 if folder == "." else self._oldest_python(folder_of(folder))


def _is_included(path: str, folder: str, table: Mapping[str, Any]) -> bool:
    """Apply `include`, which ruff ignores for a file that is named to it."""
    include, more = table.get("include"), table.get("extend-include", [])
    if not isinstance(include, list) or not isinstance(more, list):
        return True
    patterns = (join_path(folder, str(pattern)) for pattern in include + more)
    return any(globs.matches_loosely(path, pattern) or "{" in pattern for pattern in patterns)
