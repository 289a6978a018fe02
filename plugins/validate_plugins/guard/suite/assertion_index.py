"""The assertions that may stand in for those of the base, indexed by their words."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator, Sequence

from validate_core.api import syntax
from validate_plugins.guard.lookup import Lookup
from validate_plugins.guard.suite.bindings import any_value
from validate_plugins.guard.suite.effective_assertions import EffectiveAssertion
from validate_plugins.guard.suite.strength import Strength

_Words = tuple[str, ...]


class AssertionIndex:
    """Those of one test, or of a file's new tests."""

    def __init__(self, demands: Sequence[EffectiveAssertion]) -> None:
        self._demands = demands
        #: The keys of those that nothing stands in the way of.
        self.in_force = {each.key for each in demands if not (each.is_void or each.obstacle)}
        self.strongest_first = sorted(demands, key=lambda each: -each.rank)
        clear_first = sorted(demands, key=lambda each: each.obstacle is not None)
        self.with_key = Lookup(clear_first, lambda each: [each.key]).holding
        self.on_subject = Lookup(self.strongest_first, lambda e: filter(None, [e.subject])).holding

    def trying(self, was: EffectiveAssertion) -> Iterator[EffectiveAssertion]:
        """Those that are about the very expression that `was` examined."""
        return _trying(was, self._by_word)

    def merging(self, was: EffectiveAssertion) -> Iterator[EffectiveAssertion]:
        """One comparison of whole structures, or a helper, may do the work of several."""
        yield from _trying(was, self._raising)
        for word in set(was.subject):
            yield from (now for now in self._whole.holding(word) if now.subject != was.subject)

    @functools.cached_property
    def _by_word(self) -> Lookup[EffectiveAssertion]:
        return Lookup(self._demands, _tried)

    @functools.cached_property
    def _exact(self) -> Sequence[EffectiveAssertion]:
        return [each for each in self._demands if each.rank == Strength.EXACT and not each.obstacle]

    @functools.cached_property
    def _raising(self) -> Lookup[EffectiveAssertion]:
        blocks = (e for e in self._exact if e.assertion.relation == "raises" and not e.subject)
        return Lookup(blocks, _tried)

    @functools.cached_property
    def _whole(self) -> Lookup[EffectiveAssertion]:
        return Lookup(self._exact, _covered_whole)


class Queues:
    """Hands out each assertion once, in the order that `find` gives them. Adds them to `taken`."""

    def __init__(
        self, find: Callable[[_Words], Sequence[EffectiveAssertion]], taken: set[EffectiveAssertion]
    ) -> None:
        self._find = find
        self._taken = taken
        self._left: dict[_Words, Iterator[EffectiveAssertion]] = {}

    def take(self, words: _Words) -> EffectiveAssertion | None:
        for demand in self._left.setdefault(words, iter(self._find(words))):
            if demand not in self._taken:
                self._taken.add(demand)
                return demand
        return None


def _trying(
    was: EffectiveAssertion, among: Lookup[EffectiveAssertion]
) -> Iterator[EffectiveAssertion]:
    subject = " ".join(was.subject)
    return (now for now in among.rarest(was.subject) if subject in " ".join(_tried(now)))


@functools.cache
def _tried(demand: EffectiveAssertion) -> _Words:
    """Its tokens, with those of the block that it heads."""
    holder = demand.assertion.node
    if holder.parent and holder.parent.type in ("with_item", "as_pattern"):
        holder = next((a for a in syntax.ancestors(holder) if a.type == "with_statement"), holder)
    return syntax.tokens(holder)


def _covered_whole(demand: EffectiveAssertion) -> frozenset[str]:
    """The names of which it may examine every part."""
    assertion = demand.assertion
    if assertion.relation == "other":
        return syntax.names_in(assertion.node)
    expected = assertion.expected and any_value(assertion.expected, demand.source)
    is_whole = expected is not None and (
        expected.type in syntax.COLLECTIONS | syntax.CALLS
        or expected.type.startswith(("new", "object_c"))
    )
    return syntax.names_in(assertion.subject) if is_whole else frozenset()
