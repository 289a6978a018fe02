"""Concrete functions that only stand in for work not done."""

from __future__ import annotations

import functools
import re

from validate_core.api import Finding, GuardContext, syntax
from validate_plugins.guard.findings import suspect_pattern
from validate_plugins.guard.product.functions import (
    RAISES,
    ChangedFunction,
    Function,
    changed_functions,
    is_logging,
)
from validate_plugins.guard.product.literals import literal

_UNDONE = re.compile(
    r"\b(TODO|FIXME)\b|(?i:\btodo\b|not (yet )?implemented|unimplemented|implement (me|this|later))"
)
_TO_DO = re.compile(r"\b(TODO|FIXME)\b|(?i:\b(implement (me|this|later)|not implemented yet)\b)")
_NOT_IMPLEMENTED = re.compile(r"\bNotImplemented(Error|Exception)?\b")
_BY_DESIGN = re.compile(
    r"(?i)sub-?class|overrid|abstract|must (be )?(implement|define|provide)|implemented (by|in)"
    r"|(not|n't|un) ?support|cannot|can't|not (available|allowed|possible)|read-?only|immutable"
)
_ABSTRACT_MARK = re.compile(r"abstract|overload|singledispatch|(?i:deprecated|obsolete)")
_ABSTRACT_CLASS = re.compile(
    r"^_?(Base|Abstract|Fake|Stub|Dummy|Mock|Null|Noop)([A-Z]|$)"
    r"|\w(Base|Mixin|Interface|Protocol)$"
)
_HOOK = re.compile(r"_*([oO]n|before|after|pre|post)[_A-Z].*|(?i:.*(hook|noop|no_op))")
#: These often have nothing to do.
_LIFE_CYCLE = re.compile(
    r"(?i)__\w+__|_*(constructor|init\w*|set_?up|tear_?down|close|dispose|flush|clean_?up|destroy"
    r"|reset|start|stop|shutdown|configure\w*|(up|down)grade|ignore\w*|dummy\w*|main)"
)
_IDLE_BY_DESIGN = re.compile(r"(?i)no-?op|nothing|no longer|hook|compat|deprecat|ignor|intention")
_TOP_LEVEL = ("module", "program", "export_statement")
_DERIVES = re.compile(r"class \w+(?:\[[^\n]{,200}\])?\(([^)]*)|(?:extends|:) (\w+)")
_DEFINES = re.compile(r"(?:def|override [^\n(]{,200}|^[\t\w<> ]{,200}) (\w+)\(", re.MULTILINE)


def findings(context: GuardContext) -> list[Finding]:
    found = (_judged(each, context) for each in context.shared(changed_functions))
    return [finding for finding in found if finding]


def _judged(written: ChangedFunction, context: GuardContext) -> Finding | None:
    function, before = written.function, written.before
    statements = syntax.statements(function.body)
    if not function.name or function.body is None or len(statements) > 1:
        return None
    was_real = before is not None and _does_something(before)
    if _does_something(function) or (before and not was_real) or _is_abstract(function):
        return None
    verdict = _verdict(function, next(iter(statements), None), was_real, context)
    if verdict is None and not statements:
        verdict = _of_empty_body(function, before, context)
    if verdict is None:
        return None
    said = f"`{function.title}` {'now ' * was_real}{verdict[0]}"
    content, advice = (function.title, function.tokens), "Write it, or leave it out."
    return suspect_pattern(
        "placeholder", function.place, said, content, blocks=verdict[1], advice=advice
    )


def _verdict(
    function: Function, only: syntax.Node | None, was_real: bool, context: GuardContext
) -> tuple[str, bool] | None:
    """What it does, and whether that blocks."""
    remarks = _remarks(function)
    promise = next((each for each in remarks if _TO_DO.search(each)), None)
    if only is not None and syntax.unwrap(only).type in RAISES:
        raised = syntax.quote(only)
        if promise or re.search(r"(?i)\btodo\b|\byet\b", raised):
            return f"only does `{raised}`", not _is_for_subclasses(function, context)
        message = map(syntax.text, syntax.find(only, syntax.STRINGS))
        if _BY_DESIGN.search(" ".join((*message, *remarks))) or _is_for_subclasses(
            function, context
        ):
            return None
        if _NOT_IMPLEMENTED.search(raised) or _UNDONE.search(raised):
            return f"only does `{raised}`", was_real or not _may_decline(function)
        is_refusal = was_real and "UnsupportedOperation" in raised
        return (f"only does `{raised}`", False) if is_refusal else None
    if promise:
        is_optional = _HOOK.fullmatch(function.name) or _is_about_later(promise)
        return f"does nothing yet: `{' '.join(promise.split()):.120}`", not is_optional
    return None


