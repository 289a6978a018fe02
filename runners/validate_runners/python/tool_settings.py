"""Where a project keeps its settings for pytest and coverage.py, and what they say."""

from __future__ import annotations

import fnmatch
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from validate_core.api import Tree, folder_of, join_path
from validate_runners.python.projects import read_toml, upwards

#: Each tool's files in its own order, with the section that a shared file must have.
_PYTEST = (
    *((name, "") for name in ("pytest.toml", ".pytest.toml", "pytest.ini", ".pytest.ini")),
    ("pyproject.toml", r"^[ \t]*\[\s*tool\s*\.\s*pytest\s*[].]"),
    ("tox.ini", r"^\[pytest\]"),
    ("setup.cfg", r"^\[tool:pytest\]"),
)
_COVERAGE = (
    (".coveragerc", ""),
    (".coveragerc.toml", ""),
    ("setup.cfg", r"^\[coverage:"),
    ("tox.ini", r"^\[coverage:"),
    ("pyproject.toml", r"^[ \t]*\[\s*tool\s*\.\s*coverage\s*[].]"),
)


@dataclass(frozen=True)
class PytestSettings:
    path: str
    values: Mapping[str, Any]

    @property
    def folder(self) -> str:
        return folder_of(self.path)

    def words(self, key: str) -> list[str]:
        value = self.values.get(key, [])
        return [str(word) for word in value] if isinstance(value, list) else str(value).split()

    def listing(self, paths: Iterable[str]) -> set[str]:
        """The files and folders of `testpaths` that hold any of `paths`."""
        patterns = [join_path(self.folder, word) for word in self.words("testpaths")]
        return {
            place
            for place in {above for path in paths for above in upwards(path)}
            for pattern in patterns
            if fnmatch.fnmatch(place, pattern)
            and ("**" in pattern or place.count("/") == pattern.count("/"))
        }


def pytest_settings(tree: Tree, folder: str) -> PytestSettings | None:
    """The settings that pytest finds when it starts in `folder`."""
    path = _nearest(tree, folder, _PYTEST)
    if path is None:
        return None
    if not path.endswith(".toml"):
        return PytestSettings(path, _ini_section(tree.read_source(path)))
    table = read_toml(tree, path, "tool", "pytest") or read_toml(tree, path, "pytest")
    nested = table.get("ini_options")
    return PytestSettings(path, nested if isinstance(nested, dict) else table)


def coverage_settings(tree: Tree, folder: str) -> str | None:
    return _nearest(tree, folder, _COVERAGE)


def has_coverage_floor(tree: Tree, folder: str) -> bool:
    """Whether pytest-cov fails a run under some total, which only a whole run can reach."""
    settings = pytest_settings(tree, folder)
    options = " ".join(settings.words("addopts")) if settings else ""
    text = options + tree.read_source(coverage_settings(tree, folder) or "")
    return "--cov" in options and bool(re.search("fail[-_]under", text))


def _nearest(tree: Tree, folder: str, files: tuple[tuple[str, str], ...]) -> str | None:
    for home in upwards(folder):
        for name, section in files:
            path = join_path(home, name)
            if path in tree and (not section or re.search(section, tree.read_source(path), re.M)):
                return path
    return None


def _ini_section(text: str) -> Mapping[str, str]:
    """Empty if the file is broken: pytest will say so."""
    import configparser

    parser = configparser.ConfigParser(interpolation=None, strict=False)
    try:
        parser.read_string(text)
    except configparser.Error:
        # Safe: pytest refuses the same file.
        return {}
    return next((dict(parser[name]) for name in ("pytest", "tool:pytest") if name in parser), {})
