"""Which files count for coverage: the whole product, less what the project's settings leave out."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from validate_core.api import Evidence, FileCoverage, Tree, matcher
from validate_runners.common.npm.packages import Package, without_braces
from validate_runners.node import sources, suites, syntax

_LISTS_FILES = re.compile(r"collectCoverageFrom|coverage\.include|coverage\W+\{[^}]*\binclude\b")
_THRESHOLD = re.compile(r"coverageThreshold|thresholds|check-?[cC]overage|--100")
_QUOTED = re.compile(r"""(["'`])(.+?)\1""")
_LIST = r"""\s*:\s*\[((?:"[^"]*"|'[^']*'|[^\]"'])*)\]"""


def lists_files(settings: str) -> bool:
    """Whether jest or vitest is told what to count; it then reports unloaded files itself."""
    return bool(_LISTS_FILES.search(settings))


def has_threshold(settings: str) -> bool:
    return bool(_THRESHOLD.search(settings))


def product(tree: Tree, package: Package) -> list[str]:
    tested = suites.tested_with(tree, package)
    return [path for each in tested for path in sources.product_sources(tree, each)]


def with_unloaded_files(tree: Tree, package: Package, found: Evidence) -> Evidence:
    """With every product file that nothing loaded as uncovered, and without tests or tooling."""
    files = {file.path: file for file in found.coverage or ()}
    for path in set(_counted(tree, package)) - set(files):
        files[path] = FileCoverage(path, missed=syntax.code_lines(path, tree.read_bytes(path)))
    kept = (files[p] for p in sorted(files) if p in tree and sources.is_product(package, p, tree))
    return replace(found, coverage=tuple(kept), coverage_complete=True)


def _counted(tree: Tree, package: Package) -> list[str]:
    settings = sources.test_settings(tree, package)
    if lists_files(settings):
        return []
    # Only JSON spells it with quotes, so vitest's `include`, which names tests, is not taken.
    included = _listed(settings, '"include"') + _flagged(settings, "--include")
    excluded = _listed(settings, r"""\bexclude["']?""") + _flagged(settings, "--exclude")
    ignored = _listed(settings, r"""coveragePathIgnorePatterns["']?""")
    is_included, is_excluded = matcher(_globs(included or ["*"])), matcher(_globs(excluded))
    return [
        path
        for path in product(tree, package)
        for inner in [sources.relative_path(package, path)]
        if is_included(inner) and not is_excluded(inner)
        if not any(_is_ignored(pattern, inner) for pattern in ignored)
    ]


def _listed(settings: str, key: str) -> list[str]:
    return [text for body in re.findall(key + _LIST, settings) for _, text in _QUOTED.findall(body)]


def _flagged(settings: str, option: str) -> list[str]:
    return re.findall(rf"""(?:c8|nyc) [^&\n]*?{option}[ =][\\"']*([^\s\\"']+)""", settings)


def _globs(patterns: Sequence[str]) -> list[str]:
    spelt = (glob.removeprefix("./") for each in patterns for glob in without_braces(each))
    return [glob for glob in spelt if glob.strip("! ") and "\\" not in glob]


def _is_ignored(pattern: str, inner: str) -> bool:
    try:
        return bool(re.search(pattern.replace("<rootDir>", "^").replace("\\\\", "\\"), f"/{inner}"))
    except re.error:
        # Safe: a pattern that Python can't read excludes nothing, so the file counts.
        return False
