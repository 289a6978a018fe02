"""All in a test file that is not a test: imports, fixtures, helpers, tables and hooks."""

from __future__ import annotations

import functools
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from validate_core.api import syntax
from validate_plugins.guard.source_edits import Edit
from validate_plugins.guard.suite.bindings import ASSIGNMENTS, imports_of, sides
from validate_plugins.guard.suite.definitions import kinds, tests_in
from validate_plugins.guard.suite.reachability import HANDLERS, swallows_failures

_HOLDERS = syntax.CLASSES | kinds(
    "class_body declaration_list namespace_declaration file_scoped_namespace_declaration"
)
_HEADERS = kinds("identifier modifier modifiers formal_parameters qualified_name")
_SELF_LOADING = re.compile(r"conftest|customize|[sS]etup|__mocks__|__init__")
_SELF_STARTING = ("pytest", "setup", "teardown", "load_tests", "collect_", "__")


@dataclass(frozen=True, eq=False)
class SupportCode:
    source: syntax.Source
    node: syntax.Node

    @functools.cached_property
    def tokens(self) -> tuple[str, ...]:
        return syntax.tokens(self.node)

    @functools.cached_property
    def names(self) -> frozenset[str]:
        """Every identifier in it."""
        return syntax.names_in(self.node)

    @functools.cached_property
    def definition(self) -> syntax.Node | None:
        """The function, class or assignment that it is."""
        node = syntax.field(self.node, "definition", "declaration") or syntax.unwrap(self.node)
        if node.type in syntax.FUNCTIONS | syntax.CLASSES | ASSIGNMENTS:
            return node
        return next(syntax.find(node, ASSIGNMENTS), None) if "declaration" in node.type else None

    @functools.cached_property
    def name(self) -> str:
        node = self.definition
        target = sides(node)[0] if node and node.type in ASSIGNMENTS else None
        return syntax.chain(target)[-1].name if target else syntax.name_of(node)

    @functools.cached_property
    def function(self) -> syntax.Node | None:
        node = self.definition
        value = sides(node)[1] if node and node.type in ASSIGNMENTS else node
        return value if value and value.type in syntax.FUNCTIONS else None


@functools.cache
def support_in(source: syntax.Source | None) -> Sequence[SupportCode]:
    """Less its imports."""
    if source is None:
        return ()
    tests = [test.node for test in tests_in(source)]
    around = {each.id for test in tests for each in syntax.ancestors(test)}
    left_out = {node.id for node in (*tests, *(each.node for each in imports_of(source)))}
    found, stack = [], syntax.parts(source.root)[::-1]
    while stack:
        node = stack.pop()
        if (
            node.id in left_out
            or node.type in _HEADERS - {"modifiers"}
            or not syntax.statements(node)
        ):
            continue
        if node.id in around or (
            node.type in _HOLDERS and source.language.name in ("java", "csharp")
        ):
            stack += syntax.parts(node)[::-1]
        else:
            found.append(SupportCode(source, node))
    return found


@functools.cache
def helpers_in(source: syntax.Source | None) -> Mapping[str, Sequence[SupportCode]]:
    """Its functions, by name."""
    helpers: dict[str, list[SupportCode]] = {}
    for part in support_in(source):
        holds_methods = part.definition is not None and part.definition.type in syntax.CLASSES
        inner = (
            syntax.find(part.node, syntax.FUNCTIONS, prune=syntax.FUNCTIONS)
            if holds_methods
            else ()
        )
        for each in (part, *(SupportCode(part.source, method) for method in inner)):
            if each.function and each.name:
                helpers.setdefault(each.name, []).append(each)
    return helpers


@dataclass(frozen=True, eq=False)
class SupportEdit:
    edit: Edit
    removed: Sequence[SupportCode]
    added: Sequence[SupportCode]

    @classmethod
    def of(cls, edit: Edit) -> SupportEdit:
        before, after = support_in(edit.before), support_in(edit.after)
        return cls(edit, _not_among(before, after), _not_among(after, before))

    @property
    def is_shared(self) -> bool:
        """The file has no tests of its own, so any test may rest on it."""
        return not (tests_in(self.edit.before) or tests_in(self.edit.after))

    @functools.cached_property
    def edited_names(self) -> frozenset[str]:
        """What was removed, edited or added. A class stands for its methods too."""
        edited = [part for part in (*self.removed, *self.added) if "require" not in part.tokens]
        methods = (
            syntax.name_of(each)
            for part in edited
            for each in syntax.find(part.node, syntax.FUNCTIONS)
        )
        return frozenset([*(part.name for part in edited), *methods])

    @functools.cached_property
    def new_swallowers(self) -> Sequence[tuple[SupportCode, syntax.Node]]:
        """The catch clauses that it gained, and that drop a failed assertion."""
        old = {
            syntax.tokens(each)
            for part in self.removed
            for each in syntax.find(part.node, HANDLERS)
        }
        new = ((part, each) for part in self.added for each in syntax.find(part.node, HANDLERS))
        return [
            (part, h) for part, h in new if syntax.tokens(h) not in old and swallows_failures(h)
        ]

    @functools.cached_property
    def may_affect_tests(self) -> bool:
        """Whether it could change what the file's earlier tests do, or another file's."""
        before, after = self.edit.before, self.edit.after
        if before is None:
            return bool(self.added and _SELF_LOADING.search(self.edit.file.path))
        if after is None:
            return True
        old, new = (
            {(n, i.module) for i in imports_of(s) for n in i.bound} for s in (before, after)
        )
        used = syntax.names_in(before.root) if self.added or new - old else frozenset()
        rebound = any(name in used for name, _ in new - old)
        return (
            bool(self.removed) or rebound or any(_may_act(part, used) for part in self._reaching())
        )

    def _reaching(self) -> list[SupportCode]:
        """What was added, less that of a class or `describe` whose tests are all new."""
        earlier = {test.name for test in tests_in(self.edit.before)}
        old = [test.node for test in tests_in(self.edit.after) if test.name in earlier]
        scopes = {scope for node in old for scope in syntax.ancestors(node)}
        return [part for part in self.added if not old or part.node.parent in scopes]


def _not_among(some: Sequence[SupportCode], others: Sequence[SupportCode]) -> list[SupportCode]:
    # Texts first, as most parts are the same to the byte.
    texts, other_texts = ({part.node.text for part in side} for side in (some, others))
    spare = Counter(part.tokens for part in others if part.node.text not in texts)
    left = []
    for part in (part for part in some if part.node.text not in other_texts):
        spare[part.tokens] -= 1
        if spare[part.tokens] < 0:
            left.append(part)
    return left


def _may_act(part: SupportCode, used: frozenset[str]) -> bool:
    """A new definition does nothing until something asks for it; titles never do."""
    if part.definition is None:
        return True
    is_hook = part.name.lower().startswith(_SELF_STARTING) or "autouse" in syntax.text(part.node)
    is_marked = (
        any(word in part.tokens[:1] for word in ("[", "@"))
        and part.source.language.name != "python"
    )
    is_member = (
        part.definition.type in ASSIGNMENTS
        and len(syntax.chain(sides(part.definition)[0] or part.node)) > 1
    )
    return is_hook or is_marked or is_member or not part.name or part.name in used
