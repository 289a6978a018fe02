"""The tests that a file defines, read from its syntax tree."""

from __future__ import annotations

import ast
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

Function = ast.FunctionDef | ast.AsyncFunctionDef
Definition = Function | ast.ClassDef


@dataclass(frozen=True)
class SourceTest:
    #: As in a test's id: "TestCart::test_total".
    name: str
    node: Function

    @property
    def lines(self) -> range:
        return span(self.node)


def parse(source: str) -> ast.Module | None:
    """Return the module, or None if this Python can't parse it."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        # Safe: ruff reports a syntax error, and pytest fails on a test file that has one.
        return None


def span(node: Definition) -> range:
    """Return a definition's lines, with its decorators."""
    first = min([node.lineno, *(decorator.lineno for decorator in node.decorator_list)])
    return range(first, (node.end_lineno or first) + 1)


def statements(parent: ast.AST) -> Iterator[ast.AST]:
    """Yield the statements at any depth. It is much quicker than walking every expression."""
    for field in ("body", "orelse", "handlers", "finalbody", "cases"):
        for node in getattr(parent, field, ()):
            yield node
            yield from statements(node)


def tests_in(source: str) -> list[SourceTest]:
    module = parse(source)
    return list(tests_of(module.body)) if module else []


def tests_of(body: Sequence[ast.stmt], prefix: str = "") -> Iterator[SourceTest]:
    for node in body:
        if isinstance(node, Function) and is_test(node):
            yield SourceTest(prefix + node.name, node)
        elif isinstance(node, ast.ClassDef) and is_test(node):
            yield from tests_of(node.body, f"{prefix}{node.name}::")


def is_test(node: Definition) -> bool:
    """Return whether pytest or unittest would collect the definition."""
    if isinstance(node, ast.ClassDef):
        return node.name.startswith("Test") or any("Test" in ast.unparse(b) for b in node.bases)
    is_fixture = any(
        "fixture" in ast.unparse(each).partition("(")[0] for each in node.decorator_list
    )
    return node.name.startswith("test") and not is_fixture
