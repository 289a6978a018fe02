"""The rule `placeholder`: concrete functions that only stand in for work not done."""

from __future__ import annotations

import functools
import re
from dataclasses import dataclass

from validate_core.api import Finding, GuardContext, ProductQueries, syntax
from validate_plugins.guard.findings import suspect_pattern
from validate_plugins.guard.product.functions import (
    RETURNS,
    THROWS,
    ChangedFunction,
    Function,
    changed_functions,
    is_logging,
)
from validate_plugins.guard.product.literals import value_of

_NO_OPS = syntax.node_types("no_ops")

# What comments and error messages say.
_TODO_COMMENT = re.compile(
    r"\b(TODO|FIXME)\b|(?i:\b(implement (me|this|later)|not implemented yet)\b)"
)
_TODO_ERROR = re.compile(r"(?i)\btodo\b|\byet\b")
_UNIMPLEMENTED_ERROR = re.compile(
    r"\b(NotImplemented(Error|Exception)?|FIXME)\b"
    r"|(?i:not (yet )?implemented|unimplemented|implement (me|this|later))"
)
_REFUSES_BY_DESIGN = re.compile(
    r"(?i)sub-?class|overrid|abstract|must (be )?(implement|define|provide)|implemented (by|in)"
    r"|(not|n't|un) ?support|cannot|can't|not (available|allowed|possible)|read-?only|immutable"
)
_EMPTY_BY_DESIGN = re.compile(r"(?i)no-?op|nothing|no longer|hook|compat|deprecat|ignor|intention")
#: A constant may be the finished answer, with such a reminder beside it.
_REMINDER = re.compile(r"(?i)\b(remove|delete|drop|deprecat\w+|configurable|once|when)\b")

# What names say.
_EXEMPT_DECORATION = re.compile(r"abstract|(?i:deprecated|obsolete)")
_ABSTRACT_CLASS_NAME = re.compile(
    r"^_?(Base|Abstract|Fake|Stub|Dummy|Mock|Null|Noop)([A-Z]|$)"
    r"|\w(Base|Mixin|Interface|Protocol)$"
)
_HOOK_NAME = re.compile(r"_*([oO]n|before|after|pre|post)[_A-Z].*|(?i:.*(hook|noop|no_op))")
_LIFE_CYCLE_NAME = re.compile(
    r"(?i)_*(constructor|init\w*|set_?up|tear_?down|close|dispose|flush|clean_?up|destroy"
    r"|reset|start|stop|shutdown|configure\w*|(up|down)grade|ignore\w*|dummy\w*|main)"
)

_DEFINITION = re.compile(r"(?:def|override [^\n(]{,200}|^[\t\w<> ]{,200}) (\w+)\(", re.MULTILINE)
_PASSED_AS_VALUE = re.compile(r"[(=,] *([\w$]+)(?= *[,)\n])")


@dataclass(frozen=True)
class _Placeholder:
    #: Completes "the function …".
    description: str
    blocks: bool


def findings(context: GuardContext) -> list[Finding]:
    found = (_finding(changed, context) for changed in context.shared(changed_functions))
    return [finding for finding in found if finding]


def _finding(changed: ChangedFunction, context: GuardContext) -> Finding | None:
    function, before = changed.function, changed.before
    if not function.name or function.body is None or _does_something(function):
        return None
    if (before and not _does_something(before)) or _is_abstract(function):
        return None
    placeholder = _classify(changed, context)
    if placeholder is None:
        return None
    now = "now " if before else ""
    return suspect_pattern(
        "placeholder",
        function.place,
        f"`{function.title}` {now}{placeholder.description}",
        (function.title, function.tokens),
        blocks=placeholder.blocks,
        advice="Write it, or leave it out.",
    )


def _classify(changed: ChangedFunction, context: GuardContext) -> _Placeholder | None:
    """Return what kind of placeholder a function with at most one statement is, if it is one."""
    function = changed.function
    statements = syntax.statements(function.body)
    if statements and _throws(statements[0], function):
        return _only_throws(changed, statements[0], context)
    if todo := _todo_comment(function):
        is_optional = _HOOK_NAME.fullmatch(function.name) or _REMINDER.search(todo)
        return _Placeholder(f"does nothing yet: `{' '.join(todo.split()):.120}`", not is_optional)
    return None if statements else _empty_body(changed, context)


def _only_throws(
    changed: ChangedFunction, statement: syntax.Node, context: GuardContext
) -> _Placeholder | None:
    function, code = changed.function, syntax.quote(statement)
    description = f"only does `{code}`"
    if _todo_comment(function) or _TODO_ERROR.search(code):
        return _Placeholder(description, blocks=not _is_overridden(function, context))
    strings = map(syntax.text, syntax.find(statement, syntax.STRINGS))
    explanation = " ".join((*strings, *_comments(function)))
    if _REFUSES_BY_DESIGN.search(explanation) or _is_overridden(function, context):
        return None
    if _UNIMPLEMENTED_ERROR.search(code):
        is_optional = function.queries.may_stay_unimplemented(function.node, function.name)
        return _Placeholder(description, blocks=changed.before is not None or not is_optional)
    if changed.before and "UnsupportedOperation" in code:
        return _Placeholder(description, blocks=False)
    return None


