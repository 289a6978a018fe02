"""Questions about the shape of a node that several of the rules ask."""

from __future__ import annotations

from validate_core.api import syntax

HANDLERS = syntax.node_types("handlers")
LOOPS = syntax.node_types("loops")
PAIRS = syntax.node_types("pairs")
THROWS = syntax.node_types("throws")
CONDITIONALS = syntax.node_types("conditionals")
_ELSE_IFS = syntax.node_types("else_ifs")


def is_if_statement(node: syntax.Node) -> bool:
    """Return whether the node is an `if`, and not a further branch of one."""
    return node.type in CONDITIONALS and node.type not in _ELSE_IFS


def is_statement(expression: syntax.Node) -> bool:
    """Return whether the expression stands alone, so that its value is dropped."""
    return expression.parent is not None and expression.parent.type == "expression_statement"


def enclosing_function(node: syntax.Node, until: syntax.Node | None = None) -> syntax.Node | None:
    """Return the nearest function around the node and inside `until`, or None."""
    around = syntax.ancestors(node, until=until)
    return next((each for each in around if each.type in syntax.FUNCTIONS), None)
