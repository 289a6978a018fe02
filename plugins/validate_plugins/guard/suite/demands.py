"""All that a test asserts, itself or through its helpers, and what stands in the way of each."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from validate_core.api import Place
from validate_plugins.guard.suite.assertions import assertions_in
from validate_plugins.guard.suite.reach import Obstacle, obstacle_to
from validate_plugins.guard.suite.strength import Assertion, Strength
from validate_plugins.guard.suite.support import Part, helpers_in
from validate_plugins.guard.syntax import (
    CALLS,
    Node,
    Source,
    TestDef,
    chain,
    field,
    find,
    line_of,
    tokens,
)

#: The functions of the changed helper files, by name, on one side of the change.
Helpers = Mapping[str, Sequence[Part]]

_DEEPEST_HELPER = 2
_CHECKING_NAME = re.compile(r"_*(check|expect|ensure|should|must)[_A-Z]\w*|_*check")


@dataclass(frozen=True)
class Demand:
    assertion: Assertion
    source: Source
    obstacle: Obstacle | None
    #: The file of `obstacle`, which may be the test's while the assertion is a helper's.
    obstructed_in: Source
    #: For a helper's assertion: the test's call that leads to it.
    through: Node | None = None

    @property
    def place(self) -> Place:
        return Place(self.source.path, line_of(self.assertion.node))

    @property
    def is_void(self) -> bool:
        is_dead = self.obstacle is not None and self.obstacle.certain
        return is_dead or self.assertion.strength == Strength.NOTHING


def demands_of(test: TestDef, shared: Helpers) -> list[Demand]:
    return list(demands_in(test.function, test.source, shared)) if test.function else []


def demands_in(function: Node, source: Source, shared: Helpers, depth: int = 0) -> Iterator[Demand]:
    body = field(function, "body")
    own = {each.node.id: each for each in assertions_in(body, source.language)}
    replaced: set[int] = set()
    for call in find(body, CALLS) if body else ():
        helper = _helper_called(call, source, shared) if depth < _DEEPEST_HELPER else None
        inner = (
            list(demands_in(helper.function, helper.source, shared, depth + 1))
            if helper and helper.function
            else []
        )
        if helper:
            replaced.add(call.id)
        elif call.id not in own and _CHECKING_NAME.fullmatch(chain(call)[-1].name):
            inner = [Demand(Assertion(call, tokens(call), Strength.EXACT), source, None, source)]
        outer = obstacle_to(call, function) if inner else None
        for each in inner:
            obstacle, where = (outer, source) if outer else (each.obstacle, each.obstructed_in)
            yield Demand(each.assertion, each.source, obstacle, where, call)
    for assertion in assertions_in(body, source.language):
        if assertion.node.id not in replaced:
            yield Demand(assertion, source, obstacle_to(assertion.node, function), source)


def _helper_called(call: Node, source: Source, shared: Helpers) -> Part | None:
    """Of overloads, the one with the most code. One that only calls on is left as it is."""
    links = chain(call)
    name = links[-1].name
    is_own = len(links) == 1 or links[0].name in ("self", "this")
    candidates = (helpers_in(source).get(name) if is_own else None) or shared.get(name, ())
    return max(candidates, key=lambda part: len(part.node.text or b""), default=None)
