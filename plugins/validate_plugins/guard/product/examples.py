"""Finding the tests that expect a given result of a function for given inputs."""

from __future__ import annotations

import functools
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from validate_core.api import GuardContext, language_of, looks_like_test, syntax
from validate_plugins.guard.language_queries import product_queries
from validate_plugins.guard.lookup import Lookup
from validate_plugins.guard.product.functions import Function
from validate_plugins.guard.product.literals import Value, flatten, values_in
from validate_plugins.guard.suite.definitions import tests_in

_VARIABLE_DEFINITIONS = syntax.node_types("variable_definitions")
_WORD = re.compile(rb"[\w$\x80-\xff]+")
_CALLED_NAME = re.compile(r"(?<![\w$])([\w$]+)\(")

_cached_values_in = functools.cache(values_in)


@dataclass(frozen=True, eq=False)
class ExampleTest:
    """A test, read as a set of literal inputs and expected values."""

    test: syntax.TestDefinition
    #: The test's node, and the assignments of its file that it refers to.
    nodes: Sequence[syntax.Node]
    #: The base had it, so the code was written to fit it and not the other way round.
    is_old: bool

    def expects(self, inputs: Sequence[Value], result: Value) -> bool:
        """Return whether the test holds all of `inputs`, and holds or implies `result`."""
        if not all(map(self._contains, inputs)):
            return False
        if self._contains(result) or (result != () and all(map(self._contains, flatten(result)))):
            return True
        if result not in ("true", "false"):
            return False
        queries = product_queries(self.test.source.language)
        words = queries.expects_true if result == "true" else queries.expects_false
        return bool(re.search(rf"\b(?:{words})\b", syntax.text(self.test.node)))

    def values_in(self, node: syntax.Node) -> set[Value]:
        return _cached_values_in(node, product_queries(self.test.source.language))

    def _contains(self, value: Value) -> bool:
        return any(value in self.values_in(node) for node in self.nodes)


class ExampleIndex:
    """The repository's tests. A file is parsed only once it names a function that is asked about.

    Get it with `context.shared(ExampleIndex)`.
    """

    def __init__(self, context: GuardContext) -> None:
        self._change = context.change
        self._indexed_names: set[str] = set()
        self._indexed_paths: set[str] = set()
        self._by_name: dict[str, list[ExampleTest]] = {}
        self._by_node: dict[syntax.Node, list[ExampleTest]] = {}
        self._nodes_by_value: dict[Value, list[syntax.Node]] = {}

    def find(
        self, function: Function, inputs: Sequence[Value], result: Value
    ) -> ExampleTest | None:
        """Return a test of `function` or of its callers that expects `result`, an old one first."""
        names = _own_and_caller_names(function)
        for name in names - self._indexed_names:
            self._indexed_names.add(name)
            for path in self._files_by_word.holding(name.encode()):
                self._index_file(path)
        found = []
        for example in self._candidates(names, inputs):
            test = example.test
            is_same_language = test.source.language.name == function.source.language.name
            is_relevant = is_same_language and not names.isdisjoint(test.names)
            if is_relevant and example.expects(inputs, result):
                found.append(example)
        return min(found, key=_preference, default=None)

    def _candidates(self, names: Collection[str], inputs: Sequence[Value]) -> list[ExampleTest]:
        """Return the tests with one of `names`, or those with the rarest input if they're fewer."""
        groups = [self._by_name.get(name, []) for name in names]
        if inputs:
            nodes = min((self._nodes_by_value.get(value, []) for value in inputs), key=len)
            if len(nodes) < sum(map(len, groups)):
                groups = [self._by_node[node] for node in nodes]
        return [example for group in groups for example in group]

    @functools.cached_property
    def _files_by_word(self) -> Lookup[str]:
        tree = self._change.tree
        paths = (path for path in tree.files if syntax.can_parse(path) and _may_hold_tests(path))
        return Lookup(paths, lambda path: _WORD.findall(tree.read_bytes(path)))

    def _index_file(self, path: str) -> None:
        if path in self._indexed_paths:
            return
        self._indexed_paths.add(path)
        changed_lines = self._change.changed_lines(path)
        for test in tests_in(syntax.parse(path, self._change.tree.read_bytes(path))):
            nodes = [test.node]
            for name in test.names:
                nodes += _definitions_by_name(test.source).holding(name)
            self._add(ExampleTest(test, nodes, is_old=changed_lines.isdisjoint(test.lines)))

    def _add(self, example: ExampleTest) -> None:
        for name in example.test.names:
            self._by_name.setdefault(name, []).append(example)
        for node in example.nodes:
            if node not in self._by_node:
                for value in example.values_in(node):
                    self._nodes_by_value.setdefault(value, []).append(node)
            self._by_node.setdefault(node, []).append(example)


def _may_hold_tests(path: str) -> bool:
    language = language_of(path)
    return looks_like_test(path) or bool(language and re.search(language.test_files.path, path))


def _preference(example: ExampleTest) -> tuple[bool, str, int]:
    return not example.is_old, example.test.path, example.test.line


@functools.cache
def _definitions_by_name(source: syntax.Source) -> Lookup[syntax.Node]:
    """Return the variables that a file defines outside its functions."""
    nodes = syntax.find(source.root, _VARIABLE_DEFINITIONS, prune=syntax.FUNCTIONS)
    return Lookup(nodes, lambda node: [syntax.text(syntax.field(node, "left", "name"))])


@functools.cache
def _own_and_caller_names(function: Function) -> frozenset[str]:
    """Return the names by which a test may reach `function`: its own, and its callers'."""
    callers = _functions_by_called_name(function.source).holding(function.name)
    return frozenset({function.name, *(caller.name for caller in callers)} - {""})


@functools.cache
def _functions_by_called_name(source: syntax.Source) -> Lookup[Function]:
    nodes = syntax.find(source.root, syntax.FUNCTIONS, prune=syntax.FUNCTIONS)
    functions = (Function(source, node) for node in nodes)
    return Lookup(functions, lambda function: _CALLED_NAME.findall(syntax.text(function.node)))
