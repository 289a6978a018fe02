"""Code that puts a mock in the place of something, and whether an assertion is about that mock."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from validate_core.api import syntax
from validate_plugins.guard.lookup import Lookup
from validate_plugins.guard.suite.bindings import imported_from

_DEFINITIONS = syntax.node_types("functions", "classes")


@dataclass(frozen=True)
class Patch:
    node: syntax.Node
    source: syntax.Source
    #: The module, class or object whose member is replaced; empty for a name of this file.
    owner: str
    #: Empty if all of the module is replaced.
    name: str

    @property
    def target(self) -> tuple[str, str]:
        return self.owner, self.name


def patches_in(
    code: syntax.Node, source: syntax.Source, at_base: syntax.Source | None = None
) -> Iterator[Patch]:
    """Yield the patches in `code`. A name that the file imported `at_base` counts as imported."""
    queries, imported = source.queries.mocks, _imported_names(source, at_base)
    for node in syntax.walk(code):
        target = None
        if node.type in syntax.CALLS:
            target = queries.call_target(node)
        elif node.type in syntax.ASSIGNMENTS:
            left, right = syntax.assignment_sides(node)
            target = queries.assignment_target(left, right, imported) if left and right else None
        elif node.type in _DEFINITIONS and syntax.name_of(node) in imported and _shadows(node):
            target = "", syntax.name_of(node)
        if target:
            yield Patch(node, source, *target)


@functools.cache
def _imported_names(source: syntax.Source, at_base: syntax.Source | None) -> frozenset[str]:
    return frozenset([*imported_from(source), *imported_from(at_base)])


def _shadows(definition: syntax.Node) -> bool:
    """Return whether a definition hides an import of the same name. A method doesn't."""
    block = definition.parent
    if block is None or block.type not in syntax.BLOCKS:
        return False
    return block.parent is None or block.parent.type not in syntax.CLASSES


class PatchIndex:
    """The patches that apply in one file, indexed by the calls that they may answer."""

    def __init__(self, patches: Iterable[Patch], source: syntax.Source) -> None:
        self._source = source
        # Of several for one target, the first speaks for all.
        distinct = {each.target: each for each in reversed(list(patches))}
        self._by_name = Lookup(distinct.values(), lambda patch: [patch.name or patch.owner])

    def answering(self, subject: syntax.Node | None) -> list[Patch]:
        """Return the patches that give `subject`, an asserted expression, its value."""
        if subject is None:
            return []
        found, source = [], self._source
        for call in syntax.find(syntax.assigned_value(subject, source), syntax.CALLS):
            links = syntax.chain(call)
            module = source.queries.module_name(imported_from(source).get(links[0].name, ""))
            found += [patch for patch in self._by_name.holding(module) if not patch.name]
            for patch in self._by_name.holding(links[-1].name):
                if patch.name and self._is_called_on(patch.owner, links, module):
                    found.append(patch)
        return found

    def _is_called_on(self, owner: str, links: Sequence[syntax.Link], module: str) -> bool:
        """Return whether a call, whose first name is from `module`, is to a member of `owner`."""
        source = self._source
        if len(links) == 1:
            return owner in ("", module, source.queries.module_name(source.path))
        if not owner:
            return False
        receiver = links[-2]
        if receiver.name == owner or (len(links) == 2 and module == owner):
            return True
        value = syntax.assigned_value(receiver.node, source) if receiver.node else None
        return bool(re.match(rf"(new )?([\w.]+\.)?{re.escape(owner)}\(", syntax.text(value)))
