"""Which files count for coverage: the whole product, less what the project's settings leave out."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from validate_core.api import Evidence, FileCoverage, Tree, globs
from validate_runners.common.npm.packages import Package
from validate_runners.node import sources, suites, syntax

_LISTS_FILES = re.compile(r"collectCoverageFrom|coverage\.include|coverage\W+\{[^}]*\binclude\b")
_THRESHOLD = re.compile(r"coverageThreshold|thresholds|check-?[cC]overage|--100")
_QUOTED = re.compile(r"""(["'`])(.+?)\1""")
_LIST = r"""\s*:\s*\[((?:"[^"]*"|'[^']*'|[^\]"'])*)\]"""


def lists_files(settings: str) -> bool:
    """Return whether jest or vitest is told what to count, and so reports unloaded files."""
    return bool(_LISTS_FILES.search(settings))


def has_threshold(settings: str) -> bool:
    return bool(_THRESHOLD.search(settings))


def product(tree: Tree, package: Package) -> list[str]:
    tested = suites.tested_with(tree, package)
    return [path for each in tested for path in sources.product_sources(tree, each)]


def with_unloaded_files(tree: Tree, package: Package, found: Evidence) -> Evidence:
    """Add each product file that nothing loaded as uncovered, and drop tests and tooling."""
    files = {file.path: file for file in found.coverage or ()}
    for path in set(_counted_files(tree, package)) - set(files):
        files[path] = FileCoverage(path, missed=syntax.code_lines(path, tree.read_bytes(path)))
    kept = (files[p] for p in sorted(files) if p in tree and sources.is_product(package, p, tree))
    return replace(found, coverage=tuple(kept), coverage_complete=True)


def _counted_files(tree: Tree, package: Package) -> list[str]:
    settings = sources.test_settings(tree, package)
    if lists_files(settings):
        return []
    # Only JSON spells it with quotes, so vitest's `include`, which names tests, is not taken.
    included = _list_setting(settings, '"include"') + _option_values(settings, "--include")
    excluded = _list_setting(settings, r"""\bexclude["']?""") + _option_values(
        settings, "--exclude"
    )
    ignored = _list_setting(settings, r"""coveragePathIgnorePatterns["']?""")
    is_included, is_excluded = _matcher(included or ["*"]), _matcher(excluded)
    counted = []
    for path in product(tree, package):
        inner = sources.relative_path(package, path)
        is_ignored = any(_is_ignored(pattern, inner) for pattern in ignored)
        if is_included(inner) and not (is_excluded(inner) or is_ignored):
            counted.append(path)
    return counted


def _list_setting(settings: str, key: str) -> list[str]:
    return [text for body in re.findall(key + _LIST, settings) for _, text in _QUOTED.findall(body)]


def _option_values(settings: str, option: str) -> list[str]:
    return re.findall(rf"""(?:c8|nyc) [^&\n]*?{option}[ =][\\"']*([^\s\\"']+)""", settings)


def _matcher(patterns: Sequence[str]) -> Callable[[str], bool]:
    expanded = (glob.removeprefix("./") for each in patterns for glob in globs.expand_braces(each))
    return globs.matcher(glob for glob in expanded if glob.strip("! ") and "\\" not in glob)


def _is_ignored(pattern: str, inner: str) -> bool:
    try:
        return bool(re.search(pattern.replace("<rootDir>", "^").replace("\\\\", "\\"), f"/{inner}"))
    except re.error:
        # Safe: a pattern that Python can't read excludes nothing, so the file counts.
        return False
