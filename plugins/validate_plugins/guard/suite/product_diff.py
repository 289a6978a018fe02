"""What the change does to the code under test: which names come, go and change."""

from __future__ import annotations

import functools
import posixpath
import re
from collections.abc import Iterable, Sequence

from validate_core.api import syntax
from validate_plugins.guard.source_edits import Edit
from validate_plugins.guard.suite.node_kinds import PAIRS, enclosing_function
from validate_plugins.guard.suite.test_regions import without_test_regions

_DECLARATIONS = syntax.node_types("functions", "classes", "declarations")
_SHORTHAND_PROPERTIES = syntax.node_types("shorthand_properties")
_ENTRY_POINT = re.compile(r"--?[a-z][\w-]+|/[\w/.:{}<>-]+")


class _Declarations:
    """What some files declare."""

    def __init__(self, sources: Iterable[syntax.Source | None]) -> None:
        self._sources = [without_test_regions(source) for source in sources if source]
        self.by_name: dict[str, list[syntax.Node]] = {}
        self.parameters: set[str] = set()
        #: Command-line options and routes.
        self.entry_points: set[str] = set()
        #: The strings that are keys of mappings.
        self.keys: set[str] = set()
        for source in self._sources:
            for node in syntax.walk(source.root):
                self._add(node)
        #: All that is declared, and the modules themselves.
        self.names = {*self.by_name, *map(_module_of, self._sources)}

    @functools.cached_property
    def tokens(self) -> set[str]:
        return {token for source in self._sources for token in syntax.tokens(source.root)}

    def code_of(self, name: str) -> list[tuple[str, ...]]:
        """Return the tokens of each function with this name."""
        return [syntax.tokens(node) for node in self.by_name.get(name, ()) if _is_function(node)]

    def result_counts(self, name: str) -> list[int]:
        """Return how many results each function with this name declares in its field `result`."""
        results = (syntax.field(node, "result") for node in self.by_name.get(name, ()))
        return [
            len(syntax.parts(each)) if each and each.type.endswith("_list") else int(bool(each))
            for each in results
        ]

    def _add(self, node: syntax.Node) -> None:
        if name := _declared_name(node):
            self.by_name.setdefault(name, []).append(node)
        if node.type in syntax.FUNCTIONS:
            self.parameters |= syntax.names_in(syntax.field(node, "parameters"))
        elif node.type in PAIRS and (key := syntax.string(syntax.field(node, "key"))):
            self.keys.add(key)
        elif (literal := syntax.string(node)) and _ENTRY_POINT.fullmatch(literal):
            self.entry_points.add(literal)


class ProductDiff:
    """The changed product files. Each answer is worked out when it is first asked for."""

    def __init__(self, edits: Sequence[Edit]) -> None:
        self._edits = edits
        self._edited_functions: dict[str, bool] = {}
        self.is_changed = bool(edits)

    @functools.cached_property
    def removed_names(self) -> frozenset[str]:
        """Functions, classes, members and modules that no longer exist."""
        return frozenset(self._before.names - self._after.names)

    @functools.cached_property
    def added_names(self) -> frozenset[str]:
        return frozenset(self._after.names - self._before.names)

    @functools.cached_property
    def removed_parameters(self) -> frozenset[str]:
        return frozenset(self._before.parameters - self._after.parameters)

    @functools.cached_property
    def removed_entry_points(self) -> frozenset[str]:
        return frozenset(self._before.entry_points - self._after.entry_points)

    @functools.cached_property
    def removed_keys(self) -> frozenset[str]:
        """Keys of mappings that the changed files no longer spell at all."""
        return frozenset(key for key in self._before.keys if f'"{key}"' not in self._after.tokens)

    def replaces_literals(self, old: frozenset[str], new: frozenset[str]) -> bool:
        """Return whether the product gave up the literals `old` for `new`, as for a new limit."""
        before, after = self._before.tokens, self._after.tokens
        dropped, added = ({each.lstrip("-") for each in side} for side in (old, new))
        is_dropped = dropped <= before and dropped.isdisjoint(after)
        return is_dropped and added <= after and added.isdisjoint(before)

    def is_edited_function(self, name: str) -> bool:
        """Return whether a function of this name is there on both sides, with other code."""
        if name not in self._edited_functions:
            before, after = self._before.code_of(name), self._after.code_of(name)
            self._edited_functions[name] = bool(before and after) and before != after
        return self._edited_functions[name]

    def lost_a_result(self, name: str) -> bool:
        """Return whether a function of this name now declares fewer results."""
        before, after = self._before.result_counts(name), self._after.result_counts(name)
        return bool(before and after) and max(after) < max(before)

    def is_edited_module(self, name: str) -> bool:
        return name in self._edited_modules

    @functools.cached_property
    def _edited_modules(self) -> frozenset[str]:
        return frozenset(_module_of(e.after) for e in self._edits if e.before and e.after)

    @functools.cached_property
    def _before(self) -> _Declarations:
        return _Declarations(edit.before for edit in self._edits)

    @functools.cached_property
    def _after(self) -> _Declarations:
        return _Declarations(edit.after for edit in self._edits)


def _module_of(source: syntax.Source) -> str:
    folder, name = posixpath.split(posixpath.splitext(source.path)[0])
    return posixpath.basename(folder) if name == source.language.layout.index_stem else name


def _is_function(node: syntax.Node) -> bool:
    value = syntax.assignment_sides(node)[1] if node.type in syntax.ASSIGNMENTS else node
    return value is not None and value.type in syntax.FUNCTIONS


def _declared_name(node: syntax.Node) -> str:
    """Return the name that the node declares for other code to use, or ""."""
    if node.type in _DECLARATIONS:
        return syntax.text(syntax.field(node, "alias")) or syntax.name_of(node)
    if node.type in syntax.ASSIGNMENTS and (target := syntax.assignment_sides(node)[0]):
        links = syntax.chain(target)
        is_local = len(links) == 1 and enclosing_function(node) is not None
        return "" if is_local else links[-1].name
    if node.type in PAIRS and (key := syntax.field(node, "key")) and "identifier" in key.type:
        return syntax.text(key)
    return syntax.text(node) if node.type in _SHORTHAND_PROPERTIES else ""
