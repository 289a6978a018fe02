"""Which of a project's ruff settings govern a file, and ours for the files that have none."""

from __future__ import annotations

import fnmatch
import json
import re
import tomllib
from collections.abc import Mapping
from typing import Any

from validate_core.api import Tree, folder_of, join_path

# Code that one of these reports fails, or does something other than it says, when it runs.
_REAL_ERRORS = (
    "E9,F50,F521,F524,F525,F601,F63,F70,F82,F901,B016,"
    "PLE0100,PLE0101,PLE0116,PLE0117,PLE0118,PLE1142,PLE1700"
)
# A spare named argument is harmless, and the others are defined on some versions or by gettext.
_HARMLESS = "F504"
_BUILTINS = ["_", "ExceptionGroup", "BaseExceptionGroup", "PythonFinalizationError", "get_ipython"]
_LAZY_ANNOTATIONS = 14


class Settings:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._files: dict[str, Mapping[str, Any]] = {}
        self._nearest: dict[str, tuple[str, Mapping[str, Any]] | None] = {}

    def options(self, path: str) -> tuple[str, ...] | None:
        """What to pass to ruff for `path`; None if the file is not one for it to read."""
        found = self._governing(folder_of(path))
        if found is None:
            # A notebook's names come from wherever its cells were run.
            return None if path.endswith(".ipynb") else self._ours(folder_of(path))
        return () if _is_included(path, *found) else None

    def _ours(self, folder: str) -> tuple[str, ...]:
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
                return self._toml(join_path(folder, name))
        pyproject = join_path(folder, "pyproject.toml")
        content = self._toml(pyproject)
        if not content and "[tool.ruff" in self._tree.read_source(pyproject):
            return {}  # It is broken, and ruff will say where.
        table = _at(content, "tool", "ruff")
        return table if isinstance(table, dict) else None

    def _oldest_python(self, folder: str) -> int:
        content = self._toml(join_path(folder, "pyproject.toml"))
        required = _at(content, "project", "requires-python")
        required = required or _at(content, "tool", "poetry", "dependencies", "python")
        if floor := re.search(r"(?:>=|~=|==|\^)\s*3\.(\d+)", str(required)):
            return int(floor[1])
        return 0 if folder == "." else self._oldest_python(folder_of(folder))

    def _toml(self, path: str) -> Mapping[str, Any]:
        if path not in self._files:
            try:
                self._files[path] = tomllib.loads(self._tree.read_source(path))
            except (tomllib.TOMLDecodeError, RecursionError):
                # Safe: ruff itself refuses broken settings, and with none our own rules apply.
                self._files[path] = {}
        return self._files[path]


def _is_included(path: str, folder: str, table: Mapping[str, Any]) -> bool:
    """ruff reads any file that is named to it, whatever `include` says."""
    include, more = table.get("include"), table.get("extend-include", [])
    if not isinstance(include, list) or not isinstance(more, list):
        return True
    patterns = (join_path(folder, str(pattern)) for pattern in include + more)
    return any(
        fnmatch.fnmatchcase(path, pattern.replace("**/", "*")) or "{" in pattern
        for pattern in patterns
    )


def _at(content: Any, *keys: str) -> Any:
    for key in keys:
        content = content.get(key) if isinstance(content, dict) else None
    return content
