"""What can keep an assertion from running, or its failure from counting."""

from __future__ import annotations

import functools
import re
from collections.abc import Set

from validate_core.api import syntax
from validate_plugins.guard.suite.bindings import local_value, uses_by_name
from validate_plugins.guard.suite.node_kinds import (
    CONDITIONALS,
    HANDLERS,
    LOOPS,
    is_if_statement,
    is_statement,
)

_DO_LOOPS = syntax.node_types("do_loops")
_EXITS = syntax.node_types("returns", "jumps")
_FAILING_STATEMENTS = syntax.node_types("throws", "assertions")
_RETURNS = syntax.node_types("returns")
_TRIES = syntax.node_types("tries")
_VARIABLE_DEFINITIONS = syntax.node_types("variable_definitions")

_REPORTS = re.compile(r"assert|expect|fail|should|reject|verify|^done$|^c(all)?b(ack)?$", re.I)
_LOGS = re.compile(r"print|log|console|warn|debug|write|^str$|^repr$", re.I)
_ITERATING_CALLS = ("forEach", "ForEach", "map")


def obstacle_to(
    assertion: syntax.Node, function: syntax.Node, source: syntax.Source
) -> syntax.Obstacle | None:
    """Return the surest thing in `function` that stands in the way of `assertion`, or None."""
    queries = source.queries.assertions
    found = [_not_awaited(assertion, queries), _silent_callback(assertion, queries)]
    child = assertion
    for parent in syntax.ancestors(assertion, until=function):
        found.append(_obstacle_in(parent, child, function, queries))
        child = parent
    return max(filter(None, found), key=lambda obstacle: obstacle.certain, default=None)


def swallows_failures(handler: syntax.Node, queries: syntax.AssertionQueries) -> bool:
    """Return whether a catch clause takes a failed assertion and does nothing about it."""
    body = _body_of(handler)
    head = syntax.text(handler)[: body.start_byte - handler.start_byte]
    names_no_type = not re.search(r"\w\W+\w", head)
    if not (names_no_type or re.search(queries.catches_failures, head)):
        return False
    return _is_silent(body, set(re.findall(r"\w+", head)))


@functools.cache
def _obstacle_in(
    parent: syntax.Node, child: syntax.Node, function: syntax.Node, queries: syntax.AssertionQueries
) -> syntax.Obstacle | None:
    """Return what `parent` does to the assertions in `child`. Cached, since there may be many."""
    kind, is_body = parent.type, child == syntax.field(parent, "body")
    found = None
    if kind in syntax.BLOCKS:
        found = _earlier_exit(parent, child, queries)
    elif kind in CONDITIONALS:
        found = _branch(parent, child)
    elif kind in LOOPS and is_body:
        found = _loop(parent)
    elif kind in _TRIES and is_body:
        found = _catch_clause(parent, function, queries)
    elif kind in syntax.FUNCTIONS:
        found = _never_called(parent, function)
    elif kind in syntax.CALLS:
        found = _silent_callback(parent, queries) or _iterating_call(parent)
    return found or queries.obstacle(parent, child, function)


def _body_of(handler: syntax.Node) -> syntax.Node:
    return syntax.field(handler, "body") or next(reversed(syntax.parts(handler)), handler)


def _is_silent(body: syntax.Node, caught: Set[str] = frozenset()) -> bool:
    """Return whether the code neither fails nor keeps one of the names `caught` for later."""
    if any(syntax.find(body, _FAILING_STATEMENTS)):
        return False
    for call in syntax.find(body, syntax.CALLS):
        if any(_REPORTS.search(link.name) for link in syntax.chain(call)):
            return False
    unlogged = (each for each in syntax.statements(body) if not _LOGS.search(syntax.dotted(each)))
    return all(caught.isdisjoint(syntax.names_in(statement)) for statement in unlogged)


def _earlier_exit(
    block: syntax.Node, statement: syntax.Node, queries: syntax.AssertionQueries
) -> syntax.Obstacle | None:
    # A function can be called from above the place where it is declared.
    if statement.type in syntax.FUNCTIONS:
        return None
    first = _first_exit(block, queries)
    return first if first and first.node.start_byte < statement.start_byte else None


@functools.cache
def _first_exit(block: syntax.Node, queries: syntax.AssertionQueries) -> syntax.Obstacle | None:
    for statement in syntax.parts(block):
        if _always_exits(statement, queries):
            effect = f"never runs, after `{syntax.quote(statement, 60)}`"
            return syntax.Obstacle(statement, effect, certain=True)
        if _may_return(statement):
            effect = f"may not run, after `{syntax.quote(statement, 60)}`"
            return syntax.Obstacle(statement, effect, certain=False)
    return None


def _always_exits(statement: syntax.Node, queries: syntax.AssertionQueries) -> bool:
    statement = syntax.unwrap(statement)
    if is_if_statement(statement) and syntax.truth(syntax.field(statement, "condition")):
        done = syntax.statements(syntax.field(statement, "consequence"))
        return any(syntax.unwrap(each).type in _EXITS for each in done)
    return statement.type in _EXITS or syntax.dotted(statement) in queries.passing_calls


