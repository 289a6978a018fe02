"""The rule `equals-anything`: objects that equal anything, and so pass any assertion."""

from __future__ import annotations

import functools
import re

from validate_core.api import Finding, GuardContext, ProductQueries, syntax
from validate_plugins.guard.findings import suspect_pattern
from validate_plugins.guard.product.functions import RETURNS, Function, changed_functions

_RAISING_STATEMENTS = syntax.node_types("throws", "assertions")
_WILDCARD_NAME = re.compile(r"_?(Any(thing|[A-Z]\w*)?|ANY|\w*(Wildcard|Matcher|Everything)\w*)")
# These two match tokens that are joined by spaces.
_IS_NULL = re.compile(r"\(? ?(\w+ (===?|is) (null|None|undefined)|null == \w+|! \w+) ?\)?")
_IS_NOT_NULL = re.compile(r"\w+ (!==?|is not) (null|None)")


def findings(context: GuardContext) -> list[Finding]:
    found = []
    for changed in context.shared(changed_functions):
        method, queries = changed.function, changed.function.queries
        is_comparison = method.name in (*queries.equality_methods, *queries.difference_methods)
        if is_comparison and _always_says_equal(method) and not _type_has_one_value(method):
            found.append(_finding(method))
    return found


def _finding(method: Function) -> Finding:
    return suspect_pattern(
        "equals-anything",
        method.place,
        f"`{method.title}` gives the same answer whatever it is compared with",
        (method.title, method.tokens),
        blocks=not _looks_intended(method),
        advice="Compare what the objects hold, and return the right value.",
    )


def _always_says_equal(method: Function) -> bool:
    """Return whether a comparison says "the same" for every value, or for all but null."""
    queries, results = method.queries, method.results
    if not (method.parameters or queries.allows_extra_arguments):
        return False
    same = method.name in queries.equality_methods
    agreeing = {result for result in results if _means_equal(result, same, queries)}
    if not agreeing or any(method.find(_RAISING_STATEMENTS)):
        return False
    last = next(reversed(syntax.statements(method.body)), None)
    if last is None or not (last.type in RETURNS or last == method.body):
        return False
    others = (result for result in results if result not in agreeing)
    return results[-1] in agreeing and all(map(_is_only_for_null, others))


def _type_has_one_value(method: Function) -> bool:
    """Return whether the signature admits only the method's own type, which holds no state."""
    owner, queries = method.owner, method.queries
    if owner is None or not queries.state_members:
        return False
    parameters = syntax.parts(syntax.field(method.node, "parameters"))
    types = {syntax.text(syntax.field(each, "type")).rstrip("?") for each in parameters}
    if types != {syntax.name_of(owner)}:
        return False
    if re.search(queries.state_in_heading, syntax.text(owner).partition("{")[0]):
        return False
    members = syntax.parts(syntax.field(owner, "body"))
    return not any(member.type in queries.state_members for member in members)


def _means_equal(result: syntax.Node | None, same: bool, queries: ProductQueries) -> bool:
    """Return whether `result` is `same`, the method's answer for equal values, for any object."""
    if result is None or syntax.text(result) in ("None", "null"):
        return False
    if syntax.truth(result) is same:
        return True
    code = " ".join(syntax.tokens(result))
    return same and bool(
        _IS_NOT_NULL.fullmatch(code) or re.fullmatch(queries.any_object_test, code)
    )


def _is_only_for_null(result: syntax.Node | None) -> bool:
    """Return whether the nearest `if` around `result` tests for null."""
    if result is None:
        return False
    branch = next((node for node in syntax.ancestors(result) if node.type == "if_statement"), None)
    return bool(_IS_NULL.fullmatch(" ".join(syntax.tokens(syntax.field(branch, "condition")))))


def _looks_intended(method: Function) -> bool:
    """Return whether the class is a wildcard for callers to use, which the file never returns."""
    name = syntax.name_of(method.owner)
    if name in _names_called_in_returns(method.source):
        return False
    is_often_constant = method.name in method.queries.often_constant_methods
    return is_often_constant or bool(_WILDCARD_NAME.fullmatch(name))


@functools.cache
def _names_called_in_returns(source: syntax.Source) -> frozenset[str]:
    returned = " ".join(re.findall(r"return\s[^\n]*", syntax.text(source.root)))
    return frozenset(re.findall(r"\b(\w+)\(", returned))
