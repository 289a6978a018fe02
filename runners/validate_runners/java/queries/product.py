"""How Java product code can be written for the tests. See docs/api/guard.md."""

from __future__ import annotations

from validate_core.api import ProductQueries, syntax


class JavaProductQueries(ProductQueries):
    process_inspection = r"forName|java\.class\.path|sun\.java\.command"
    stack_inspection = r"[sS]tackTrace\b|StackWalker|StackFrame"

    any_object_test = r"\w+ instanceof Object"
    state_members = ("field_declaration",)
    # A base class, or a record's components.
    state_in_heading = r"\bextends\b|\w\([^)]"

    value_constructors = (*ProductQueries.value_constructors, "BigDecimal", "asList", "valueOf")
    equality_calls = (*ProductQueries.equality_calls, "equalsIgnoreCase")

    top_level_nodes = ("program",)

    broad_errors = r"\b(Exception|Throwable|RuntimeException|AssertionError)\b"

    def rethrowing(self, handler: syntax.Node) -> str:
        # A checked exception may not get out as it is.
        caught = syntax.parts(handler)[0]
        return f"catch ({syntax.text(caught)}) {{ throw new Error({syntax.name_of(caught)}); }}"
