"""What can keep an assertion from running, or its failure from counting."""

from __future__ import annotations

import functools
import re
from collections import Counter
from dataclasses import dataclass

from validate_core.api import syntax
from validate_plugins.guard.suite.bindings import local_value
from validate_plugins.guard.suite.definitions import kinds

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
    node: syntax.Node
    #: Completes "the assertion …".
    effect: str
    #: It always has that effect, not just on some condition.
    certain: bool


def obstacle_to(assertion: syntax.Node, function: syntax.Node) -> Obstacle | None:
    """The surest thing in `function` that stands in the way of `assertion`."""
    found, child = [_unawaited(assertion), _rejection_dropped(assertion)], assertion
    for parent in syntax.ancestors(assertion, until=function):
        found.append(_obstacle_in(parent, child, function))
        child = parent
    return max(filter(None, found), key=lambda obstacle: obstacle.certain, default=None)


@functools.cache
def _obstacle_in(parent: syntax.Node, child: syntax.Node, function: syntax.Node) -> Obstacle | None:
    """Cached, since all the assertions within `child` have the same one."""
    if parent.type in syntax.BLOCKS:
        leaving = None if child.type in syntax.FUNCTIONS else _first_exit(parent)
        return leaving if leaving and leaving.node.start_byte < child.start_byte else None
    if parent.type in ("if_statement", "elif_clause"):
        return _branch(parent, child)
    if parent.type in LOOPS and child == syntax.field(parent, "body"):
        return _idle_loop(parent) or _needless_loop(parent)
    if parent.type.startswith("try") and child == syntax.field(parent, "body"):
        return _handled(parent, function)
    if parent.type == "with_statement" and child == syntax.field(parent, "body"):
        return _suppressed(parent)
    if parent.type in syntax.FUNCTIONS:
        return _never_called(parent, function)
    if parent.type in syntax.CALLS:
        return _rejection_dropped(parent) or _detached(parent, function)
    return None


def swallows_failures(handler: syntax.Node) -> bool:
    """Whether a catch clause takes a failed assertion and does nothing about it."""
    caught = syntax.text(handler)[: _body_of(handler).start_byte - handler.start_byte]
    is_java = any(part.type == "catch_formal_parameter" for part in syntax.parts(handler))
    is_js = _body_of(handler).type == "statement_block"
    is_bare = is_js or not re.search(r"\w\W+\w", caught)
    # Java's assertions throw an Error, which `catch (Exception e)` lets through.
    is_broad = not is_java and re.search(r"\bException\b", caught)
    takes_failures = bool(is_bare or is_broad or _CATCHES_FAILURES.search(caught))
    return takes_failures and _is_silent(_body_of(handler), set(re.findall(r"\w+", caught)))


def _body_of(handler: syntax.Node) -> syntax.Node:
    return syntax.field(handler, "body") or next(reversed(syntax.parts(handler)), handler)


def _is_silent(body: syntax.Node, caught: set[str]) -> bool:
    """It neither fails nor keeps the exception for later."""
    if any(syntax.find(body, _THROWS)):
        return False
    names = [link.name for call in syntax.find(body, syntax.CALLS) for link in syntax.chain(call)]
    if any(map(_REPORTS.search, names)):
        return False
    unlogged = (each for each in syntax.statements(body) if not _LOGS.search(syntax.dotted(each)))
    return not any(caught & syntax.names_in(statement) for statement in unlogged)


@functools.cache
def _first_exit(block: syntax.Node) -> Obstacle | None:
    for statement in syntax.parts(block):
        if _always_leaves(statement):
            return Obstacle(statement, f"never runs, after `{syntax.quote(statement, 60)}`", True)
        if statement.type not in syntax.FUNCTIONS and b"return" in (statement.text or b""):
            for leave in syntax.find(statement, ("return_statement",), prune=syntax.FUNCTIONS):
                if _is_silent(leave, set()) and _may_hold(statement):
                    return Obstacle(
                        statement, f"may not run, after `{syntax.quote(statement, 60)}`", False
                    )
    return None


def _may_hold(statement: syntax.Node) -> bool:
    return syntax.truth(syntax.field(statement, "condition")) is not False


def _always_leaves(statement: syntax.Node) -> bool:
    if statement.type == "if_statement" and syntax.truth(syntax.field(statement, "condition")):
        return any(
            each.type in _JUMPS
            for each in syntax.statements(syntax.field(statement, "consequence"))
        )
    return statement.type in _JUMPS or syntax.dotted(statement) == "Assert.Pass"


def _branch(branching: syntax.Node, child: syntax.Node) -> Obstacle | None:
    condition, first = syntax.field(branching, "condition"), syntax.field(branching, "consequence")
    if condition is None or child == condition:
        return None
    holds = syntax.truth(local_value(condition))
    if holds is not None:
        is_dead = holds != (child == first)
        return (
            Obstacle(branching, f"never runs, under `if {syntax.quote(condition, 60)}`", True)
            if is_dead
            else None
        )
    other = syntax.field(branching, "alternative") if child == first else first
    if other and not _is_silent(other, set()):
        return None
    return Obstacle(branching, f"runs only on the condition `{syntax.quote(condition, 60)}`", False)


