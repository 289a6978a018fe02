"""What the change does to the code under test: which names come, go and change."""

from __future__ import annotations

import functools
import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence

from validate_core.api import Change, syntax
from validate_plugins.guard.source_edits import Edit
from validate_plugins.guard.suite.bindings import ASSIGNMENTS, sides
from validate_plugins.guard.suite.definitions import kinds

_DECLARATIONS = (syntax.FUNCTIONS | syntax.CLASSES) | kinds(
    "enum_declaration enum_constant enum_member_declaration struct_declaration"
    " property_declaration export_specifier"
)
_ENTRY_POINT = re.compile(r"--?[a-z][\w-]+|/[\w/.:{}<>-]+")


class _Names:
    """What some files declare."""

    def __init__(self, sources: Iterable[syntax.Source | None]) -> None:
        self.declared: dict[str, list[syntax.Node]] = {}
        self.parameters: set[str] = set()
        #: Command-line options and routes.
        self.entry_points: set[str] = set()
        #: The texts that are keys in its dictionaries.
        self.keys: set[str] = set()
        for source in filter(None, sources):
            for node in syntax.walk(source.root):
                self._add(node)

    def _add(self, node: syntax.Node) -> None:
        for name in _declared_by(node):
            self.declared.setdefault(name, []).append(node)
        if node.type in syntax.FUNCTIONS:
            self.parameters |= syntax.names_in(syntax.field(node, "parameters"))
        elif node.type == "pair" and (key := syntax.string(syntax.field(node, "key"))):
            self.keys.add(key)
        elif (literal := syntax.string(node)) and _ENTRY_POINT.fullmatch(literal):
            self.entry_points.add(literal)


class ProductDiff:
    """Each answer is worked out when it is first asked for."""

    def __init__(self, edits: Sequence[Edit], change: Change) -> None:
        self._edits = edits
        self._change = change
        self._rewritten: dict[str, bool] = {}
        self.is_changed = bool(edits)

    @functools.cached_property
    def _before(self) -> _Names:
        return _Names(edit.before for edit in self._edits)

    @functools.cached_property
    def _after(self) -> _Names:
        return _Names(edit.after for edit in self._edits)

    @functools.cached_property
    def removed_names(self) -> frozenset[str]:
        """Functions, classes, members and modules that no longer exist."""
        before, after = ({_stem(s.path) for s in side if s} for side in self._sides)
        return frozenset(
            (self._before.declared.keys() | before) - self._after.declared.keys() - after
        )

    @functools.cached_property
    def added_names(self) -> frozenset[str]:
        before, after = ({_stem(s.path) for s in side if s} for side in self._sides)
        return frozenset(
            (self._after.declared.keys() | after) - self._before.declared.keys() - before
        )

    @functools.cached_property
    def removed_parameters(self) -> frozenset[str]:
        return frozenset(self._before.parameters - self._after.parameters)

    @functools.cached_property
    def removed_entry_points(self) -> frozenset[str]:
        return frozenset(self._before.entry_points - self._after.entry_points)

    @functools.cached_property
    def removed_keys(self) -> frozenset[str]:
        """Keys of dictionaries that the changed files no longer spell at all."""
        return frozenset(key for key in self._before.keys if f'"{key}"' not in self._tokens[1])

    def trades(self, old: frozenset[str], new: frozenset[str]) -> bool:
        """Whether it gave up the literals `old` for `new`, as when a limit is raised."""
        before, after = self._tokens
        gave_up = all(w in before and w not in after for w in (word.lstrip("-") for word in old))
        took_up = all(w in after and w not in before for w in (word.lstrip("-") for word in new))
        return gave_up and took_up

    @functools.cached_property
    def _tokens(self) -> list[set[str]]:
        return [{w for s in side if s for w in syntax.tokens(s.root)} for side in self._sides]

    def is_rewritten(self, name: str) -> bool:
        """Whether a function of this name is there on both sides, with other code."""
        if name not in self._rewritten:
            before, after = (
                [syntax.tokens(node) for node in side.declared.get(name, ()) if _holds_code(node)]
                for side in (self._before, self._after)
            )
            self._rewritten[name] = bool(before and after) and before != after
        return self._rewritten[name]

    def is_rewritten_module(self, stem: str) -> bool:
        return stem in self._edited_modules

    @functools.cached_property
    def _edited_modules(self) -> frozenset[str]:
        return frozenset(_stem(e.after.path) for e in self._edits if e.before and e.after)

    @property
    def _sides(self) -> tuple[list[syntax.Source | None], list[syntax.Source | None]]:
        return [edit.before for edit in self._edits], [edit.after for edit in self._edits]


def _stem(path: str) -> str:
    folder, name = posixpath.split(posixpath.splitext(path)[0])
    return posixpath.basename(folder) if name in ("__init__", "index") else name


def _holds_code(node: syntax.Node) -> bool:
    value = sides(node)[1] if node.type in ASSIGNMENTS else node
    return value is not None and value.type in syntax.FUNCTIONS


def _declared_by(node: syntax.Node) -> Iterator[str]:
    if node.type in _DECLARATIONS:
        yield from filter(None, [syntax.text(syntax.field(node, "alias")) or syntax.name_of(node)])
    elif node.type in ASSIGNMENTS and (target := sides(node)[0]):
        links = syntax.chain(target)
        is_local = len(links) == 1 and any(
            each.type in syntax.FUNCTIONS for each in syntax.ancestors(node)
        )
        if links[-1].name and not is_local:
            yield links[-1].name
    elif node.type == "pair" and (key := syntax.field(node, "key")) and "identifier" in key.type:
        yield syntax.text(key)
    elif node.type == "shorthand_property_identifier":
        yield syntax.text(node)
