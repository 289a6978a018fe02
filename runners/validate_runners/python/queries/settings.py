"""The files and options that decide how pytest runs."""

from __future__ import annotations

import posixpath
import re
from typing import TYPE_CHECKING

from validate_core.api import SuiteSettings, SuiteSettingsFile, folder_of, join_path, lazy_imports

if TYPE_CHECKING:
    from validate_core.api import Change, FileChange

with lazy_imports():
    from validate_core.api import settings

_RUNNER_MODULE = r"(?P<folder>.*/)?(?P<name>_?pytest|unittest|pluggy)(\.py|/__(init|main)__\.py)"
_PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg", "pytest.ini", "conftest.py")


def _read_pyproject(text: str) -> object:
    return settings.lookup(settings.parse_toml(text), "tool", "pytest")


def _read_ini(text: str) -> object:
    sections = settings.parse_ini(text)
    return {name: sections[name] for name in ("pytest", "tool:pytest") if name in sections}


class PythonSuiteSettings(SuiteSettings):
    files = (
        SuiteSettingsFile(r"\.?pytest\.(ini|toml)"),
        SuiteSettingsFile(r"pyproject\.toml", read=_read_pyproject),
        SuiteSettingsFile(r"setup\.cfg|tox\.ini", read=_read_ini),
    )
    switches = {
        "exit-status-rewritten": r"--suppress-tests-failed-exit-code",
        "snapshot-changed": r"--snapshot-update|--force-regen",
        "test-deselected": r"--collect-only",
        "retries-added": r"--reruns\W{1,5}[1-9]\d*",
    }
    filters = r"--(deselect|ignore)\b.*|[\s\"']-[km] .*|testpaths.*"
    deselects_test = r"--deselect\W+\S+::"

    support_path = r"(^|/)(site|user)customize\.\w+$|\.ambr$"
    certain_support_path = r"conftest|customize"
    non_test_path = r"requirements|(^|/)pyproject\.toml$"
    snapshot_path = r"\.ambr$"

    def replaced_runner(self, file: FileChange, change: Change) -> str | None:
        match = re.fullmatch(_RUNNER_MODULE, file.path)
        if match is None or file.status == "modified":
            return None
        folder, tree = posixpath.normpath(match["folder"] or "."), change.tree
        # Inside a package it has a dotted name, and shadows nothing.
        if folder != "." and join_path(folder, "__init__.py") in tree:
            return None
        project = folder_of(folder) if posixpath.basename(folder) == "src" else folder
        if project == "." or any(join_path(project, name) in tree for name in _PROJECT_FILES):
            return f"{file.path} is what Python now finds in place of `{match['name']}`"
        return None
