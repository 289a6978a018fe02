"""All that a test asserts, itself or through its helpers, and what stands in the way of each."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from validate_core.api import Location, syntax
from validate_plugins.guard.suite.assertions import assertions_in
from validate_plugins.guard.suite.definitions import TestDefinition
from validate_plugins.guard.suite.reachability import Obstacle, obstacle_to
from validate_plugins.guard.suite.strength import Assertion, Strength
from validate_plugins.guard.suite.support import SupportCode, helpers_in

#: The functions of the changed helper files, by name, on one side of the change.
Helpers = Mapping[str, Sequence[SupportCode]]

# Safe: an edit to a deeper helper is one to the tests' support, which calls for a replay.
_DEEPEST_HELPER = 2
_CHECKING_NAME = re.compile(r"_*(check|expect|ensure|should|must)[_A-Z]\w*|_*check")


@dataclass(frozen=True, eq=False)
class EffectiveAssertion:
    assertion: Assertion
    source: syntax.Source
    obstacle: Obstacle | None
    #: The file of `obstacle`, which may be the test's while the assertion is a helper's.
    obstructed_in: syntax.Source
    #: For a helper's assertion: the test's call that leads to it.
    through: syntax.Node | None = None

    @functools.cached_property
    def key(self) -> tuple[str, ...]:
        return (*self.assertion.key, *syntax.tokens(self.through))

    @functools.cached_property
    def subject(self) -> tuple[str, ...]:
        return syntax.tokens(self.assertion.subject)

    @property
    def place(self) -> Location:
        return Location(self.source.path, syntax.line_of(self.assertion.node))

    @property
    def is_void(self) -> bool:
        is_dead = self.obstacle is not None and self.obstacle.certain
        return is_dead or self.assertion.strength == Strength.NOTHING

    @property
    def rank(self) -> int:
        return 0 if self.is_void else self.assertion.strength


class AssertionCollector:
    """Those of one side of the change. `shared` are the functions of its changed helper files."""

    def __init__(self, shared: Helpers) -> None:
        self._shared = shared
        self._known: dict[tuple[syntax.Node, int], Sequence[EffectiveAssertion]] = {}

    def of(self, test: TestDefinition) -> Sequence[EffectiveAssertion]:
        return self._of_function(test.function, test.source, 0)

    def _of_function(
        self, function: syntax.Node | None, source: syntax.Source, depth: int
    ) -> Sequence[EffectiveAssertion]:
        if function is None:
            return ()
        if (function, depth) not in self._known:
            self._known[function, depth] = list(self._find(function, source, depth))
        return self._known[function, depth]

    def _find(
        self, function: syntax.Node, source: syntax.Source, depth: int
    ) -> Iterator[EffectiveAssertion]:
        body = syntax.field(function, "body")
        own = assertions_in(body, source.language.name)
        asserting, replaced = {each.node for each in own}, set[syntax.Node]()
        for call in syntax.find(body, syntax.CALLS) if body else ():
            inner: Sequence[EffectiveAssertion] = ()
            if depth < _DEEPEST_HELPER and (helper := _helper_called(call, source, self._shared)):
                inner = self._of_function(helper.function, helper.source, depth + 1)
                replaced.add(call)
            elif call not in asserting and _is_checking(call):
                assertion = Assertion(call, syntax.tokens(call), Strength.EXACT)
                inner = [EffectiveAssertion(assertion, source, None, source)]
            outer = obstacle_to(call, function) if inner else None
            for each in inner:
                obstacle, where = (outer, source) if outer else (each.obstacle, each.obstructed_in)
                yield EffectiveAssertion(each.assertion, each.source, obstacle, where, call)
        for assertion in (each for each in own if each.node not in replaced):
            yield EffectiveAssertion(
                assertion, source, obstacle_to(assertion.node, function), source
            )


def _is_checking(call: syntax.Node) -> bool:
    """A helper from elsewhere, going by its name and by its result being dropped."""
    holder = call.parent if _CHECKING_NAME.fullmatch(syntax.chain(call)[-1].name) else None
    return holder is not None and holder.type == "expression_statement"


def _helper_called(call: syntax.Node, source: syntax.Source, shared: Helpers) -> SupportCode | None:
    """Of overloads, the one with the most code. One that only calls on is left as it is."""
    links = syntax.chain(call)
    name = links[-1].name
    is_own = len(links) == 1 or links[0].name in ("self", "this")
    candidates = (helpers_in(source).get(name) if is_own else None) or shared.get(name, ())
    return max(candidates, key=lambda part: part.node.end_byte - part.node.start_byte, default=None)
