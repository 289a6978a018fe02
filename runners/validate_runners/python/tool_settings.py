"""Where a project keeps its settings for pytest and coverage.py, and what they say."""

from __future__ import annotations

import fnmatch
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from validate_core.api import Tree, folder_of, join_path, settings
from validate_runners.python.projects import upwards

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
        """Return a setting as a list, whether it is written as one or as a string."""
        value = self.values.get(key, [])
        return [str(word) for word in value] if isinstance(value, list) else str(value).split()

    def listing(self, paths: Iterable[str]) -> set[str]:
        """Return the files and folders of `testpaths` that hold any of `paths`."""
        patterns = [join_path(self.folder, word) for word in self.words("testpaths")]
        listed = set()
        for place in {above for path in paths for above in upwards(path)}:
            for pattern in patterns:
                has_same_depth = "**" in pattern or place.count("/") == pattern.count("/")
                if has_same_depth and fnmatch.fnmatch(place, pattern):
                    listed.add(place)
        return listed


def pytest_settings(tree: Tree, folder: str) -> PytestSettings | None:
    """Return the settings that pytest finds when it starts in `folder`."""
    path = _nearest(tree, folder, _PYTEST)
    if path is None:
        return None
    if not path.endswith(".toml"):
        return PytestSettings(path, _ini_section(tree, path))
    table = settings.read_toml(tree, path, "tool", "pytest") or settings.read_toml(
        tree, path, "pytest"
    )
    nested = table.get("ini_options")
    return PytestSettings(path, nested if isinstance(nested, dict) else table)


def coverage_settings(tree: Tree, folder: str) -> str | None:
    """Return the path of the nearest settings for coverage.py."""
    return _nearest(tree, folder, _COVERAGE)


def has_coverage_floor(tree: Tree, folder: str) -> bool:
    """Return whether pytest-cov fails a run under some total, which only a whole run reaches."""
    found = pytest_settings(tree, folder)
    options = " ".join(found.words("addopts")) if found else ""
    text = options + tree.read_source(coverage_settings(tree, folder) or "")
    return "--cov" in options and bool(re.search("fail[-_]under", text))


def _nearest(tree: Tree, folder: str, files: tuple[tuple[str, str], ...]) -> str | None:
    for home in upwards(folder):
        for name, section in files:
            path = join_path(home, name)
            if path in tree and (not section or re.search(section, tree.read_source(path), re.M)):
                return path
    return None


def _ini_section(tree: Tree, path: str) -> Mapping[str, str]:
    # Safe: a broken file has no sections here, and pytest refuses it.
    sections = settings.read_ini(tree, path)
    return settings.table(sections, "pytest" if "pytest" in sections else "tool:pytest")
