"""Tools that apply their excludes only while they walk a folder, and not to a named file."""

from __future__ import annotations

import fnmatch
import posixpath
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from validate_core.api import CheckError, Job, Tool, join_path, settings
from validate_runners.common.tool_engine import scope
from validate_runners.common.tool_engine.adapter import Groups, PlainAdapter
from validate_runners.common.tool_engine.formatter import Formatter
from validate_runners.common.tool_engine.settings_files import settings_file
from validate_runners.tools.adapters.options import values_of
from validate_runners.tools.adapters.staged import Staged
from validate_runners.tools.adapters.verdicts import OwnVerdict

#: Takes a path from the check's folder.
_PathTest = Callable[[str], bool]
_BLACK_DEFAULT = r"/(\.(direnv|eggs|nox|tox|venv)|__pypackages__|_?build|buck-out|dist|venv)/"


class _Excluding(PlainAdapter):
    def excluded(self, job: Job, options: Sequence[str]) -> _PathTest:
        raise NotImplementedError

    def group_files(self, job: Job, program: str, files: Sequence[str]) -> Groups:
        groups = {}
        for invocation, paths in super().group_files(job, program, files).items():
            is_excluded = self.excluded(job, invocation.options)
            named = zip(paths, self.relative_paths(job, paths), strict=True)
            if kept := [path for path, name in named if not is_excluded(name)]:
                groups[invocation] = kept
        return groups

    def setting(self, job: Job, options: Sequence[str], key: str) -> list[str]:
        """Return the values of a setting. An option replaces what the settings file says."""
        value = values_of(options, f"--{key}") or _own_settings(self.tool, job).get(key, [])
        return list(map(str, value)) if isinstance(value, list) else [str(value)]


class Black(_Excluding, Formatter):
    def excluded(self, job: Job, options: Sequence[str]) -> _PathTest:
        written = self.setting(job, options, "exclude") or [_BLACK_DEFAULT]
        written += self.setting(job, options, "extend-exclude")
        try:
            patterns = [re.compile(p, re.VERBOSE if "\n" in p else 0) for p in written if p]
        except re.error as error:
            cause = f"black's `exclude` is not a valid regular expression: {error}"
            raise CheckError(cause, cause="code") from None

        def is_excluded(name: str) -> bool:
            spellings = [f"/{name}", *(f"/{folder}/" for folder in _with_folders(name)[1:])]
            found = (pattern.search(each) for pattern in patterns for each in spellings)
            return any(match and match[0] for match in found)

        return is_excluded


class Flake8(_Excluding):
    def excluded(self, job: Job, options: Sequence[str]) -> _PathTest:
        keys = ("exclude", "extend-exclude")
        return _glob_test(value for key in keys for value in self.setting(job, options, key))


class Codespell(_Excluding, Staged):
    def excluded(self, job: Job, options: Sequence[str]) -> _PathTest:
        # Its options add to its settings.
        return _glob_test([*self.setting(job, (), "skip"), *values_of(options, "--skip", "-S")])


class Pylint(_Excluding, OwnVerdict):
    def excluded(self, job: Job, options: Sequence[str]) -> _PathTest:
        return _glob_test(self.setting(job, options, "ignore"))

    def choose_files(self, job: Job) -> tuple[list[str], bool]:
        """A floor below the full score is met by the whole project, and not by each file."""
        floors = self.setting(job, self.own_options(job), "fail-under")
        if any(not re.fullmatch(r"10(\.0*)?", floor) for floor in floors):
            reads = scope.within(job.check.options, self.file_test(job.settings.tree))
            return scope.targets(job, reads, everything=True), True
        return super().choose_files(job)


def _own_settings(tool: Tool, job: Job) -> Mapping[str, Any]:
    """Return the tool's settings in the check's folder, with those of all its sections as one."""
    tree = job.settings.tree
    path = settings_file(tool, tree, job.check.cwd) or join_path(job.check.cwd, "pyproject.toml")
    if path.endswith(".toml"):
        table = settings.read_toml(tree, path, "tool", tool.name)
        tables = [table, *(each for each in table.values() if isinstance(each, Mapping))]
    else:
        is_own = tool.name in posixpath.basename(path)
        sections = settings.read_ini(tree, path).items()
        tables = [each for name, each in sections if is_own or name.startswith(tool.name)]
    return {key.replace("_", "-"): value for each in tables for key, value in each.items()}


def _glob_test(lists: Iterable[str]) -> _PathTest:
    """Return a test for globs that may name the file or any folder above it."""
    globs = [glob.rstrip("/") for each in lists for glob in re.split(r"[,\s]+", each) if glob]

    def is_excluded(name: str) -> bool:
        paths = _with_folders(name)
        spellings = (s for path in paths for s in (path, f"./{path}", posixpath.basename(path)))
        return any(fnmatch.fnmatchcase(each, glob) for each in spellings for glob in globs)

    return is_excluded


def _with_folders(name: str) -> list[str]:
    parts = name.split("/")
    return ["/".join(parts[:end]) for end in range(len(parts), 0, -1)]
