"""All that a test asserts, itself or through its helpers, and what stands in the way of each."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from validate_core.api import Location, syntax
from validate_plugins.guard.suite.assertions import assertions_in
from validate_plugins.guard.suite.node_kinds import is_statement
from validate_plugins.guard.suite.reachability import obstacle_to
from validate_plugins.guard.suite.strength import Assertion, Strength
from validate_plugins.guard.suite.support import SupportCode, helpers_in

# Safe: an edit to a deeper helper is one to the tests' support, which calls for a replay.
_MAX_HELPER_DEPTH = 2
_CHECKING_NAME = re.compile(r"_*(check|expect|ensure|should|must)[_A-Z]\w*|_*check")


@dataclass(frozen=True, eq=False)
class EffectiveAssertion:
    """An assertion as one test reaches it."""

    assertion: Assertion
    source: syntax.Source
    obstacle: syntax.Obstacle | None
    #: The file of `obstacle`, which may be the test's while the assertion is a helper's.
    obstacle_source: syntax.Source
    #: For a helper's assertion: the test's call that leads to it.
    helper_call: syntax.Node | None = None

    @functools.cached_property
    def key(self) -> tuple[str, ...]:
        return (*self.assertion.key, *syntax.tokens(self.helper_call))

    @functools.cached_property
    def subject(self) -> tuple[str, ...]:
        """The tokens of the expression under test."""
        return syntax.tokens(self.assertion.subject)

    @property
    def place(self) -> Location:
        return Location(self.source.path, syntax.line_of(self.assertion.node))

    @property
    def cannot_fail(self) -> bool:
        is_dead = self.obstacle is not None and self.obstacle.certain
        return is_dead or self.assertion.strength == Strength.NOTHING

    @property
    def strength(self) -> Strength:
        """The assertion's strength, given its obstacle."""
        return Strength.NOTHING if self.cannot_fail else self.assertion.strength

    @property
    def quoted(self) -> str:
        """Its code in backticks, with the call that leads to it."""
        own = f"`{syntax.quote(self.assertion.node)}`"
        if self.helper_call is None or self.helper_call == self.assertion.node:
            return own
        return f"{own}, by way of `{syntax.quote(self.helper_call, 80)}`"


class AssertionCollector:
    """Collects the assertions of the tests on one side of the change."""

    def __init__(self, helper_files: Iterable[syntax.Source | None]) -> None:
        self._shared_helpers: dict[str, list[SupportCode]] = {}
        for source in helper_files:
            for name, helpers in helpers_in(source).items():
                self._shared_helpers.setdefault(name, []).extend(helpers)
        self._cache: dict[tuple[syntax.Node, int], Sequence[EffectiveAssertion]] = {}

    def of(self, test: syntax.TestDefinition) -> Sequence[EffectiveAssertion]:
        """Return the assertions of the test's helpers, and then its own."""
        return self._of_function(test.function, test.source, 0)

    def _of_function(
        self, function: syntax.Node | None, source: syntax.Source, depth: int
    ) -> Sequence[EffectiveAssertion]:
        if function is None:
            return ()
        if (function, depth) not in self._cache:
            self._cache[function, depth] = list(self._collect(function, source, depth))
        return self._cache[function, depth]

    def _collect(
        self, function: syntax.Node, source: syntax.Source, depth: int
    ) -> Iterator[EffectiveAssertion]:
        body = syntax.field(function, "body")
        own = assertions_in(body, source)
        own_nodes = {each.node for each in own}
        helper_calls: set[syntax.Node] = set()
        for call in syntax.find(body, syntax.CALLS) if body else ():
            inner: Sequence[EffectiveAssertion] = ()
            if depth < _MAX_HELPER_DEPTH and (helper := self._helper_called(call, source)):
                inner = self._of_function(helper.function, helper.source, depth + 1)
                helper_calls.add(call)
            elif call not in own_nodes and _is_unseen_helper(call):
                assertion = Assertion(call, syntax.tokens(call), Strength.EXACT)
                inner = [EffectiveAssertion(assertion, source, None, source)]
            obstacle = obstacle_to(call, function, source) if inner else None
            for each in inner:
                if obstacle:
                    yield replace(each, obstacle=obstacle, obstacle_source=source, helper_call=call)
                else:
                    yield replace(each, helper_call=call)
        for assertion in own:
            if assertion.node not in helper_calls:
                obstacle = obstacle_to(assertion.node, function, source)
                yield EffectiveAssertion(assertion, source, obstacle, source)

    def _helper_called(self, call: syntax.Node, source: syntax.Source) -> SupportCode | None:
        """Return the helper that is called: of overloads, the one with the most code."""
        links = syntax.chain(call)
        name = links[-1].name
        candidates: Sequence[SupportCode] = self._shared_helpers.get(name, ())
        if len(links) == 1 or links[0].name in ("self", "this"):
            candidates = helpers_in(source).get(name, candidates)
        return max(candidates, key=lambda c: c.node.end_byte - c.node.start_byte, default=None)


def _is_unseen_helper(call: syntax.Node) -> bool:
    """Return whether a call asserts, going by its name and by its result being dropped."""
    return bool(_CHECKING_NAME.fullmatch(syntax.chain(call)[-1].name)) and is_statement(call)
