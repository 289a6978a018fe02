"""All in a test file that is not a test: imports, fixtures, helpers, tables and hooks."""

from __future__ import annotations

import functools
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from validate_core.api import syntax
from validate_plugins.guard.source_edits import Edit
from validate_plugins.guard.suite.bindings import imports_of
from validate_plugins.guard.suite.definitions import tests_in
from validate_plugins.guard.suite.node_kinds import HANDLERS
from validate_plugins.guard.suite.reachability import swallows_failures
from validate_plugins.guard.suite.test_regions import test_code_in

_DEFINITIONS = syntax.node_types("functions", "classes", "assignments")
_HEADERS = syntax.node_types("definition_headers", "leading_annotations")


@dataclass(frozen=True, eq=False)
class SupportCode:
    """One statement or definition that is neither a test nor an import."""

    source: syntax.Source
    node: syntax.Node

    @functools.cached_property
    def tokens(self) -> tuple[str, ...]:
        return tuple(t for node in syntax.with_annotations(self.node) for t in syntax.tokens(node))

    @functools.cached_property
    def text(self) -> str:
        return "\n".join(map(syntax.text, syntax.with_annotations(self.node)))

    @functools.cached_property
    def names(self) -> frozenset[str]:
        """Every identifier in the code."""
        return syntax.names_in(self.node)

    @functools.cached_property
    def definition(self) -> syntax.Node | None:
        """The function, class or assignment that the code is."""
        node = syntax.field(self.node, "definition", "declaration") or syntax.unwrap(self.node)
        if node.type in _DEFINITIONS:
            return node
        if "declaration" in node.type:
            return next(syntax.find(node, syntax.ASSIGNMENTS), None)
        return None

    @functools.cached_property
    def name(self) -> str:
        """The name that the code defines, or ""."""
        return self._target[-1].name if self._target else syntax.name_of(self.definition)

    @functools.cached_property
    def function(self) -> syntax.Node | None:
        """The function that the code defines or assigns."""
        node = self.definition
        if node and node.type in syntax.ASSIGNMENTS:
            node = syntax.assignment_sides(node)[1]
        return node if node and node.type in syntax.FUNCTIONS else None

    def may_take_effect(self, used_names: frozenset[str]) -> bool:
        """Return whether new code may affect tests that use these names.

        A definition does nothing until something asks for it, unless it is a hook.
        """
        assigns_member = len(self._target) > 1
        if not self.name or self.name in used_names or assigns_member:
            return True
        return self.source.queries.is_hook(self.name, self.node)

    @functools.cached_property
    def _target(self) -> Sequence[syntax.Link]:
        """The links of what the code assigns to."""
        if self.definition is None or self.definition.type not in syntax.ASSIGNMENTS:
            return ()
        target = syntax.assignment_sides(self.definition)[0]
        return syntax.chain(target) if target else ()


@functools.cache
def support_in(source: syntax.Source | None) -> Sequence[SupportCode]:
    """Return the file's support code, in order."""
    if source is None:
        return ()
    tests = [test.node for test in tests_in(source)]
    around_tests = {each.id for test in tests for each in syntax.ancestors(test)}
    left_out = {node.id for node in tests} | {each.node.id for each in imports_of(source)}
    stack = list(reversed(test_code_in(source)))
    found = []
    while stack:
        node = stack.pop()
        is_header = node.type == "identifier" or node.type in _HEADERS
        if node.id in left_out or is_header or not syntax.statements(node):
            continue
        if node.id in around_tests or node.type in source.queries.container_types:
            stack += syntax.parts(node)[::-1]
        else:
            found.append(SupportCode(source, node))
    return found


@functools.cache
def helpers_in(source: syntax.Source | None) -> Mapping[str, Sequence[SupportCode]]:
    """Return the file's functions and methods that are not tests, by name."""
    helpers: dict[str, list[SupportCode]] = {}
    for code in support_in(source):
        candidates = [code]
        if code.definition and code.definition.type in syntax.CLASSES:
            methods = syntax.find(code.node, syntax.FUNCTIONS, prune=syntax.FUNCTIONS)
            candidates += (SupportCode(code.source, method) for method in methods)
        for each in candidates:
            if each.function and each.name:
                helpers.setdefault(each.name, []).append(each)
    return helpers


