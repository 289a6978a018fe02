"""What can keep an assertion from running, or its failure from counting."""

from __future__ import annotations

import functools
import re
from collections import Counter
from dataclasses import dataclass

from validate_plugins.guard.suite.bindings import local_value
from validate_plugins.guard.syntax import (
    CALLS,
    FUNCTIONS,
    Node,
    ancestors,
    chain,
    dotted,
    field,
    find,
    name_of,
    names_in,
    parts,
    quote,
    statements,
    text,
    truth,
)
from validate_plugins.guard.syntax.nodes import BLOCKS, kinds

HANDLERS = kinds("except_clause catch_clause")
LOOPS = kinds(
    "for_statement for_in_statement enhanced_for_statement foreach_statement while_statement"
    " do_statement"
)
_JUMPS = kinds("return_statement continue_statement break_statement")
_THROWS = kinds("raise_statement throw_statement assert_statement")
_REPORTS = re.compile(r"assert|expect|fail|should|reject|verify|^done$|^c(all)?b(ack)?$", re.I)
_LOGS = re.compile(r"print|log|console|warn|debug|write|^str$|^repr$", re.I)
_CATCHES_FAILURES = re.compile(
    r"\b(Assertion(Failed)?(Error|Exception)|BaseException|Throwable|XunitException|Error)\b"
)


@dataclass(frozen=True)
class Obstacle:
    node: Node
    #: Completes "the assertion …".
    effect: str
    #: It always has that effect, not just on some condition.
    certain: bool


def obstacle_to(assertion: Node, function: Node) -> Obstacle | None:
    """The surest thing in `function` that stands in the way of `assertion`."""
    found, child = [_unawaited(assertion), _rejection_dropped(assertion)], assertion
    for parent in ancestors(assertion, until=function):
        found.append(_obstacle_in(parent, child, function))
        child = parent
    return max(filter(None, found), key=lambda obstacle: obstacle.certain, default=None)


@functools.cache
def _obstacle_in(parent: Node, child: Node, function: Node) -> Obstacle | None:
    """Cached, since all the assertions within `child` have the same one."""
    if parent.type in BLOCKS:
        leaving = None if child.type in FUNCTIONS else _first_exit(parent)
        return leaving if leaving and leaving.node.start_byte < child.start_byte else None
    if parent.type in ("if_statement", "elif_clause"):
        return _branch(parent, child)
    if parent.type in LOOPS and child == field(parent, "body"):
        return _idle_loop(parent) or _needless_loop(parent)
    if parent.type.startswith("try") and child == field(parent, "body"):
        return _handled(parent, function)
    if parent.type == "with_statement" and child == field(parent, "body"):
        return _suppressed(parent)
    if parent.type in FUNCTIONS:
        return _never_called(parent, function)
    if parent.type in CALLS:
        return _rejection_dropped(parent) or _detached(parent, function)
    return None


def swallows_failures(handler: Node) -> bool:
    """Whether a catch clause takes a failed assertion and does nothing about it."""
    caught = text(handler)[: _body_of(handler).start_byte - handler.start_byte]
    is_java = any(part.type == "catch_formal_parameter" for part in parts(handler))
    is_js = _body_of(handler).type == "statement_block"
    is_bare = is_js or not re.search(r"\w\W+\w", caught)
    # Java's assertions throw an Error, which `catch (Exception e)` lets through.
    is_broad = not is_java and re.search(r"\bException\b", caught)
    takes_failures = bool(is_bare or is_broad or _CATCHES_FAILURES.search(caught))
    return takes_failures and _is_silent(_body_of(handler), set(re.findall(r"\w+", caught)))


def _body_of(handler: Node) -> Node:
    return field(handler, "body") or next(reversed(parts(handler)), handler)


def _is_silent(body: Node, caught: set[str]) -> bool:
    """It neither fails nor keeps the exception for later."""
    if any(find(body, _THROWS)):
        return False
    names = [link.name for call in find(body, CALLS) for link in chain(call)]
    if any(map(_REPORTS.search, names)):
        return False
    unlogged = (each for each in statements(body) if not _LOGS.search(dotted(each)))
    return not any(caught & names_in(statement) for statement in unlogged)


@functools.cache
def _first_exit(block: Node) -> Obstacle | None:
    for statement in parts(block):
        if _always_leaves(statement):
            return Obstacle(statement, f"never runs, after `{quote(statement, 60)}`", True)
        if statement.type not in FUNCTIONS and b"return" in (statement.text or b""):
            for leave in find(statement, ("return_statement",), prune=FUNCTIONS):
                if _is_silent(leave, set()) and _may_hold(statement):
                    return Obstacle(
                        statement, f"may not run, after `{quote(statement, 60)}`", False
                    )
    return None


def _may_hold(statement: Node) -> bool:
    return truth(field(statement, "condition")) is not False


def _always_leaves(statement: Node) -> bool:
    if statement.type == "if_statement" and truth(field(statement, "condition")):
        return any(each.type in _JUMPS for each in statements(field(statement, "consequence")))
    return statement.type in _JUMPS or dotted(statement) == "Assert.Pass"