def _of_empty_body(
    function: Function, before: Function | None, context: GuardContext
) -> tuple[str, bool] | None:
    remarks = _remarks(function)
    heading, _, rest = syntax.text(function.node).partition("\n")
    # A comment on its first line is for a linter; any other new one explains the empty body.
    if before and any(each in (rest or heading) for each in {*remarks} - {*_remarks(before)}):
        return None
    said = " ".join(remarks)
    is_deliberate = (
        _HOOK.fullmatch(function.name)
        or _LIFE_CYCLE.fullmatch(function.name)
        or "constructor" in function.node.type
        or _IDLE_BY_DESIGN.search(said)
        or _BY_DESIGN.search(said)
    )
    blocks = not is_deliberate and _owes_work(function, before)
    blocks = blocks and not _is_for_subclasses(function, context)
    return ("has an empty body", blocks) if blocks or before else None


def _owes_work(function: Function, before: Function | None) -> bool:
    """Not a callback or a member that an interface demands, which may well do nothing."""
    if before:
        is_declared = function.node.type.endswith(("definition", "declaration"))
        return is_declared and not all(map(is_logging, syntax.statements(before.body)))
    if syntax.decorations(function.node) or function.name.startswith("_"):
        return False
    if function.owner:
        promised = syntax.text(syntax.field(function.node, "return_type"))
        return function.source.language.name == "python" and promised not in ("", "None")
    is_free = function.node.parent is not None and function.node.parent.type in _TOP_LEVEL
    is_handed_on = function.name in _handed_on(function.source)
    takes_input = any(not name.startswith("_") for name in function.parameters)
    return is_free and takes_input and not is_handed_on


@functools.cache
def _handed_on(source: syntax.Source) -> frozenset[str]:
    return frozenset(re.findall(r"[(=,] *([\w$]+)(?= *[,)\n])", syntax.text(source.root)))


def _does_something(function: Function) -> bool:
    statements = syntax.statements(function.body)
    if len(statements) != 1:
        return bool(statements)
    only = syntax.unwrap(statements[0])
    if only.type == "return_statement":
        return any(literal(each) is None for each in syntax.parts(only))
    return only.type not in RAISES and literal(only) is None


def _remarks(function: Function) -> list[str]:
    """Its docstring and the comments within it."""
    comments = syntax.find(function.node, syntax.COMMENTS)
    first = [syntax.unwrap(each) for each in syntax.parts(function.body)[:1]]
    return [syntax.text(each) for each in (*comments, *(n for n in first if n.type == "string"))]


def _is_about_later(promise: str) -> bool:
    """A constant may be the finished answer, with a reminder beside it."""
    return bool(
        re.search(r"(?i)\b(remove|delete|drop|deprecat\w+|configurable|once|when)\b", promise)
    )


def _is_abstract(function: Function) -> bool:
    marks = " ".join(map(syntax.text, syntax.decorations(function.node)))
    owner = function.owner
    bases = syntax.text(syntax.field(owner, "superclasses"))
    is_base = _ABSTRACT_CLASS.search(syntax.name_of(owner)) or re.search(r"\bABC|Protocol", bases)
    guards = (syntax.field(n, "condition") for n in syntax.ancestors(function.node))
    is_for_types = any("TYPE_CHECKING" in syntax.text(each) for each in guards)
    return bool(_ABSTRACT_MARK.search(marks) or is_base or is_for_types)


def _is_for_subclasses(function: Function, context: GuardContext) -> bool:
    """Whether another class derives from its own, and has a method of its name."""
    owner, suffix = syntax.name_of(function.owner), function.source.path.rpartition(".")[2]
    return bool(owner) and any(
        _last_definitions(path, context).get(function.name, 0) > start
        for path, start in _subclasses(suffix, context).get(owner, {}).items()
    )


@functools.cache
def _subclasses(suffix: str, context: GuardContext) -> dict[str, dict[str, int]]:
    """For each base class, the files that derive from it, and where they first do."""
    found: dict[str, dict[str, int]] = {}
    tree = context.change.tree
    for path in tree.under(".", f".{suffix}"):
        for match in _DERIVES.finditer(tree.read_source(path)):
            for base in re.findall(r"\w+", match[1] or match[2] or ""):
                found.setdefault(base, {}).setdefault(path, match.end())
    return found


@functools.cache
def _last_definitions(path: str, context: GuardContext) -> dict[str, int]:
    return {m[1]: m.start(1) for m in _DEFINES.finditer(context.change.tree.read_source(path))}


def _may_decline(function: Function) -> bool:
    """A member that an interface demands, and that this type has no use for."""
    is_explicit = any(
        part.type == "explicit_interface_specifier" for part in syntax.parts(function.node)
    )
    is_special = function.name.startswith("__") and function.name not in ("__init__", "__call__")
    return is_explicit or is_special or function.name in ("ConvertBack", "Reset")
