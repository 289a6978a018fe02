"""How a language's tests are skipped, expected to fail, focused and retried."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from tree_sitter import Node

from validate_core.host.languages import NEVER
from validate_core.toolkit.syntax.calls import Link, chain, decorations
from validate_core.toolkit.syntax.node_roles import BLOCKS, CALLS, node_types
from validate_core.toolkit.syntax.nodes import ancestors, find, text
from validate_core.toolkit.syntax.values import truth
from validate_core.toolkit.syntax.variables import assigned_value

if TYPE_CHECKING:
    from validate_core.toolkit.syntax.definitions import TestDefinition
    from validate_core.toolkit.syntax.source import Source

MarkKind = Literal["skip", "expected-failure", "focus", "retry", "inverted"]

_DEFINITIONS = node_types("functions", "classes")
_DECORATORS = node_types("decorators")


@dataclass(frozen=True)
class Mark:
    """Code that changes whether a test runs, or what its failure means."""

    kind: MarkKind
    node: Node
    #: It depends on no condition, or on one that always holds.
    always: bool = True


class MarkQueries:
    """The defaults are the words that most test frameworks share."""

    #: The names of decorations and modifiers.
    names: Mapping[str, MarkKind] = {
        **dict.fromkeys(("skip", "todo", "fixme", "Disabled", "Ignore"), "skip"),
        **dict.fromkeys(("failing", "fails", "fail"), "expected-failure"),
        **dict.fromkeys(("flaky", "retry", "retries", "Retry"), "retry"),
    }
    #: Names that take a condition, each with the value at which it skips.
    conditional_skips: Mapping[str, bool] = {}
    #: Matches the whole of a name that skips on some machines.
    platform_skips: str = NEVER
    #: By a pattern for the whole dotted name, the calls in a body that are marks.
    calls: Mapping[str, MarkKind] = {r"skip|(self|this|t|ctx|context|test)\.[sS]kip": "skip"}
    #: Matches in the dotted name of a call whose last name is looked up like a decoration's.
    assumption_calls: str = NEVER
    #: A body is searched for calls only if this matches in it, which saves time.
    hint: str = ""

    def on_test(self, test: TestDefinition) -> Iterable[Mark]:
        """Return the marks on a test, without those in its body."""
        return self._on_definition(test.function, test.source) if test.function else ()

    def on_group(self, group: Node, source: Source) -> Iterable[Mark]:
        """Return the marks that apply to every test of a class or another group."""
        return self._on_definition(group, source)

    def on_file(self, source: Source) -> Iterable[Mark]:
        """Return the marks that apply to every test of a file."""
        return ()

    def in_body(self, body: Node | None, source: Source) -> Iterable[Mark]:
        """Yield the marks that the calls in a body make, without those of nested definitions."""
        if body is None or not re.search(self.hint, text(body)):
            return
        for call in find(body, CALLS, prune=_DEFINITIONS):
            marks = list(self.of_call(call, source))
            around = [each.type for each in ancestors(call, until=body)] if marks else []
            if any(kind in _DECORATORS for kind in around):
                continue
            is_nested = any(kind in BLOCKS or kind.startswith(("if", "cond")) for kind in around)
            for mark in marks:
                is_conditional = is_nested and mark.kind != "retry"
                yield Mark(mark.kind, call, mark.always and not is_conditional)

    def of_call(self, call: Node, source: Source) -> Iterable[Mark]:
        """Return the marks that a call makes if it is reached."""
        links = chain(call)
        name = ".".join(link.name for link in links)
        for pattern, kind in self.calls.items():
            if re.fullmatch(pattern, name):
                return [Mark(kind, call)]
        if re.search(self.assumption_calls, name):
            return self.of_link(links[-1], call, source)
        return ()

    def of_decoration(self, decoration: Node, source: Source) -> Iterable[Mark]:
        """Return the marks that a decorator or an annotation makes."""
        return self.of_link(chain(decoration)[-1], decoration, source)

    def of_link(self, link: Link, node: Node, source: Source) -> Iterable[Mark]:
        """Return the marks that one name and its arguments make, placed at `node`."""
        if link.name in self.conditional_skips:
            condition = link.keywords.get("condition") or next(iter(link.arguments), None)
            holds = truth(assigned_value(condition, source)) if condition else None
            if holds in (None, self.conditional_skips[link.name]):
                return [Mark("skip", node, always=holds is not None)]
        elif link.name in self.names:
            return [Mark(self.names[link.name], node)]
        elif re.fullmatch(self.platform_skips, link.name):
            return [Mark("skip", node, always=False)]
        return ()

    def _on_definition(self, definition: Node, source: Source) -> Iterable[Mark]:
        for decoration in decorations(definition):
            yield from self.of_decoration(decoration, source)
