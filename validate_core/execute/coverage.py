"""Marks the changed lines in a coverage report."""

from __future__ import annotations

import bisect
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from validate_core.change.diff import Change
from validate_core.change.tree import is_within
from validate_core.host.language_lookup import all_languages, any_of, combined_pattern
from validate_core.lazy import lazy_imports
from validate_core.records.evidence import Evidence, FileCoverage

with lazy_imports():
    from validate_core.change.code import edit as edits
    from validate_core.change.code import new_code

if TYPE_CHECKING:
    from validate_core.change.code.statement import Statement


def with_change(evidence: Evidence, change: Change, cwd: str) -> Evidence:
    """Mark the changed lines, and count a changed source file that is missing as uncovered."""
    if not evidence.coverage:
        # Safe: with no lines there is no measure, and a bar on coverage is unmeasured.
        return evidence
    files = [_emptied_if_inert(file, change) for file in evidence.coverage]
    if not evidence.coverage_complete:
        files += _unreported(files, change, cwd)
    marked = (replace(file, changed=frozenset(_changed_lines(file, change))) for file in files)
    return replace(evidence, coverage=tuple(marked))


def _emptied_if_inert(file: FileCoverage, change: Change) -> FileCoverage:
    """Return `file` with no lines if its source has no executable code.

    Some tools list every line of a file that was not loaded, even if it only holds types.
    """
    if file.covered or not file.missed or file.path not in change.tree:
        return file
    is_inert = edits.is_inert_file(file.path, change.tree.read_bytes(file.path))
    return FileCoverage(file.path) if is_inert else file


def _unreported(files: Sequence[FileCoverage], change: Change, cwd: str) -> Iterator[FileCoverage]:
    reported = {file.path for file in files}
    languages = set(map(edits.syntax_family, reported)) - {""}
    for path in (file.path for file in change.files if file.status != "deleted"):
        if (
            path in reported
            or edits.syntax_family(path) not in languages
            or not is_within(path, cwd)
        ):
            continue
        is_product = not (change.tree.is_test(path) or _not_product().search(path))
        if is_product and (edit := new_code.new_code_of(change).edit(path)):
            yield FileCoverage(path, missed=frozenset(s.lines[0] for s in edit.after.statements))


def _changed_lines(file: FileCoverage, change: Change) -> Iterator[int]:
    """Yield the lines of the report that stand for the new code."""
    if file.path not in change.paths or not (listed := file.covered | file.missed):
        return
    in_order = sorted(listed)
    for statement, edited in new_code.new_code_of(change).new_statements(file.path):
        own = [line for line in statement.lines if line in listed]
        if own:
            yield from (_listed_line_for(line, statement, listed) or own[0] for line in edited)
        elif not statement.name:
            # A `case` or `catch` that the tool doesn't list has not run if its body hasn't.
            at = bisect.bisect_left(in_order, statement.lines[0])
            first = in_order[at : at + 1]
            yield from (line for line in first if line <= statement.end and line in file.missed)


def _listed_line_for(line: int, statement: Statement, listed: frozenset[int]) -> int | None:
    """Return the listed line that stands for `line`, if any.

    Most tools list a statement, or a part of it, only by the line on which that begins.
    """
    while line not in listed:
        if line not in statement.continues:
            return None
        line = statement.continues[line]
    return line


@combined_pattern
def _not_product() -> str:
    """Match the paths of tooling, documentation and hidden files."""
    tooling = any_of(language.layout.tooling for language in all_languages())
    return rf"(^|/)({tooling}|docs?/.*|\.[^/]*)\.\w+$"
