"""The functions and branches that a coverage report leaves out, from the file's syntax tree."""

from __future__ import annotations

import codecs
import posixpath
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from validate_core.change.code.edit import rules_for
from validate_core.records.evidence import FileCoverage
from validate_core.toolkit import syntax

if TYPE_CHECKING:
    from tree_sitter import Node


def with_functions(file: FileCoverage, source: bytes) -> FileCoverage:
    """Return `file` with its functions. One ran if a line of its body did."""
    kinds = rules_for(file.path).functions
    root = _parse(file.path, source) if kinds else None
    if root is None:
        # Safe: what never ran counts as one function. Else the measure is left out.
        return file if file.covered else replace(file, functions=((min(file.missed), 0, 1),))
    listed, ran, total = file.covered | file.missed, Counter[int](), Counter[int]()
    for function in _nodes(root, kinds):
        # With no listed line it is a stub, or the project's settings exclude it.
        if lines := _body_lines(function, listed):
            line = syntax.line_of(function.child_by_field_name("name") or function)
            total[line] += 1
            ran[line] += not file.covered.isdisjoint(lines)
    return replace(file, functions=tuple((line, ran[line], total[line]) for line in sorted(total)))


def with_untaken_branches(file: FileCoverage, source: bytes) -> FileCoverage:
    """Return a file that never ran with two branches for each of its decisions."""
    kinds = rules_for(file.path).decisions
    root = _parse(file.path, source) if kinds else None
    if root is None:
        return replace(file, branches=((min(file.missed), 0, 2),))
    decisions = Counter(map(syntax.line_of, _nodes(root, kinds)))
    return replace(file, branches=tuple((n, 0, 2 * decisions[n]) for n in sorted(decisions)))


def _parse(path: str, source: bytes) -> Node | None:
    source = source.removeprefix(codecs.BOM_UTF8)
    return syntax.parse_raw(source, posixpath.splitext(path)[1]) if source else None


def _nodes(root: Node, kinds: Collection[str]) -> Iterator[Node]:
    waiting = [root]
    while waiting:
        node = waiting.pop()
        waiting += node.children
        if node.type in kinds:
            yield node


def _body_lines(function: Node, listed: frozenset[int]) -> list[int]:
    """Return the listed lines of its body. The header's runs when it is defined, so it is last."""
    body = function.child_by_field_name("body")
    if body is None:
        return []
    lines = [n for n in range(syntax.line_of(body), body.end_point[0] + 2) if n in listed]
    return [line for line in lines if line != syntax.line_of(function)] or lines
