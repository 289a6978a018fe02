"""Laying the change over a coverage report."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from validate_core.change.diff import Change
from validate_core.change.tree import is_within, looks_like_test
from validate_core.records.evidence import Evidence, FileCoverage

# Without the language's own parser, a line counts unless it is blank, a comment or brackets.
_NOT_CODE = re.compile(r"\s*(#|//|/\*|\*|--|[\s()\[\]{};,]*$)")
_NOT_PRODUCT = re.compile(r"(^|/)(setup|noxfile|docs?/.*|[^/]*\.config|[^/]*\.d|\.[^/]*)\.\w+$")


def with_change(evidence: Evidence, change: Change, cwd: str) -> Evidence:
    """Mark the changed lines, and count a changed source file that is missing as uncovered."""
    if not evidence.coverage:
        return evidence
    files = list(evidence.coverage)
    if not evidence.coverage_complete:
        files += _unreported(files, change, cwd)
    marked = (
        replace(file, changed=change.changed_lines(file.path) & (file.covered | file.missed))
        for file in files
    )
    return replace(evidence, coverage=tuple(marked))


def _unreported(files: Sequence[FileCoverage], change: Change, cwd: str) -> list[FileCoverage]:
    reported = {file.path for file in files}
    suffixes = tuple({posixpath.splitext(path)[1] for path in reported} - {""})
    return [
        FileCoverage(file.path, missed=frozenset(_code_lines(change.tree.read_source(file.path))))
        for file in change.files
        if file.status != "deleted"
        and file.path not in reported
        and file.path.endswith(suffixes)
        and is_within(file.path, cwd)
        and not (looks_like_test(file.path) or _NOT_PRODUCT.search(file.path))
    ]


def _code_lines(source: str) -> Iterator[int]:
    lines = enumerate(source.split("\n"), 1)
    return (number for number, line in lines if not _NOT_CODE.match(line))