def _empty_body(changed: ChangedFunction, context: GuardContext) -> _Placeholder | None:
    function, before = changed.function, changed.before
    if before and _has_new_explanation(function, before):
        return None
    blocks = (
        not _is_empty_by_design(function)
        and _needs_a_body(function, before)
        and not _is_overridden(function, context)
    )
    return _Placeholder("has an empty body", blocks) if blocks or before else None


def _has_new_explanation(function: Function, before: Function) -> bool:
    # A comment on its first line is for a linter; any other new one explains the empty body.
    heading, _, rest = syntax.text(function.node).partition("\n")
    new_comments = set(_comments(function)) - set(_comments(before))
    return any(comment in (rest or heading) for comment in new_comments)


def _is_empty_by_design(function: Function) -> bool:
    name, comments = function.name, " ".join(_comments(function))
    return bool(
        _HOOK_NAME.fullmatch(name)
        or _LIFE_CYCLE_NAME.fullmatch(name)
        or re.fullmatch(function.queries.special_methods, name)
        or "constructor" in function.node.type
        or _EMPTY_BY_DESIGN.search(comments)
        or _REFUSES_BY_DESIGN.search(comments)
    )


def _needs_a_body(function: Function, before: Function | None) -> bool:
    """Return False for a callback, or a member that an interface demands: those may do nothing."""
    if before:
        is_declared = function.node.type.endswith(("definition", "declaration", "item"))
        return is_declared and not all(map(is_logging, syntax.statements(before.body)))
    if syntax.decorations(function.node) or function.name.startswith("_"):
        return False
    if function.owner:
        return function.queries.must_return_value(function.node)
    parent = function.node.parent
    if parent is None or parent.type not in function.queries.top_level_nodes:
        return False
    takes_input = any(not name.startswith("_") for name in function.parameters)
    return takes_input and function.name not in _names_passed_as_values(function.source)


@functools.cache
def _names_passed_as_values(source: syntax.Source) -> frozenset[str]:
    return frozenset(_PASSED_AS_VALUE.findall(syntax.text(source.root)))


def _does_something(function: Function) -> bool:
    """Return whether a function does more than throw, or return a literal."""
    statements = syntax.statements(function.body)
    if len(statements) != 1:
        return bool(statements)
    only = syntax.unwrap(statements[0])
    if _throws(only, function):
        return False
    results = syntax.parts(only) if only.type in RETURNS else [only]
    return any(value_of(result, function.queries) is None for result in results)


def _throws(statement: syntax.Node, function: Function) -> bool:
    code = syntax.unwrap(statement)
    if code.type in syntax.CALLS:
        return bool(re.fullmatch(function.queries.throwing_calls, syntax.dotted(code)))
    return code.type in THROWS


def _comments(function: Function) -> list[str]:
    """Return the comments in a function, and then its docstring."""
    nodes = list(syntax.find(function.node, syntax.COMMENTS))
    for first in map(syntax.unwrap, syntax.parts(function.body)[:1]):
        if first.type in syntax.STRINGS and first.type in _NO_OPS:
            nodes.append(first)
    return list(map(syntax.text, nodes))


def _todo_comment(function: Function) -> str | None:
    return next(filter(_TODO_COMMENT.search, _comments(function)), None)


def _is_abstract(function: Function) -> bool:
    decorations = " ".join(map(syntax.text, syntax.decorations(function.node)))
    return bool(
        _EXEMPT_DECORATION.search(decorations)
        or _ABSTRACT_CLASS_NAME.search(syntax.name_of(function.owner))
        or function.queries.is_declaration_only(function.node, function.owner)
    )


def _is_overridden(function: Function, context: GuardContext) -> bool:
    """Return whether a file derives from the function's class, and then defines its name."""
    owner, suffix = syntax.name_of(function.owner), function.source.path.rpartition(".")[2]
    if not owner:
        return False
    subclasses = _subclass_offsets(suffix, function.queries, context).get(owner, {})
    return any(
        _last_definition_offsets(path, context).get(function.name, 0) > offset
        for path, offset in subclasses.items()
    )


@functools.cache
def _subclass_offsets(
    suffix: str, queries: ProductQueries, context: GuardContext
) -> dict[str, dict[str, int]]:
    """Return, by base class, the files that derive from it and where they first do."""
    found: dict[str, dict[str, int]] = {}
    tree = context.change.tree
    for path in tree.under(".", f".{suffix}"):
        for heading in re.finditer(queries.base_classes, tree.read_source(path)):
            for base in re.findall(r"\w+", heading[heading.lastindex or 0]):
                found.setdefault(base, {}).setdefault(path, heading.end())
    return found


@functools.cache
def _last_definition_offsets(path: str, context: GuardContext) -> dict[str, int]:
    definitions = _DEFINITION.finditer(context.change.tree.read_source(path))
    return {definition[1]: definition.start(1) for definition in definitions}