def _may_return(statement: syntax.Node) -> bool:
    """Return whether the statement can end the function without failing."""
    if statement.type in syntax.FUNCTIONS or b"return" not in (statement.text or b""):
        return False
    if syntax.truth(syntax.field(statement, "condition")) is False:
        return False
    return any(map(_is_silent, syntax.find(statement, _RETURNS, prune=syntax.FUNCTIONS)))


def _branch(conditional: syntax.Node, child: syntax.Node) -> syntax.Obstacle | None:
    condition = syntax.field(conditional, "condition")
    if condition is None or child == condition:
        return None
    consequence, quoted = syntax.field(conditional, "consequence"), syntax.quote(condition, 60)
    is_consequence = child == consequence
    holds = syntax.truth(local_value(condition))
    if holds == is_consequence:
        return None
    if holds is not None:
        return syntax.Obstacle(conditional, f"never runs, under `if {quoted}`", certain=True)
    other = syntax.field(conditional, "alternative") if is_consequence else consequence
    if other and not _is_silent(other):
        return None
    return syntax.Obstacle(conditional, f"runs only on the condition `{quoted}`", certain=False)


def _loop(loop: syntax.Node) -> syntax.Obstacle | None:
    items = syntax.field(loop, "right", "value")
    over = items or syntax.field(loop, "condition")
    is_empty = syntax.truth(over) is False or syntax.text(over) == "range(0)"
    if is_empty and loop.type not in _DO_LOOPS:
        effect = f"never runs, in a loop over `{syntax.quote(over, 60)}`"
        return syntax.Obstacle(loop, effect, certain=True)
    variable = syntax.field(loop, "left", "name")
    return _unused_items(loop, items, variable, syntax.field(loop, "body")) if variable else None


def _iterating_call(call: syntax.Node) -> syntax.Obstacle | None:
    links = syntax.chain(call)
    if len(links) < 2 or links[-1].name not in _ITERATING_CALLS or not links[-1].arguments:
        return None
    callback = links[-1].arguments[0]
    variable = syntax.field(callback, "parameters", "parameter")
    return _unused_items(call, links[-2].node, variable, syntax.field(callback, "body"))


def _unused_items(
    loop: syntax.Node,
    items: syntax.Node | None,
    variable: syntax.Node | None,
    body: syntax.Node | None,
) -> syntax.Obstacle | None:
    """Return a loop that makes no use of its items, and so only decides whether its body runs."""
    if items is None or syntax.truth(items):
        return None
    only_counts = re.search(r"(?i)range|array|repeat", syntax.text(items))
    names = re.findall(r"\w+", syntax.text(variable))
    if only_counts or not syntax.names_in(body).isdisjoint(names):
        return None
    effect = f"runs only if `{syntax.quote(items, 60)}` has any items"
    return syntax.Obstacle(loop, effect, certain=False)


def _catch_clause(
    attempt: syntax.Node, function: syntax.Node, queries: syntax.AssertionQueries
) -> syntax.Obstacle | None:
    is_polling = any(each.type in LOOPS for each in syntax.ancestors(attempt, until=function))
    for handler in (part for part in syntax.parts(attempt) if part.type in HANDLERS):
        quoted = syntax.quote(handler, 60)
        if swallows_failures(handler, queries):
            effect = f"can't fail, as `{quoted}` swallows that"
            return syntax.Obstacle(handler, effect, certain=not is_polling)
        if _is_silent(_body_of(handler)):
            effect = f"is passed over when `{quoted}` takes an exception"
            return syntax.Obstacle(handler, effect, certain=False)
    return None


def _never_called(inner: syntax.Node, function: syntax.Node) -> syntax.Obstacle | None:
    name = _local_name(inner)
    if name and len(uses_by_name(function).get(name.encode(), ())) < 2:
        return syntax.Obstacle(inner, f"never runs, as nothing calls `{name}`", certain=True)
    return None


def _local_name(function: syntax.Node) -> str:
    """Return the name that a nested function is called by, or "" for a method or a callback."""
    holder = function.parent
    if holder is None:
        return ""
    if holder.type in _VARIABLE_DEFINITIONS:
        return syntax.name_of(holder)
    is_method = holder.parent is not None and "class" in holder.parent.type
    return syntax.name_of(function) if holder.type in syntax.BLOCKS and not is_method else ""


def _silent_callback(call: syntax.Node, queries: syntax.AssertionQueries) -> syntax.Obstacle | None:
    """Return the callback of `.catch(…)` if it drops the failure."""
    link = syntax.chain(call)[-1]
    if link.name not in queries.catching_calls or not link.arguments:
        return None
    callback = link.arguments[0]
    if callback.type in syntax.FUNCTIONS:
        caught = syntax.names_in(syntax.field(callback, "parameters", "parameter"))
        is_silent = _is_silent(_body_of(callback), caught)
    else:
        is_silent = bool(re.fullmatch(queries.silent_callbacks, syntax.text(callback)))
    effect = f"can't fail, as `.{link.name}({syntax.quote(callback, 50)})` swallows that"
    return syntax.Obstacle(callback, effect, certain=True) if is_silent else None


def _not_awaited(
    assertion: syntax.Node, queries: syntax.AssertionQueries
) -> syntax.Obstacle | None:
    if not is_statement(assertion):
        return None
    if any(re.fullmatch(queries.awaited_names, link.name) for link in syntax.chain(assertion)):
        return syntax.Obstacle(assertion, "is not awaited", certain=False)
    return None
