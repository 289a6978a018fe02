"""The calls that declare tests and groups of them, such as `it.each(rows)("title", …)`."""

from __future__ import annotations

import re
from typing import Literal

from validate_core.api import syntax

_TESTS = frozenset({"it", "test", "specify", "xit", "xtest", "xspecify", "fit"})
_GROUPS = frozenset({"describe", "context", "suite", "xdescribe", "xcontext", "fdescribe"})
#: Modifiers that take arguments of their own, and return the function that declares the test.
_FACTORIES = frozenset({"each", "for", "skipIf", "runIf"})
_MODIFIERS = _FACTORIES | {"only", "skip", "todo", "failing", "fails", "fixme", "fail"}
_MODIFIERS |= {"concurrent", "sequential", "serial", "parallel", "shuffle"}
_NAMESPACES = ("t", "test", "Deno")


def declared_by(call: syntax.Node) -> Literal["test", "group"] | None:
    """Return what a call declares, or None for any other call."""
    links = syntax.chain(call)
    last = links[-1]
    names = [link.name for link in links if link.name]
    if len(names) > 1 and names[0] in _NAMESPACES and (names[1] in _TESTS or names[1] in _GROUPS):
        names = names[1:]
    if not (names and last.arguments and _MODIFIERS.issuperset(names[1:])):
        return None
    has_title = syntax.string(last.arguments[0]) is not None
    if last.name in _FACTORIES or not (has_title or callback(call)):
        return None
    if names[0] in _TESTS:
        return "test"
    return "group" if names[0] in _GROUPS else None


def callback(call: syntax.Node) -> syntax.Node | None:
    """Return the function that a call is given, also through a wrapper such as `fakeAsync(…)`."""
    candidates = [syntax.unwrap(each) for each in _arguments(call)]
    for wrapper in candidates[1:]:
        if wrapper.type in syntax.CALLS:
            candidates += _arguments(wrapper)
    return next((each for each in candidates if each.type in syntax.FUNCTIONS), None)


def title(call: syntax.Node) -> str:
    """Return the title of a test or a group. One that is computed is `${its code}`."""
    first = syntax.chain(call)[-1].arguments[0]
    literal = syntax.string(first)
    if literal is not None:
        return re.sub(r"\\(['\"`\\])", r"\1", literal)
    if first.type in syntax.FUNCTIONS:
        return syntax.name_of(first)
    return "${" + syntax.quote(first) + "}"


def _arguments(call: syntax.Node) -> list[syntax.Node]:
    return syntax.parts(syntax.field(call, "arguments"))
