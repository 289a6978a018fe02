"""How Go's syntax trees divide into statements."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from validate_core.api import StatementRules

if TYPE_CHECKING:
    from validate_core.api import syntax


class GoStatements(StatementRules):
    """Go measures only the bodies of functions."""

    blocks = ("statement_list",)
    member_lists = ("block",)
    clauses = ("expression_case", "type_case", "communication_case", "default_case")
    fragments = (
        *("parameter_declaration", "variadic_parameter_declaration"),
        *("type_parameter_declaration", "field_declaration"),
    )
    inert = (
        *("comment", "package_clause", "import_declaration"),
        *("type_declaration", "const_declaration"),
    )
    bodies = ("func_literal",)
    functions = ("function_declaration", "method_declaration")
    decisions = ("if_statement", "expression_case", "type_case", "communication_case")

    def is_inert(self, node: syntax.Node, parent: syntax.Node) -> bool:
        if node.type == "var_declaration" and parent.type == "source_file":
            return not self.has_body(node)
        return super().is_inert(node, parent)

    def runs_at_top_level(self, tokens: Sequence[bytes]) -> bool:
        is_data = tokens[0] == b"var" and b"func" not in tokens
        return not is_data and tokens[0] not in (b"package", b"import", b"type", b"const")