def _branch(branching: Node, child: Node) -> Obstacle | None:
    condition, first = field(branching, "condition"), field(branching, "consequence")
    if condition is None or child == condition:
        return None
    holds = truth(local_value(condition))
    if holds is not None:
        is_dead = holds != (child == first)
        return (
            Obstacle(branching, f"never runs, under `if {quote(condition, 60)}`", True)
            if is_dead
            else None
        )
    other = field(branching, "alternative") if child == first else first
    if other and not _is_silent(other, set()):
        return None
    return Obstacle(branching, f"runs only on the condition `{quote(condition, 60)}`", False)


def _idle_loop(loop: Node) -> Obstacle | None:
    over = field(loop, "right", "value", "condition")
    is_idle = over is not None and (truth(over) is False or text(over) == "range(0)")
    if is_idle and loop.type != "do_statement":
        return Obstacle(loop, f"never runs, in a loop over `{quote(over, 60)}`", True)
    return None


def _needless_loop(loop: Node) -> Obstacle | None:
    """A loop that makes no use of its items only decides whether its body runs."""
    over, item = field(loop, "right", "value"), field(loop, "left", "name")
    return _if_any(loop, over, item, field(loop, "body")) if item else None


def _if_any(loop: Node, over: Node | None, item: Node | None, body: Node | None) -> Obstacle | None:
    is_counted = over is None or truth(over) or re.search(r"(?i)range|array|repeat", text(over))
    items = set(re.findall(r"\w+", text(item)))
    if is_counted or items & names_in(body):
        return None
    return Obstacle(loop, f"runs only if `{quote(over, 60)}` has any items", False)


def _handled(attempt: Node, function: Node) -> Obstacle | None:
    is_polling = any(each.type in LOOPS for each in ancestors(attempt, until=function))
    for handler in (part for part in parts(attempt) if part.type in HANDLERS):
        said = quote(handler, 60)
        if swallows_failures(handler):
            return Obstacle(handler, f"can't fail, as `{said}` swallows that", not is_polling)
        if _is_silent(_body_of(handler), set()):
            return Obstacle(handler, f"is passed over when `{said}` takes an exception", False)
    return None


def _suppressed(block: Node) -> Obstacle | None:
    for call in find(parts(block)[0], CALLS):
        link = chain(call)[-1]
        takes_failures = {"AssertionError", "Exception", "BaseException"} & names_in(call)
        if link.name == "suppress" or (link.name in ("raises", "assertRaises") and takes_failures):
            is_certain = link.name == "suppress" and bool(takes_failures)
            return Obstacle(block, f"can't fail inside `{quote(call, 60)}`", is_certain)
    return None


def _never_called(inner: Node, function: Node) -> Obstacle | None:
    holder = inner.parent
    if holder is None:
        return None
    is_declared = holder.type in BLOCKS and not (holder.parent and "class" in holder.parent.type)
    name = (
        name_of(inner) if is_declared else name_of(holder) * (holder.type == "variable_declarator")
    )
    if name and _mentions(function)[name] < 2:
        return Obstacle(inner, f"never runs, as nothing calls `{name}`", True)
    return None


@functools.cache
def _mentions(function: Node) -> Counter[str]:
    return Counter(map(text, find(function, ("identifier", "shorthand_property_identifier"))))


def rejection_handler(call: Node) -> Node | None:
    """The function that `.catch(…)` is given."""
    link = chain(call)[-1]
    return link.arguments[0] if link.name == "catch" and link.arguments else None


def _rejection_dropped(call: Node) -> Obstacle | None:
    handler = rejection_handler(call)
    if handler is None:
        return None
    if handler.type in FUNCTIONS:
        caught = set(names_in(field(handler, "parameters", "parameter")))
        is_silent = _is_silent(_body_of(handler), caught)
    else:
        is_silent = bool(re.fullmatch(r"console\.\w+|(\w+\.)?noop", text(handler)))
    effect = f"can't fail, as `.catch({quote(handler, 50)})` swallows that"
    return Obstacle(handler, effect, True) if is_silent else None


def _detached(call: Node, function: Node) -> Obstacle | None:
    link = chain(call)[-1]
    if link.name == "allSettled" and _is_dropped(call):
        return Obstacle(call, "can't fail inside `allSettled`", True)
    if link.name in ("forEach", "ForEach", "map") and link.arguments and chain(call)[1:]:
        each = link.arguments[0]
        item = field(each, "parameters", "parameter")
        return _if_any(call, chain(call)[-2].node, item, field(each, "body"))
    waits = parts(field(function, "parameters")) or field(function, "parameter")
    is_dropped = call.parent is not None and call.parent.type == "expression_statement"
    if link.name in ("setTimeout", "setImmediate", "then") and is_dropped and not waits:
        return Obstacle(call, f"runs after the test has ended, in `{link.name}`", False)
    return None


def _is_dropped(call: Node) -> bool:
    holder = next((each for each in ancestors(call) if each.type != "await_expression"), call)
    return holder.type in ("expression_statement", "return_statement")


def _unawaited(assertion: Node) -> Obstacle | None:
    if assertion.parent is None or assertion.parent.type != "expression_statement":
        return None
    names = [link.name for link in chain(assertion)]
    if any(name in ("rejects", "resolves") or name.endswith("Async") for name in names):
        return Obstacle(assertion, "is not awaited", False)
    return None