def _idle_loop(loop: syntax.Node) -> Obstacle | None:
    over = syntax.field(loop, "right", "value", "condition")
    is_idle = over is not None and (syntax.truth(over) is False or syntax.text(over) == "range(0)")
    if is_idle and loop.type != "do_statement":
        return Obstacle(loop, f"never runs, in a loop over `{syntax.quote(over, 60)}`", True)
    return None


def _needless_loop(loop: syntax.Node) -> Obstacle | None:
    """A loop that makes no use of its items only decides whether its body runs."""
    over, item = syntax.field(loop, "right", "value"), syntax.field(loop, "left", "name")
    return _if_any(loop, over, item, syntax.field(loop, "body")) if item else None


def _if_any(
    loop: syntax.Node, over: syntax.Node | None, item: syntax.Node | None, body: syntax.Node | None
) -> Obstacle | None:
    is_counted = (
        over is None
        or syntax.truth(over)
        or re.search(r"(?i)range|array|repeat", syntax.text(over))
    )
    items = set(re.findall(r"\w+", syntax.text(item)))
    if is_counted or items & syntax.names_in(body):
        return None
    return Obstacle(loop, f"runs only if `{syntax.quote(over, 60)}` has any items", False)


def _handled(attempt: syntax.Node, function: syntax.Node) -> Obstacle | None:
    is_polling = any(each.type in LOOPS for each in syntax.ancestors(attempt, until=function))
    for handler in (part for part in syntax.parts(attempt) if part.type in HANDLERS):
        said = syntax.quote(handler, 60)
        if swallows_failures(handler):
            return Obstacle(handler, f"can't fail, as `{said}` swallows that", not is_polling)
        if _is_silent(_body_of(handler), set()):
            return Obstacle(handler, f"is passed over when `{said}` takes an exception", False)
    return None


def _suppressed(block: syntax.Node) -> Obstacle | None:
    for call in syntax.find(syntax.parts(block)[0], syntax.CALLS):
        link = syntax.chain(call)[-1]
        takes_failures = {"AssertionError", "Exception", "BaseException"} & syntax.names_in(call)
        if link.name == "suppress" or (link.name in ("raises", "assertRaises") and takes_failures):
            is_certain = link.name == "suppress" and bool(takes_failures)
            return Obstacle(block, f"can't fail inside `{syntax.quote(call, 60)}`", is_certain)
    return None


def _never_called(inner: syntax.Node, function: syntax.Node) -> Obstacle | None:
    holder = inner.parent
    if holder is None:
        return None
    is_declared = holder.type in syntax.BLOCKS and not (
        holder.parent and "class" in holder.parent.type
    )
    name = (
        syntax.name_of(inner)
        if is_declared
        else syntax.name_of(holder) * (holder.type == "variable_declarator")
    )
    if name and _mentions(function)[name] < 2:
        return Obstacle(inner, f"never runs, as nothing calls `{name}`", True)
    return None


@functools.cache
def _mentions(function: syntax.Node) -> Counter[str]:
    return Counter(
        map(syntax.text, syntax.find(function, ("identifier", "shorthand_property_identifier")))
    )


def rejection_handler(call: syntax.Node) -> syntax.Node | None:
    """The function that `.catch(…)` is given."""
    link = syntax.chain(call)[-1]
    return link.arguments[0] if link.name == "catch" and link.arguments else None


def _rejection_dropped(call: syntax.Node) -> Obstacle | None:
    handler = rejection_handler(call)
    if handler is None:
        return None
    if handler.type in syntax.FUNCTIONS:
        caught = set(syntax.names_in(syntax.field(handler, "parameters", "parameter")))
        is_silent = _is_silent(_body_of(handler), caught)
    else:
        is_silent = bool(re.fullmatch(r"console\.\w+|(\w+\.)?noop", syntax.text(handler)))
    effect = f"can't fail, as `.catch({syntax.quote(handler, 50)})` swallows that"
    return Obstacle(handler, effect, True) if is_silent else None


def _detached(call: syntax.Node, function: syntax.Node) -> Obstacle | None:
    link = syntax.chain(call)[-1]
    if link.name == "allSettled" and _is_dropped(call):
        return Obstacle(call, "can't fail inside `allSettled`", True)
    if link.name in ("forEach", "ForEach", "map") and link.arguments and syntax.chain(call)[1:]:
        each = link.arguments[0]
        item = syntax.field(each, "parameters", "parameter")
        return _if_any(call, syntax.chain(call)[-2].node, item, syntax.field(each, "body"))
    waits = syntax.parts(syntax.field(function, "parameters")) or syntax.field(
        function, "parameter"
    )
    is_dropped = call.parent is not None and call.parent.type == "expression_statement"
    if link.name in ("setTimeout", "setImmediate", "then") and is_dropped and not waits:
        return Obstacle(call, f"runs after the test has ended, in `{link.name}`", False)
    return None


def _is_dropped(call: syntax.Node) -> bool:
    holder = next(
        (each for each in syntax.ancestors(call) if each.type != "await_expression"), call
    )
    return holder.type in ("expression_statement", "return_statement")


def _unawaited(assertion: syntax.Node) -> Obstacle | None:
    if assertion.parent is None or assertion.parent.type != "expression_statement":
        return None
    names = [link.name for link in syntax.chain(assertion)]
    if any(name in ("rejects", "resolves") or name.endswith("Async") for name in names):
        return Obstacle(assertion, "is not awaited", False)
    return None
