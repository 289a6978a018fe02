"""Completes a coverage report, and marks the changed lines in it."""

from __future__ import annotations

import bisect
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from validate_core.change.diff import Change
from validate_core.change.tree import Tree, is_within
from validate_core.host.language_lookup import all_languages, any_of, combined_pattern
from validate_core.lazy import lazy_imports
from validate_core.records.check import slug
from validate_core.records.evidence import Evidence, FileCoverage

with lazy_imports():
    from validate_core.change.code import edit as edits
    from validate_core.change.code import new_code
    from validate_core.execute import coverage_units

if TYPE_CHECKING:
    from validate_core.change.code.statement import Statement


def with_change(
    evidence: Evidence, change: Change, cwd: str, wanted: Collection[str] = ()
) -> Evidence:
    """Mark the changed lines, and count a changed source file that is missing as uncovered."""
    changed = (file.path for file in change.files if file.status != "deleted")
    evidence = _completed(evidence, change.tree, changed, cwd, wanted)
    if not evidence.coverage:
        return evidence
    return replace(evidence, coverage=tuple(_marked(file, change) for file in evidence.coverage))


def at_base(evidence: Evidence, change: Change, cwd: str, wanted: Collection[str]) -> Evidence:
    """Count the base's files as `with_change` counts the work tree's, so that the two compare."""
    edited = (file.old_path for file in change.files if file.old_path and file.status != "deleted")
    return _completed(evidence, change.base_tree, edited, cwd, wanted)


def _completed(
    evidence: Evidence, tree: Tree, changed: Iterable[str], cwd: str, wanted: Collection[str]
) -> Evidence:
    if not evidence.coverage:
        # Safe: with no lines there is no measure, and a bar on coverage is unmeasured.
        return _with_stated_statements(evidence, wanted)
    files = [_emptied_if_inert(file, tree) for file in evidence.coverage]
    if not evidence.coverage_complete:
        files += _unreported(files, tree, changed, cwd)
    branched = {edits.syntax_family(f.path) for f in files if f.branches or f.counts_branches}
    files = [replace(f, counts_branches=edits.syntax_family(f.path) in branched) for f in files]
    return replace(evidence, coverage=tuple(_with_units(file, tree, wanted) for file in files))


def _with_stated_statements(evidence: Evidence, wanted: Collection[str]) -> Evidence:
    """A check that only states its coverage answers for statements with that number."""
    name, stated = "statement_coverage_pct", {slug(n): v for n, v in evidence.measures.items()}
    if name not in wanted or slug(name) in stated or slug("coverage_pct") not in stated:
        return evidence
    return replace(evidence, measures={**evidence.measures, name: stated[slug("coverage_pct")]})


def _with_units(file: FileCoverage, tree: Tree, wanted: Collection[str]) -> FileCoverage:
    """Add the functions and branches that a bar asks about and the report doesn't list."""
    never_ran = file.missed and not file.covered
    lacks_branches = never_ran and file.counts_branches and not file.branches
    if lacks_branches and "diff_branch_coverage_pct" in wanted:
        file = coverage_units.with_untaken_branches(file, tree.read_bytes(file.path))
    lacks_functions = file.functions is None and (file.covered or file.missed)
    if lacks_functions and "function_coverage_pct" in wanted:
        file = coverage_units.with_functions(file, tree.read_bytes(file.path))
    return file


def _emptied_if_inert(file: FileCoverage, tree: Tree) -> FileCoverage:
    """Return `file` with no lines if its source has no executable code.

    Some tools list every line of a file that was not loaded, even if it only holds types.
    """
    if file.covered or not file.missed or file.path not in tree:
        return file
    is_inert = edits.is_inert_file(file.path, tree.read_bytes(file.path))
    return FileCoverage(file.path) if is_inert else file


def _unreported(
    files: Sequence[FileCoverage], tree: Tree, changed: Iterable[str], cwd: str
) -> Iterator[FileCoverage]:
    reported = {file.path for file in files}
    languages = set(map(edits.syntax_family, reported)) - {""}
    for path in changed:
        if (
            path in reported
            or edits.syntax_family(path) not in languages
            or not is_within(path, cwd)
        ):
            continue
        if not (tree.is_test(path) or _not_product().search(path)):
            statements = edits.statements_of(path, tree.read_bytes(path))
            yield FileCoverage(path, missed=frozenset(each.lines[0] for each in statements))


def _marked(file: FileCoverage, change: Change) -> FileCoverage:
    changed = frozenset(_changed_lines(file, change))
    branches = frozenset(_changed_branches(file, change))
    return replace(file, changed=changed, changed_branches=branches)


def _changed_branches(file: FileCoverage, change: Change) -> Iterator[int]:
    """Yield the lines of the branches in new code. One may be on any line of its statement."""
    if file.path not in change.paths or not file.branches:
        return
    listed = frozenset(line for line, _, _ in file.branches)
    for statement, edited in new_code.new_code_of(change).new_statements(file.path):
        yield from filter(None, (_listed_line_for(line, statement, listed) for line in edited))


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
