"""How JavaScript product code can be written for the tests. See docs/api/guard.md."""

from __future__ import annotations

from validate_core.api import ProductQueries, syntax


class JavaScriptProductQueries(ProductQueries):
    non_product_files = r"(^|/)(__mocks__|cypress)/|(^|/)setupTests\.\w+$|\.(stories|d)\.\w+$"
    bundled_files = r"\.min\.js$"

    process_inspection = r"process\.(argv|execArgv)|require\.(main|cache)|npm_lifecycle"
    stack_inspection = r"[sS]tackTrace\b|StackFrame|Error\([^()]*\)\.stack"
    framework_probe = r"typeof\s+(global(This)?\.)?(jest|vi|describe|it|expect)\b"

    equality_methods = (*ProductQueries.equality_methods, "asymmetricMatch")
    any_object_test = r"\w+ instanceof Object"
    allows_extra_arguments = True

    value_constructors = (*ProductQueries.value_constructors, "BigDecimal", "valueOf")
    equality_calls = (*ProductQueries.equality_calls, "isDeepStrictEqual", "equalsIgnoreCase")
    expects_true = ProductQueries.expects_true + "|toBeTruthy"
    expects_false = ProductQueries.expects_false + "|toBeFalsy"

    top_level_nodes = ("program", "export_statement")

    def catches_everything(self, handler: syntax.Node) -> bool:
        return True

    def error_callback(self, call: syntax.Node) -> syntax.Node | None:
        link = syntax.chain(call)[-1]
        return link.arguments[0] if link.name == "catch" and link.arguments else None

    def rethrowing(self, handler: syntax.Node) -> str:
        if handler.type in syntax.FUNCTIONS:
            return "(error) => { throw error; }"
        return "catch (error) { throw error; }"
