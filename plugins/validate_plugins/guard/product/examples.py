"""The tests that show a function giving a result for some inputs."""

from __future__ import annotations

import functools
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from validate_core.api import GuardContext, looks_like_test, syntax
from validate_plugins.guard.lookup import Lookup
from validate_plugins.guard.product.functions import Function
from validate_plugins.guard.product.literals import Literal, atoms, literals_in
from validate_plugins.guard.suite.definitions import TestDefinition, tests_in

_TRUTH = {
    "true": r"\b(assert(?! not)|assertTrue|True|toBeTruthy|ok|isTrue)\b",
    "false": r"\b(assert not|assertFalse|False|toBeFalsy|isFalse)\b",
}


@dataclass(frozen=True, eq=False)
class Example:
    test: TestDefinition
    #: The test, and the assignments of its file that it names.
    holders: Sequence[syntax.Node]
    #: The base had it, so the code was written to it and not the other way round.
    is_old: bool

    def shows(self, inputs: Sequence[Literal], result: Literal) -> bool:
        if not all(map(self._has, inputs)):
            return False
        if self._has(result) or (result != () and all(map(self._has, atoms(result)))):
            return True
        implied = _TRUTH.get(str(result))
        return bool(implied and re.search(implied, syntax.text(self.test.node)))

    def _has(self, value: Literal) -> bool:
        return any(value in _literals(holder) for holder in self.holders)


class Examples:
    """Ask with `review.shared(Examples)`. A file is parsed once it names a function in question."""

    def __init__(self, context: GuardContext) -> None:
        self._change = context.change
        self._asked: set[str] = set()
        self._read: set[str] = set()
        self._by_name: dict[str, list[Example]] = {}
        self._by_holder: dict[syntax.Node, list[Example]] = {}
        self._holders: dict[Literal, list[syntax.Node]] = {}

    def showing(
        self, function: Function, inputs: Sequence[Literal], result: Literal
    ) -> Example | None:
        """Of those that name it or a caller of it, an old one if there is any."""
        names = _callers(function)
        for name in names - self._asked:
            self._asked.add(name)
            for path in self._files.holding(name.encode()):
                self._read_file(path)
        found = (
            example
            for example in self._likely(names, inputs)
            if example.test.source.language.name == function.source.language.name
            and not names.isdisjoint(example.test.names)
            and example.shows(inputs, result)
        )
        return min(found, key=lambda e: (not e.is_old, e.test.path, e.test.line), default=None)

    def _likely(self, names: Collection[str], inputs: Sequence[Literal]) -> list[Example]:
        """Those with one of the names or with the rarest input, whichever are fewer."""
        groups = [self._by_name.get(name, []) for name in names]
        if inputs:
            holders = min((self._holders.get(value, []) for value in inputs), key=len)
            if len(holders) < sum(map(len, groups)):
                groups = [self._by_holder[holder] for holder in holders]
        return [example for group in groups for example in group]

    @functools.cached_property
    def _files(self) -> Lookup[str]:
        tree = self._change.tree
        paths = (path for path in tree.files if syntax.can_parse(path) and looks_like_test(path))
        return Lookup(paths, lambda path: re.findall(rb"[\w$\x80-\xff]+", tree.read_bytes(path)))

    def _read_file(self, path: str) -> None:
        if path in self._read:
            return
        self._read.add(path)
        changed = self._change.changed_lines(path)
        for test in tests_in(syntax.parse(path, self._change.tree.read_bytes(path))):
            tables = (node for name in test.names for node in _assigned(test.source).holding(name))
            example = Example(test, [test.node, *tables], changed.isdisjoint(test.lines))
            for name in test.names:
                self._by_name.setdefault(name, []).append(example)
            for holder in example.holders:
                if holder not in self._by_holder:
                    for value in _literals(holder):
                        self._holders.setdefault(value, []).append(holder)
                self._by_holder.setdefault(holder, []).append(example)


_literals = functools.cache(literals_in)


@functools.cache
def _assigned(source: syntax.Source) -> Lookup[syntax.Node]:
    nodes = syntax.find(source.root, ("assignment", "variable_declarator"), prune=syntax.FUNCTIONS)
    return Lookup(nodes, lambda node: [syntax.text(syntax.field(node, "left", "name"))])


@functools.cache
def _callers(function: Function) -> frozenset[str]:
    """With itself. A test may reach it through another function of its file."""
    calling = _by_call(function.source).holding(function.name)
    return frozenset({function.name, *(each.name for each in calling)} - {""})


@functools.cache
def _by_call(source: syntax.Source) -> Lookup[Function]:
    nodes = syntax.find(source.root, syntax.FUNCTIONS, prune=syntax.FUNCTIONS)
    functions = (Function(source, node) for node in nodes)
    return Lookup(functions, lambda f: re.findall(r"(?<![\w$])([\w$]+)\(", syntax.text(f.node)))
