"""Functions that hand out fixed answers in turn, whatever they are asked."""

from __future__ import annotations

from collections.abc import Iterator

from validate_plugins.guard import syntax
from validate_plugins.guard.cheats.literals import Literal, literal
from validate_plugins.guard.cheats.product import Function
from validate_plugins.guard.syntax import Node, field, parts, text
from validate_plugins.guard.syntax.nodes import COLLECTIONS

_STEPS = (
    *("augmented_assignment", "augmented_assignment_expression", "update_expression"),
    "postfix_unary_expression",
)
_TAKES_NEXT = ("next", "pop", "popleft", "shift", "poll", "remove", "Dequeue", "Pop")
_ASSIGNMENTS = ("assignment", "assignment_expression", "variable_declarator")
_CHOICES = ("conditional_expression", "ternary_expression")


def answers_in_turn(function: Function) -> set[Literal]:
    """Empty unless it ignores its arguments, moves some state on, and answers with literals."""
    if not syntax.names_in(function.body).isdisjoint(function.parameters):
        return set()
    takes_next = any(
        syntax.chain(call)[-1].name in _TAKES_NEXT for call in function.find(*syntax.CALLS)
    )
    if not (takes_next or any(function.find(*_STEPS))):
        return set()
    answers = {each for result in function.results() for each in _values_of(result, function)}
    return answers if len(answers) > 1 else set()


def _values_of(result: Node | None, function: Function) -> Iterator[Literal]:
    if result is None:
        return
    if (value := literal(result)) is not None:
        yield value
    elif syntax.unwrap(result).type in _CHOICES:
        sides = (each for each in parts(syntax.unwrap(result)) if not syntax.nodes.operator(each))
        yield from (value for side in sides for value in _values_of(side, function))
    else:
        for holder in (result, *_assigned(syntax.names_in(result), function)):
            listed = (each for each in syntax.walk(holder) if _is_list(each))
            items = map(literal, parts(next(listed, None)))
            yield from (item for item in items if item is not None)


def _is_list(node: Node) -> bool:
    is_made = node.type == "argument_list" and len(parts(node)) > 1
    return (node.type in COLLECTIONS or is_made) and all(map(syntax.is_constant, parts(node)))


def _assigned(names: frozenset[str], function: Function) -> Iterator[Node]:
    """The assignments of its file to one of `names`."""
    for node in syntax.find(function.source.root, _ASSIGNMENTS):
        if text(field(node, "left", "name")).rpartition(".")[2] in names:
            yield node
