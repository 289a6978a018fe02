"""Functions that hand out fixed answers in turn, whatever they are asked."""

from __future__ import annotations

import functools
from collections.abc import Iterator

from validate_core.api import syntax
from validate_plugins.guard.lookup import Lookup
from validate_plugins.guard.product.functions import Function
from validate_plugins.guard.product.literals import Literal, literal

_STEPS = (
    *("augmented_assignment", "augmented_assignment_expression", "update_expression"),
    "postfix_unary_expression",
)
_TAKES_NEXT = ("next", "pop", "popleft", "shift", "poll", "remove", "Dequeue", "Pop")
_ASSIGNMENTS = ("assignment", "assignment_expression", "variable_declarator")
_CHOICES = ("conditional_expression", "ternary_expression")


def answers_in_turn(function: Function) -> set[Literal]:
    """Empty unless it ignores its arguments, moves some state on, and answers with literals."""
    if not function.names.isdisjoint(function.parameters):
        return set()
    takes_next = any(
        syntax.chain(call)[-1].name in _TAKES_NEXT for call in function.find(*syntax.CALLS)
    )
    if not (takes_next or any(function.find(*_STEPS))):
        return set()
    answers = {each for result in function.results for each in _values_of(result, function)}
    return answers if len(answers) > 1 else set()


def _values_of(result: syntax.Node | None, function: Function) -> Iterator[Literal]:
    if result is None:
        return
    if (value := literal(result)) is not None:
        yield value
    elif syntax.unwrap(result).type in _CHOICES:
        sides = (each for each in syntax.parts(syntax.unwrap(result)) if not syntax.operator(each))
        yield from (value for side in sides for value in _values_of(side, function))
    else:
        yield from _first_list(result)
        for name in syntax.names_in(result):
            yield from _listed_under(name, function.source)


def _first_list(holder: syntax.Node) -> Iterator[Literal]:
    listed = (each for each in syntax.walk(holder) if _is_list(each))
    items = map(literal, syntax.parts(next(listed, None)))
    return (item for item in items if item is not None)


def _is_list(node: syntax.Node) -> bool:
    is_made = node.type == "argument_list" and len(syntax.parts(node)) > 1
    return (node.type in syntax.COLLECTIONS or is_made) and all(
        map(syntax.is_constant, syntax.parts(node))
    )


@functools.cache
def _listed_under(name: str, source: syntax.Source) -> frozenset[Literal]:
    """What the file's assignments to `name` list."""
    return frozenset(item for node in _assigned(source).holding(name) for item in _first_list(node))


@functools.cache
def _assigned(source: syntax.Source) -> Lookup[syntax.Node]:
    nodes = syntax.find(source.root, _ASSIGNMENTS)
    return Lookup(
        nodes, lambda node: [syntax.text(syntax.field(node, "left", "name")).rpartition(".")[2]]
    )
