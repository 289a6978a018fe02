"""Which files hold whose settings."""

from __future__ import annotations

import functools
import posixpath
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from validate_core.api import InputError, Location, folder_of
from validate_plugins.guard.configs import formats

_LARGEST = 10_000_000
_NOT_OURS = re.compile(r"(^|/)(node_modules|vendor|third_party|(__)?fixtures?(__)?|testdata)/")
#: A file's name, and the tool that it is for. One that several tools share has a part for each.
_OWNERS = {
    r"pyproject\.toml|setup\.cfg|tox\.ini|package\.json|\.?pytest\.(ini|toml)|\.flake8": "",
    r"\.?mypy\.ini|\.sqlfluff": "",
    r"\.coveragerc(\.toml)?": "coverage",
    r"\.?ruff\.toml": "ruff",
    r"\.?pylintrc(\.toml)?": "pylint",
    r"pyrightconfig\.json": "pyright",
    r"\.bandit|\.?bandit\.ya?ml": "bandit",
    r"\.eslintrc(\.\w+)?|eslint\.config\.\w+|\.eslintignore|eslint-suppressions\.json": "eslint",
    r"biome\.jsonc?": "biome",
    r"tsconfig[\w.-]*\.json": "tsc",
    r"jest\.config[\w.]*": "jest",
    r"vite(st)?\.config\.\w+": "vitest",
    r"\.(nyc|c8)rc(\.\w+)?|(nyc|c8)\.config\.\w+": "nyc",
    r"pom\.xml": "maven",
    r".*\.gradle(\.kts)?": "gradle",
    r"[\w.-]*(checkstyle|pmd|spotbugs|findbugs|suppressions|ruleset)[\w.-]*\.xml": "javalint",
    r".*\.(csproj|ruleset)|Directory\.Build\.(props|targets)|\.(editor|global)config": "msbuild",
    r".*\.runsettings": "coverlet",
    r"sonar-project\.properties": "sonar",
    r"\.semgrepignore": "semgrep",
    r"\.sqlfluffignore": "sqlfluff",
    r"osv-scanner\.toml|\.nsprc|\.?audit-ci\.jsonc?|\.trivyignore|\.gitleaksignore": "audit",
    r"\.?([\w-]+[._-])?baseline(\.(json|txt|xml))?|\.betterer\.results": "baseline",
    r"\.gitignore": "git",
}
_FORMATS: dict[str, Callable[[str], Iterator[formats.Row]]] = {
    r".*(ignore|baseline(\.\w+)?|\.results)": formats.lines,
    r".*\.toml": formats.toml,
    r".*\.ya?ml": formats.yaml,
    r".*\.jsonc?|\.(eslint|nyc|c8|nsp)rc": formats.json,
    r".*\.[cm]?[jt]s": formats.script,
    r".*\.(xml|csproj|props|targets|ruleset|runsettings)": formats.xml,
    r".*\.gradle(\.kts)?": formats.gradle,
    r".*": formats.ini,
}
_SAME_TOOL = {"eslintconfig": "eslint", "c8": "nyc", "basedpyright": "pyright"}


@dataclass(frozen=True)
class Setting:
    """One value, or one item of a list."""

    tool: str
    #: Its keys with slashes between, alike in each spelling and file: "report/failunder".
    key: str
    value: str
    #: Its last keys, as they are written.
    name: str
    path: str
    line: int

    @property
    def place(self) -> Location:
        return Location(self.path, self.line)

    @property
    def folder(self) -> str:
        return folder_of(self.path)

    def __str__(self) -> str:
        return f"`{self.name}: {self.value:.120}`"


def is_config(path: str) -> bool:
    return _owner(posixpath.basename(path)) is not None and not _NOT_OURS.search(path)


def read_settings(path: str, content: str) -> Sequence[Setting] | None:
    """None if it can't be read, though its tool may be able to."""
    name = posixpath.basename(path)
    read = next(read for pattern, read in _FORMATS.items() if re.fullmatch(pattern, name, re.S))
    if len(content) > _LARGEST:
        return None
    try:
        rows = list(read(content)) if content.strip() else []
    except (InputError, ValueError, RecursionError):
        # Safe: `config_edits` takes an unreadable file for an exclusion.
        return None
    return [_setting(_owner(name) or "", row, path) for row in rows if row[0] or _owner(name)]


@functools.cache
def _owner(name: str) -> str | None:
    return next((tool for pattern, tool in _OWNERS.items() if re.fullmatch(pattern, name)), None)


def _setting(tool: str, row: formats.Row, path: str) -> Setting:
    written, value, line = row
    keys = [re.sub(r"[-_]", "", key.lower()) for key in written]
    keys = keys[1:] if keys[:1] == ["tool"] and keys[1:] else keys
    if written and written[0].startswith("mypy-"):
        keys = ["mypy", "overrides", written[0][5:], *keys[1:]]
    if not tool:
        tool = _SAME_TOOL.get(keys[0], keys[0])
    if keys and _SAME_TOOL.get(keys[0], keys[0]) == tool:
        keys = keys[1:]
    if tool == "eslintignore":
        tool, keys = "eslint", ["ignore"]
    value = value.lower() if value.lower() in ("true", "false") else value
    return Setting(tool, "/".join(keys), value, ".".join(written[-2:]) or tool, path, line)
