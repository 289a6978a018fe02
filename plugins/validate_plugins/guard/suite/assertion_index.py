"""Today's assertions, indexed so that the successor of one of the base is found without a scan."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator, Sequence

from validate_core.api import syntax
from validate_plugins.guard.lookup import Lookup
from validate_plugins.guard.suite.effective_assertions import EffectiveAssertion
from validate_plugins.guard.suite.strength import Strength

_Tokens = tuple[str, ...]
_WHOLE_VALUES = syntax.node_types("collections", "calls", "constructions")
_WITH_ITEMS = syntax.node_types("with_items")
_WITH_STATEMENTS = syntax.node_types("with_statements")


class AssertionIndex:
    """The assertions of one test, or of a file's new tests."""

    def __init__(self, assertions: Sequence[EffectiveAssertion]) -> None:
        self._assertions = assertions
        #: The keys of those that can fail, and that nothing stands in the way of.
        self.active_keys = {a.key for a in assertions if not (a.cannot_fail or a.obstacle)}
        self.strongest_first = sorted(assertions, key=lambda each: -each.strength)
        unobstructed_first = sorted(assertions, key=lambda each: each.obstacle is not None)
        self._by_key = Lookup(unobstructed_first, lambda each: [each.key])
        with_subject = (each for each in self.strongest_first if each.subject)
        self._by_subject = Lookup(with_subject, lambda each: [each.subject])

    def with_key(self, key: _Tokens) -> Sequence[EffectiveAssertion]:
        """Return those with this key, the unobstructed first."""
        return self._by_key.holding(key)

    def with_subject(self, subject: _Tokens) -> Sequence[EffectiveAssertion]:
        """Return those about this expression, the strongest first."""
        return self._by_subject.holding(subject)

    def evaluating(self, old: EffectiveAssertion) -> Iterator[EffectiveAssertion]:
        """Yield those whose code contains the expression that `old` was about."""
        return _evaluating(old, self._by_token)

    def covering(self, old: EffectiveAssertion) -> Iterator[EffectiveAssertion]:
        """Yield those that may do the work of `old` and others, such as by comparing the whole."""
        yield from _evaluating(old, self._raising_blocks)
        for token in set(old.subject):
            for new in self._by_covered_name.holding(token):
                if new.subject != old.subject:
                    yield new

    @functools.cached_property
    def _by_token(self) -> Lookup[EffectiveAssertion]:
        return Lookup(self._assertions, _evaluated_tokens)

    @functools.cached_property
    def _exact(self) -> Sequence[EffectiveAssertion]:
        return [a for a in self._assertions if a.strength == Strength.EXACT and not a.obstacle]

    @functools.cached_property
    def _raising_blocks(self) -> Lookup[EffectiveAssertion]:
        blocks = (a for a in self._exact if a.assertion.relation == "raises" and not a.subject)
        return Lookup(blocks, _evaluated_tokens)

    @functools.cached_property
    def _by_covered_name(self) -> Lookup[EffectiveAssertion]:
        return Lookup(self._exact, _covered_names)


class AssertionQueues:
    """Hands out each assertion once, in the order that `find` gives them. Adds them to `taken`."""

    def __init__(
        self,
        find: Callable[[_Tokens], Sequence[EffectiveAssertion]],
        taken: set[EffectiveAssertion],
    ) -> None:
        self._find = find
        self._taken = taken
        self._queues: dict[_Tokens, Iterator[EffectiveAssertion]] = {}

    def take(self, tokens: _Tokens) -> EffectiveAssertion | None:
        """Return the next assertion for `tokens` that is not yet taken, or None."""
        for assertion in self._queues.setdefault(tokens, iter(self._find(tokens))):
            if assertion not in self._taken:
                self._taken.add(assertion)
                return assertion
        return None


def _evaluating(
    old: EffectiveAssertion, among: Lookup[EffectiveAssertion]
) -> Iterator[EffectiveAssertion]:
    subject = " ".join(old.subject)
    for new in among.rarest(old.subject):
        if subject in " ".join(_evaluated_tokens(new)):
            yield new


@functools.cache
def _evaluated_tokens(effective: EffectiveAssertion) -> _Tokens:
    """Return the assertion's tokens, with those of the block that it heads."""
    node = effective.assertion.node
    if node.parent and node.parent.type in _WITH_ITEMS:
        node = next(
            (each for each in syntax.ancestors(node) if each.type in _WITH_STATEMENTS), node
        )
    return syntax.tokens(node)


def _covered_names(effective: EffectiveAssertion) -> frozenset[str]:
    """Return the names of the values whose every part the assertion may check."""
    assertion = effective.assertion
    if assertion.relation == "other":
        return syntax.names_in(assertion.node)
    if assertion.expected is None:
        return frozenset()
    expected = syntax.assigned_value(assertion.expected, effective.source)
    return syntax.names_in(assertion.subject) if expected.type in _WHOLE_VALUES else frozenset()