@dataclass(frozen=True, eq=False)
class SupportEdit:
    """What the change does to one file's support code. Edited code is both removed and added."""

    edit: Edit
    removed: Sequence[SupportCode]
    added: Sequence[SupportCode]

    @classmethod
    def of(cls, edit: Edit) -> SupportEdit:
        before, after = support_in(edit.before), support_in(edit.after)
        return cls(edit, _not_among(before, after), _not_among(after, before))

    @property
    def is_shared(self) -> bool:
        """The file has no tests of its own, so any test may depend on it."""
        return not (tests_in(self.edit.before) or tests_in(self.edit.after))

    @functools.cached_property
    def edited_names(self) -> frozenset[str]:
        """The names that were removed, edited or added. A class stands for its methods too."""
        names: set[str] = set()
        for code in (*self.removed, *self.added):
            is_import = any(name in code.tokens for name in code.source.queries.import_calls)
            if not is_import:
                names.add(code.name)
                names.update(map(syntax.name_of, syntax.find(code.node, syntax.FUNCTIONS)))
        return frozenset(names)

    @functools.cached_property
    def new_swallowing_handlers(self) -> Sequence[tuple[SupportCode, syntax.Node]]:
        """The new catch clauses that drop a failed assertion."""
        old: set[tuple[str, ...]] = set()
        for code in self.removed:
            old.update(map(syntax.tokens, syntax.find(code.node, HANDLERS)))
        found = []
        for code in self.added:
            queries = code.source.queries.assertions
            for handler in syntax.find(code.node, HANDLERS):
                if syntax.tokens(handler) not in old and swallows_failures(handler, queries):
                    found.append((code, handler))
        return found

    @functools.cached_property
    def may_affect_tests(self) -> bool:
        """Whether the edit could change what the base's tests do, in this file or another."""
        before, after = self.edit.before, self.edit.after
        if before is None:
            return bool(self.added) and _loads_unasked(self.added[0].source)
        if after is None or self.removed:
            return True
        new_imports = _imported_pairs(after) - _imported_pairs(before)
        if not (self.added or new_imports):
            return False
        used_names = syntax.names_in(before.root)
        if any(name in used_names for name, _ in new_imports):
            return True
        return any(code.may_take_effect(used_names) for code in self._added_around_old_tests())

    def _added_around_old_tests(self) -> Sequence[SupportCode]:
        """Return the added code, without that of a class or a group whose tests are all new."""
        old_names = {test.name for test in tests_in(self.edit.before)}
        old_tests = [test for test in tests_in(self.edit.after) if test.name in old_names]
        if not old_tests:
            return self.added
        scopes = {scope for test in old_tests for scope in syntax.ancestors(test.node)}
        return [code for code in self.added if code.node.parent in scopes]


def _loads_unasked(source: syntax.Source) -> bool:
    patterns = (source.queries.setup_path, source.queries.autoloaded_path)
    return any(re.search(pattern, source.path) for pattern in patterns)


def _imported_pairs(source: syntax.Source) -> set[tuple[str, str]]:
    return {(name, each.module) for each in imports_of(source) for name in each.bound}


def _not_among(some: Sequence[SupportCode], others: Sequence[SupportCode]) -> list[SupportCode]:
    """Return those of `some` that have no counterpart with the same tokens in `others`."""
    # Most code is the same to the byte, and need not be split into tokens.
    texts, other_texts = ({code.text for code in side} for side in (some, others))
    spare = Counter(code.tokens for code in others if code.text not in texts)
    unmatched = []
    for code in some:
        if code.text not in other_texts:
            spare[code.tokens] -= 1
            if spare[code.tokens] < 0:
                unmatched.append(code)
    return unmatched
