"""The assertions of pytest and unittest."""

from __future__ import annotations

from validate_core.api import syntax

_COMMON = syntax.AssertionQueries
_FAILURE_TYPES = frozenset({"AssertionError", "Exception", "BaseException"})


class PythonAssertions(syntax.AssertionQueries):
    calls = rf"{_COMMON.calls}|pytest\.warns"
    broad_errors = (*_COMMON.broad_errors, "BaseException")
    tolerance_keywords = ("abs", "rel", "delta", "abs_tol", "rel_tol", "atol", "rtol", "tolerance")
    relative_tolerances = ("rel", "rel_tol", "rtol")
    decimal_places_calls = ("assertAlmostEqual",)
    type_check_calls = ("isinstance", "callable", "hasattr")
    lossy_names = (*_COMMON.lossy_names, "bool", "int", "isinstance", "trunc")
    catches_failures = rf"{_COMMON.catches_failures}|\bBaseException\b"

    def obstacle(
        self, parent: syntax.Node, child: syntax.Node, function: syntax.Node
    ) -> syntax.Obstacle | None:
        """Return the context manager that takes a failure in the body of a `with`."""
        if parent.type != "with_statement" or child != syntax.field(parent, "body"):
            return None
        for call in syntax.find(syntax.parts(parent)[0], syntax.CALLS):
            name = syntax.chain(call)[-1].name
            takes_failures = not _FAILURE_TYPES.isdisjoint(syntax.names_in(call))
            if name == "suppress" or (name in ("raises", "assertRaises") and takes_failures):
                effect = f"can't fail inside `{syntax.quote(call, 60)}`"
                return syntax.Obstacle(parent, effect, name == "suppress" and takes_failures)
        return None
