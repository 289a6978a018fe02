"""Which tests are affected by what a file's fixtures, hooks and helpers do."""

from __future__ import annotations

import functools
from collections.abc import Iterable
from typing import Generic, TypeVar

from validate_core.api import syntax
from validate_plugins.guard.lookup import Lookup
from validate_plugins.guard.suite.support import SupportCode

_Effect = TypeVar("_Effect")


class SupportEffects(Generic[_Effect]):
    """Effects of one file's support code, such as patches, indexed by the tests that they reach."""

    def __init__(self, effects: Iterable[tuple[SupportCode, _Effect]]) -> None:
        self._effects = list(effects)
        self._by_trigger = Lookup(range(len(self._effects)), self._triggers)

    def on(self, test: syntax.TestDefinition) -> list[tuple[SupportCode, _Effect]]:
        """Return, in order, the effects of the code that the test names or runs after."""
        if not self._effects:
            return []
        is_same_file = self._effects[0][0].source is test.source
        scopes = [*syntax.ancestors(test.node)] if is_same_file else [None]
        found: set[int] = set()
        for scope in scopes:
            for name in (None, *test.names):
                found.update(self._by_trigger.holding((scope, name)))
        return [self._effects[index] for index in sorted(found)]

    def _triggers(self, index: int) -> list[object]:
        """Return pairs of the scope that a test must be in and the name that it must use.

        The scope is None for a test in another file. The name is None if the code runs anyway.
        """
        code = self._effects[index][0]
        name = None if _runs_unasked(code) else code.name
        return [(code.node.parent, name), (None, name)]


@functools.cache
def _runs_unasked(code: SupportCode) -> bool:
    return code.function is None or code.source.queries.runs_before_tests(code.node)
