"""Functions that return a fixed sequence of results, one for each call."""

from __future__ import annotations

import functools
from collections.abc import Iterator

from validate_core.api import ProductQueries, syntax
from validate_plugins.guard.language_queries import product_queries
from validate_plugins.guard.lookup import Lookup
from validate_plugins.guard.product.functions import Function
from validate_plugins.guard.product.literals import Value, value_of

_CONDITIONAL_EXPRESSIONS = syntax.node_types("conditional_expressions")
_INCREMENTS = syntax.node_types("increments")


def results_by_call(function: Function) -> set[Value]:
    """Return the literals that a function returns, if it ignores its arguments and counts calls."""
    if function.uses_parameters or not _advances_state(function):
        return set()
    values: set[Value] = set()
    for result in filter(None, function.results):
        values.update(_possible_values(result, function))
    return values if len(values) > 1 else set()


def _advances_state(function: Function) -> bool:
    called = (syntax.chain(call)[-1].name for call in function.find(syntax.CALLS))
    takes_next = any(name in function.queries.next_item_calls for name in called)
    return takes_next or any(function.find(_INCREMENTS))


def _possible_values(result: syntax.Node, function: Function) -> Iterator[Value]:
    if (value := value_of(result, function.queries)) is not None:
        yield value
    elif syntax.unwrap(result).type in _CONDITIONAL_EXPRESSIONS:
        for part in syntax.parts(syntax.unwrap(result)):
            if not syntax.operator(part):
                yield from _possible_values(part, function)
    else:
        yield from _items_of_first_list(result, function.queries)
        for name in syntax.names_in(result):
            yield from _items_assigned_to(name, function.source)


def _items_of_first_list(node: syntax.Node, queries: ProductQueries) -> list[Value]:
    first = next(filter(_is_constant_list, syntax.walk(node)), None)
    items = (value_of(item, queries) for item in syntax.parts(first))
    return [item for item in items if item is not None]


def _is_constant_list(node: syntax.Node) -> bool:
    """Return whether a node is a collection of constants, or several as a call's arguments."""
    has_several_arguments = node.type == "argument_list" and len(syntax.parts(node)) > 1
    is_list = node.type in syntax.COLLECTIONS or has_several_arguments
    return is_list and all(map(syntax.is_constant, syntax.parts(node)))


@functools.cache
def _items_assigned_to(name: str, source: syntax.Source) -> frozenset[Value]:
    items = []
    for assignment in _assignments_by_name(source).holding(name):
        items += _items_of_first_list(assignment, product_queries(source.language))
    return frozenset(items)


@functools.cache
def _assignments_by_name(source: syntax.Source) -> Lookup[syntax.Node]:
    def target_name(assignment: syntax.Node) -> list[str]:
        return [syntax.text(syntax.field(assignment, "left", "name")).rpartition(".")[2]]

    return Lookup(syntax.find(source.root, syntax.ASSIGNMENTS), target_name)
