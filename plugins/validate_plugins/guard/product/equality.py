"""Objects that equal anything, and so pass any assertion."""

from __future__ import annotations

import functools
import re

from validate_core.api import Finding, GuardContext, syntax
from validate_plugins.guard.findings import suspect_pattern
from validate_plugins.guard.product.functions import Function, changed_functions

#: The answer by which each method says "the same".
_SAME = {
    **dict.fromkeys(("__eq__", "equals", "Equals", "==", "isEqual", "asymmetricMatch"), True),
    **dict.fromkeys(("__ne__", "!=", "compareTo", "CompareTo"), False),
    "__contains__": True,
}
#: A set of everything, or an order with no ranks, may be just what is meant.
_OFTEN_MEANT = ("__contains__", "compareTo", "CompareTo")
_WILDCARD = re.compile(r"_?(Any(thing|[A-Z]\w*)?|ANY|\w*(Wildcard|Matcher|Everything)\w*)")
_ONLY_NOTHING = re.compile(r"\(? ?(\w+ (===?|is) (null|None|undefined)|null == \w+|! \w+) ?\)?")
_STATE = {"field_declaration", "property_declaration"}
#: In a type's heading: other parts, a primary constructor or a base class.
_MORE_STATE = re.compile(r"\b(partial|extends)\b|\w\([^)]|: *(?!I[A-Z])\w")
_ANYTHING = re.compile(r"\w+ (!==?|is not) (null|None)|\w+ (instanceof Object|is object)")


def findings(context: GuardContext) -> list[Finding]:
    functions = (written.function for written in context.shared(changed_functions))
    return [
        suspect_pattern(
            "equals-anything",
            each.place,
            f"`{each.title}` gives the same answer whatever it is compared with",
            (each.title, each.tokens),
            blocks=not _is_meant(each),
            advice="Compare what the objects hold, and return the right value.",
        )
        for each in functions
        if each.name in _SAME and _always_agrees(each) and not _has_one_value(each)
    ]


def _always_agrees(function: Function) -> bool:
    results, same = function.results, _SAME[function.name]
    if not (function.parameters or function.source.language.name == "javascript"):
        return False
    agreeing = {each for each in results if _agrees(each, same)}
    if not agreeing or any(function.find("raise_statement", "throw_statement", "assert_statement")):
        return False
    last = syntax.statements(function.body)[-1:]
    always_returns = bool(last) and (last[0].type == "return_statement" or last[0] == function.body)
    others = (each for each in results if each not in agreeing)
    return always_returns and results[-1] in agreeing and all(map(_refuses_only_null, others))


def _has_one_value(function: Function) -> bool:
    """Its signature admits only its own type, and that type holds nothing."""
    owner, name = function.owner, syntax.name_of(function.owner)
    if owner is None or function.source.language.name not in ("java", "csharp"):
        return False
    taken = syntax.parts(syntax.field(function.node, "parameters"))
    types = {syntax.text(syntax.field(each, "type")).rstrip("?") for each in taken}
    heading = syntax.text(owner).partition("{")[0]
    members = {each.type for each in syntax.parts(syntax.field(owner, "body"))}
    holds_state = _MORE_STATE.search(heading) or members & _STATE
    return types == {name} and not holds_state


def _agrees(result: syntax.Node | None, same: bool) -> bool:
    if result is None or syntax.text(result) in ("None", "null"):
        return False
    said = " ".join(syntax.tokens(result))
    return syntax.truth(result) is same or (same and bool(_ANYTHING.fullmatch(said)))


def _refuses_only_null(result: syntax.Node | None) -> bool:
    branches = (n for n in syntax.ancestors(result) if n.type == "if_statement") if result else ()
    condition = syntax.field(next(iter(branches), None), "condition")
    return bool(_ONLY_NOTHING.fullmatch(" ".join(syntax.tokens(condition))))


def _is_meant(function: Function) -> bool:
    """A wildcard is for callers to compare with, never for the product to return."""
    name = syntax.name_of(function.owner)
    if name in _built_in_returns(function.source):
        return False
    return function.name in _OFTEN_MEANT or bool(_WILDCARD.fullmatch(name))


@functools.cache
def _built_in_returns(source: syntax.Source) -> frozenset[str]:
    returned = " ".join(re.findall(r"return\s[^\n]*", syntax.text(source.root)))
    return frozenset(re.findall(r"\b(\w+)\(", returned))
