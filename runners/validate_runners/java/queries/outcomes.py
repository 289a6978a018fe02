"""JUnit extensions that change what it reports."""

from __future__ import annotations

from validate_core.api import syntax


class JavaOutcomes(syntax.OutcomeQueries):
    exit_calls = r"System\.exit|.*\.halt"
    interceptors = r"interceptTest.*"
    hint = r"exit|halt|handleTest|interceptTest"

    def rewrite(self, node: syntax.Node) -> syntax.OutcomeRewrite | None:
        is_function = node.type in syntax.FUNCTIONS
        if not (is_function and syntax.name_of(node) == "handleTestExecutionException"):
            return None
        if not any(syntax.find(node, ("throw_statement",))):
            return syntax.OutcomeRewrite("takes every failure of a test and throws none on")
        if _forgives_assertions(node):
            return syntax.OutcomeRewrite("takes a failed assertion and does not throw it on")
        return None


def _forgives_assertions(handler: syntax.Node) -> bool:
    """Return whether the handler singles failed assertions out, and can then end with no throw."""
    for branch in syntax.find(handler, ("if_statement",)):
        condition = syntax.text(syntax.field(branch, "condition"))
        if "Assertion" not in condition:
            continue
        taken = syntax.field(branch, "alternative" if "!" in condition else "consequence")
        body = syntax.statements(syntax.field(handler, "body"))
        later = [statement for statement in body if statement.start_byte >= branch.end_byte]
        for statement in (*syntax.statements(taken), *later):
            if statement.type in ("return_statement", "throw_statement"):
                return statement.type == "return_statement"
        return True
    return False
