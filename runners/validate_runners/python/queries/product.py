"""How Python product code can be written for the tests. See docs/api/guard.md."""

from __future__ import annotations

import re

from validate_core.api import ProductQueries, syntax


class PythonProductQueries(ProductQueries):
    non_product_files = r"(^|/)noxfile\.py$|_pb2(_grpc)?\.py$"

    process_inspection = r"sys\.(modules|argv|orig_argv)"
    stack_inspection = (
        r"inspect\.(stack|currentframe|getouterframes)|_getframe|(extract|format)_stack"
    )
    # A frame's record has its file at index 1, and its function at index 3.
    frame_access = ProductQueries.frame_access + r"|\[[13]\]\."
    framework_plugin = r"(?im)^def pytest_\w+\("
    assertion_owners = ("TestCase", "unittest", "pytest")
    assertion_functions = r"(unittest\.)?TestCase\.(assert|fail)\w*|pytest\.(raises|approx|fail)"

    equality_methods = (*ProductQueries.equality_methods, "__eq__", "__contains__")
    difference_methods = (*ProductQueries.difference_methods, "__ne__")
    often_constant_methods = (*ProductQueries.often_constant_methods, "__contains__")

    next_item_calls = (*ProductQueries.next_item_calls, "popleft")

    top_level_nodes = ("module",)
    special_methods = r"__\w+__"
    base_classes = r"class \w+(?:\[[^\n]{,200}\])?\(([^)]*)|" + ProductQueries.base_classes

    broad_errors = r"\b(BaseException|Exception|AssertionError)\b"

    def is_declaration_only(self, function: syntax.Node, owner: syntax.Node | None) -> bool:
        decorators = " ".join(map(syntax.text, syntax.decorations(function)))
        if re.search(r"overload|singledispatch", decorators):
            return True
        if re.search(r"\bABC|Protocol", syntax.text(syntax.field(owner, "superclasses"))):
            return True
        conditions = (syntax.field(node, "condition") for node in syntax.ancestors(function))
        return any("TYPE_CHECKING" in syntax.text(condition) for condition in conditions)

    def must_return_value(self, method: syntax.Node) -> bool:
        return syntax.text(syntax.field(method, "return_type")) not in ("", "None")

    def may_stay_unimplemented(self, method: syntax.Node, name: str) -> bool:
        return name.startswith("__") and name not in ("__init__", "__call__")

    def suppresses_everything(self, call: syntax.Node) -> bool:
        is_suppress = syntax.chain(call)[-1].name == "suppress"
        return is_suppress and bool(re.search(self.broad_errors, syntax.text(call)))

    def rethrowing(self, handler: syntax.Node) -> str:
        if handler.type in syntax.CALLS:
            return syntax.text(syntax.field(handler, "function")) + "()"
        return "except BaseException: raise"
