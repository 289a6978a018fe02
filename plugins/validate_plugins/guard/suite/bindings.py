"""What names stand for: assignments and imports."""

from __future__ import annotations

import bisect
import functools
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from validate_plugins.guard.syntax import (
    FUNCTIONS,
    Node,
    Source,
    ancestors,
    chain,
    field,
    find,
    parts,
    string,
    text,
    unwrap,
)
from validate_plugins.guard.syntax.nodes import BLOCKS, kinds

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
    node: Node
    module: str
    #: Each name that it binds, with the part of the statement that does so.
    bound: Mapping[str, Node]


def sides(assignment: Node) -> tuple[Node | None, Node | None]:
    """What is assigned to, and the value."""
    target, value = field(assignment, "left", "name"), field(assignment, "right", "value")
    inside = parts(assignment)
    if value is None and len(inside) > 1 and any(c.type == "=" for c in assignment.children):
        value = inside[-1]
    return target, value


def local_value(node: Node) -> Node:
    """What a local variable was given, if nothing can have touched it since; else `node`."""
    node = unwrap(node)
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
    return unwrap(value) if value and target == uses[earlier - 1] and is_straight else node


def _block_of(node: Node) -> Node | None:
    return next((each for each in ancestors(node) if each.type in BLOCKS), None)


def _start(node: Node) -> int:
    return node.start_byte


@functools.cache
def _uses(scope: Node) -> Mapping[bytes | None, Sequence[Node]]:
    uses: dict[bytes | None, list[Node]] = {}
    for name in find(scope, _NAMES):
        uses.setdefault(name.text, []).append(name)
    return uses


@functools.cache
def _is_private(name: bytes | None, scope: Node) -> bool:
    """It is declared in `scope`, and no closure shares it. A field can change in any call."""
    uses = _uses(scope)[name]
    first = uses[0].parent
    is_declared = first is not None and first.type in ("assignment", "variable_declarator")
    return is_declared and not any(
        each.type in FUNCTIONS for use in uses for each in ancestors(use, until=scope)
    )


def any_value(node: Node, source: Source) -> Node:
    """The nearest value that the file gives to a name; else `node`."""
    node = unwrap(node)
    values = _values(source).get(text(node), ()) if node.type == "identifier" else ()
    for index in reversed(range(bisect.bisect_left(values, node.start_byte, key=_start))):
        if values[index].end_byte <= node.start_byte:
            return unwrap(values[index])
    return unwrap(values[0]) if values else node


@functools.cache
def _values(source: Source) -> dict[str, list[Node]]:
    values: dict[str, list[Node]] = {}
    for target, value in map(sides, find(source.root, ASSIGNMENTS)):
        if target and value:
            values.setdefault(text(target), []).append(value)
    return values


@functools.cache
def imports_of(source: Source | None) -> Sequence[Import]:
    """Those at the top level of the file."""
    if source is None:
        return ()
    statements = (node for node in parts(source.root) if node.type in _IMPORTS)
    read = {"python": _python_import, "javascript": _js_import}.get(source.language, _plain_import)
    return [found for statement in statements for found in read(statement)]


@functools.cache
def imported_from(source: Source | None) -> Mapping[str, str]:
    return {name: each.module for each in imports_of(source) for name in each.bound}


def module_stem(module: str) -> str:
    """ "cart", for "shop.cart" and for "../src/cart.js"."""
    bare = re.sub(r"(/index)?(\.[cm]?[jt]sx?)?$", "", module)
    return re.split(r"[./]", bare)[-1]


def _python_import(statement: Node) -> Iterator[Import]:
    names = statement.children_by_field_name("name")
    bound = {text(field(name, "alias") or name).partition(".")[0]: name for name in names}
    module = field(statement, "module_name") or (names and (field(names[0], "name") or names[0]))
    yield Import(statement, text(module or None), bound)


def _js_import(statement: Node) -> Iterator[Import]:
    module, clause = string(field(statement, "source")), next(iter(parts(statement)), None)
    if statement.type != "import_statement":
        if clause is None or len(parts(statement)) > 1:
            return
        clause, value = sides(clause)
        first = chain(value)[0] if value else None
        if not (first and first.name == "require" and first.arguments):
            return
        module = string(first.arguments[0])
    specifiers = find(clause, _SPECIFIERS, prune=_SPECIFIERS) if clause else ()
    bound = {text(field(each, "alias", "value", "name") or each): each for each in specifiers}
    yield Import(statement, module or "", bound)


def _plain_import(statement: Node) -> Iterator[Import]:
    words = re.findall(r"[\w.*]+", text(statement))
    yield Import(
        statement, words[-1], {words[-1].rpartition(".")[2].replace("*", words[-1]): statement}
    )
