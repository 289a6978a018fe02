"""What names stand for: assignments and imports."""

from __future__ import annotations

import bisect
import functools
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from validate_core.api import syntax
from validate_plugins.guard.suite.definitions import kinds

ASSIGNMENTS = kinds("assignment assignment_expression variable_declarator")
_NAMES = kinds("identifier shorthand_property_identifier")
_IMPORTS = kinds(
    "import_statement import_from_statement import_declaration using_directive"
    " lexical_declaration variable_declaration"
)
_SPECIFIERS = kinds(
    "import_specifier shorthand_property_identifier_pattern pair_pattern identifier"
)


@dataclass(frozen=True)
class Import:
    node: syntax.Node
    module: str
    #: Each name that it binds, with the part of the statement that does so.
    bound: Mapping[str, syntax.Node]


def sides(assignment: syntax.Node) -> tuple[syntax.Node | None, syntax.Node | None]:
    """What is assigned to, and the value."""
    target, value = (
        syntax.field(assignment, "left", "name"),
        syntax.field(assignment, "right", "value"),
    )
    inside = syntax.parts(assignment)
    if value is None and len(inside) > 1 and any(c.type == "=" for c in assignment.children):
        value = inside[-1]
    return target, value


def local_value(node: syntax.Node) -> syntax.Node:
    """What a local variable was given, if nothing can have touched it since; else `node`."""
    node = syntax.unwrap(node)
    scope = _block_of(node) if node.type == "identifier" else None
    if scope is None:
        return node
    uses = _uses(scope)[node.text]
    earlier = bisect.bisect_left(uses, node.start_byte, key=_start)
    holder = uses[earlier - 1].parent if earlier else None
    if holder is None or holder.type not in ASSIGNMENTS or not _is_private(node.text, scope):
        return node
    target, value = sides(holder)
    is_straight = _block_of(holder) == scope
    return syntax.unwrap(value) if value and target == uses[earlier - 1] and is_straight else node


def _block_of(node: syntax.Node) -> syntax.Node | None:
    return next((each for each in syntax.ancestors(node) if each.type in syntax.BLOCKS), None)


def _start(node: syntax.Node) -> int:
    return node.start_byte


@functools.cache
def _uses(scope: syntax.Node) -> Mapping[bytes | None, Sequence[syntax.Node]]:
    uses: dict[bytes | None, list[syntax.Node]] = {}
    for name in syntax.find(scope, _NAMES):
        uses.setdefault(name.text, []).append(name)
    return uses


@functools.cache
def _is_private(name: bytes | None, scope: syntax.Node) -> bool:
    """It is declared in `scope`, and no closure shares it. A field can change in any call."""
    uses = _uses(scope)[name]
    first = uses[0].parent
    is_declared = first is not None and first.type in ("assignment", "variable_declarator")
    return is_declared and not any(
        each.type in syntax.FUNCTIONS for use in uses for each in syntax.ancestors(use, until=scope)
    )


def any_value(node: syntax.Node, source: syntax.Source) -> syntax.Node:
    """The nearest value that the file gives to a name; else `node`."""
    node = syntax.unwrap(node)
    values = _values(source).get(syntax.text(node), ()) if node.type == "identifier" else ()
    for index in reversed(range(bisect.bisect_left(values, node.start_byte, key=_start))):
        if values[index].end_byte <= node.start_byte:
            return syntax.unwrap(values[index])
    return syntax.unwrap(values[0]) if values else node


@functools.cache
def _values(source: syntax.Source) -> dict[str, list[syntax.Node]]:
    values: dict[str, list[syntax.Node]] = {}
    for target, value in map(sides, syntax.find(source.root, ASSIGNMENTS)):
        if target and value:
            values.setdefault(syntax.text(target), []).append(value)
    return values


@functools.cache
def imports_of(source: syntax.Source | None) -> Sequence[Import]:
    """Those at the top level of the file."""
    if source is None:
        return ()
    statements = (node for node in syntax.parts(source.root) if node.type in _IMPORTS)
    read = {"python": _python_import, "javascript": _js_import}.get(
        source.language.name, _plain_import
    )
    return [found for statement in statements for found in read(statement)]


@functools.cache
def imported_from(source: syntax.Source | None) -> Mapping[str, str]:
    return {name: each.module for each in imports_of(source) for name in each.bound}


def module_stem(module: str) -> str:
    """ "cart", for "shop.cart" and for "../src/cart.js"."""
    bare = re.sub(r"(/index)?(\.[cm]?[jt]sx?)?$", "", module)
    return re.split(r"[./]", bare)[-1]


def _python_import(statement: syntax.Node) -> Iterator[Import]:
    names = statement.children_by_field_name("name")
    bound = {
        syntax.text(syntax.field(name, "alias") or name).partition(".")[0]: name for name in names
    }
    module = syntax.field(statement, "module_name") or (
        names and (syntax.field(names[0], "name") or names[0])
    )
    yield Import(statement, syntax.text(module or None), bound)


def _js_import(statement: syntax.Node) -> Iterator[Import]:
    module, clause = (
        syntax.string(syntax.field(statement, "source")),
        next(iter(syntax.parts(statement)), None),
    )
    if statement.type != "import_statement":
        if clause is None or len(syntax.parts(statement)) > 1:
            return
        clause, value = sides(clause)
        first = syntax.chain(value)[0] if value else None
        if not (first and first.name == "require" and first.arguments):
            return
        module = syntax.string(first.arguments[0])
    specifiers = syntax.find(clause, _SPECIFIERS, prune=_SPECIFIERS) if clause else ()
    bound = {
        syntax.text(syntax.field(each, "alias", "value", "name") or each): each
        for each in specifiers
    }
    yield Import(statement, module or "", bound)


def _plain_import(statement: syntax.Node) -> Iterator[Import]:
    words = re.findall(r"[\w.*]+", syntax.text(statement))
    yield Import(
        statement, words[-1], {words[-1].rpartition(".")[2].replace("*", words[-1]): statement}
    )
