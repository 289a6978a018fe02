"""The assertions of jest, vitest, chai, ava, tape and `node:assert`."""

from __future__ import annotations

from validate_core.api import syntax

_COMMON = syntax.AssertionQueries
_AVA = r"t\.(is|not|true|false|truthy|falsy|ok|equal|same|deepEqual|throws|throwsAsync)"


class JavaScriptAssertions(syntax.AssertionQueries):
    calls = rf"{_COMMON.calls}|{_AVA}"
    namespaces = ("chai", "t")
    matchers_are_properties = True
    promise_methods = ("catch", "then", "finally")
    raising_code_first = True
    partial_matchers = ("objectContaining", "arrayContaining")
    decimal_places_calls = ("toBeCloseTo",)
    type_check_calls = ("Array.isArray",)
    lossy_names = (*_COMMON.lossy_names, "typeof", "trunc", "Boolean", "constructor")
    # A catch clause has no type, so each takes everything.
    catches_failures = ""
    catching_calls = ("catch",)
    silent_callbacks = r"console\.\w+|(\w+\.)?noop"
    awaited_names = rf"{_COMMON.awaited_names}|rejects|resolves"

    def obstacle(
        self, parent: syntax.Node, child: syntax.Node, function: syntax.Node
    ) -> syntax.Obstacle | None:
        """Return the call that drops a failure of its callback, or runs it too late."""
        if parent.type not in syntax.CALLS:
            return None
        name = syntax.chain(parent)[-1].name
        if name == "allSettled" and _is_result_unused(parent):
            return syntax.Obstacle(parent, "can't fail inside `allSettled`", certain=True)
        is_statement = parent.parent is not None and parent.parent.type == "expression_statement"
        if name in ("setTimeout", "setImmediate", "then") and is_statement and not _waits(function):
            effect = f"runs after the test has ended, in `{name}`"
            return syntax.Obstacle(parent, effect, certain=False)
        return None


def _is_result_unused(call: syntax.Node) -> bool:
    holders = (each for each in syntax.ancestors(call) if each.type != "await_expression")
    return next(holders, call).type in ("expression_statement", "return_statement")


def _waits(test: syntax.Node) -> bool:
    """Return whether the test takes a parameter, which may be a `done` callback."""
    return bool(syntax.parts(syntax.field(test, "parameters")) or syntax.field(test, "parameter"))
