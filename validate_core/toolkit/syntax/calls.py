"""Calls, member accesses and decorations, as chains of names."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping, Sequence

from tree_sitter import Node

from validate_core.toolkit.syntax.node_roles import ASSIGNMENTS, CALLS, FUNCTIONS, node_types
from validate_core.toolkit.syntax.nodes import (
    ancestors,
    field,
    name_of,
    parts,
    text,
    unwrap,
    with_annotations,
)

_MEMBERS = node_types("members")
_ANNOTATIONS = node_types("annotations")
_ANNOTATION_LISTS = node_types("annotation_lists")
_LEADING_ANNOTATIONS = node_types("leading_annotations")
_DECORATED = node_types("decorated")
_DECORATORS = node_types("decorators")
_GENERIC_NAMES = node_types("generic_names")
_SELF_REFERENCES = node_types("self_references")
_ARGUMENT_WRAPPERS = node_types("argument_wrappers")


@dataclasses.dataclass(frozen=True)
class Link:
    """One name of a chain such as `cart.items().first(3)`, with its arguments if it is called."""

    #: Empty where something other than a name is called or asked for a member.
    name: str
    called: bool = False
    arguments: Sequence[Node] = ()
    keywords: Mapping[str, Node] = dataclasses.field(default_factory=dict)
    #: The expression that ends with this link.
    node: Node | None = None


def chain(node: Node) -> list[Link]:
    """Return the links of an expression or a decoration, from the left."""
    links: list[Link] = []
    current: Node | None = node
    while current is not None:
        link, current = _last_link(unwrap(current))
        links.append(link)
    return links[::-1]


def dotted(node: Node) -> str:
    """Return the names of a chain joined by dots: "cart.items.first"."""
    return ".".join(link.name for link in chain(node) if link.name)


def decorations(definition: Node) -> list[Node]:
    """Return the decorators or annotations of a function or class, each fit for `chain`."""
    parent = definition.parent
    if parent and parent.type in _DECORATED:
        decorators = (parts(each) for each in parts(parent) if each.type in _DECORATORS)
        return [inside[0] for inside in decorators if inside]
    if leading := with_annotations(definition)[:-1]:
        return leading
    lists = (each for each in parts(definition) if each.type in _ANNOTATION_LISTS)
    return [item for each in lists for item in parts(each) if item.type in _ANNOTATIONS]


def enclosing_names(node: Node) -> list[str]:
    """Return the names of the functions and the calls around the node, from the inside out."""
    names = []
    for each in ancestors(node):
        if each.type in CALLS:
            names.append(dotted(each))
        elif each.type in FUNCTIONS:
            names.append(name_of(each))
    return names


def _last_link(node: Node) -> tuple[Link, Node | None]:
    """Return the last link of a chain, and the expression before it."""
    if node.type in _LEADING_ANNOTATIONS and parts(node):
        return _leading_annotation(node), None
    # One grammar's type for an annotation is another's for a member, which has an object.
    if node.type in _ANNOTATIONS and not field(node, "object"):
        return _annotation(node), None
    if node.type not in CALLS:
        name, rest = _member(node)
        return Link(name, node=node), rest
    callee = field(node, "function")
    if callee is None:
        name, rest = text(field(node, "name")), field(node, "object")
    elif unwrap(callee).type in CALLS:
        name, rest = "", callee
    else:
        name, rest = _member(unwrap(callee))
    return Link(name, True, *_arguments(field(node, "arguments")), node), rest


def _annotation(node: Node) -> Link:
    """Name the annotation in its shortest spelling: "Skip" for `Tools.SkipAttribute`."""
    name = text(field(node, "name")).rpartition(".")[2].removesuffix("Attribute")
    listed = next((part for part in parts(node) if part.type.endswith("argument_list")), None)
    return Link(name, True, *_arguments(listed, in_annotation=True), node)


def _leading_annotation(node: Node) -> Link:
    """Return the link for a node such as `#[tools::skip(…)]`, which wraps a name and arguments."""
    inner = parts(node)[0]
    name, _ = _member(next(iter(parts(inner)), inner))
    return Link(name, True, *_arguments(field(inner, "arguments")), node)


def _member(node: Node) -> tuple[str, Node | None]:
    """Return the expression's own name, and what it is a member of."""
    owner = None
    if node.type in _MEMBERS:
        owner = field(node, "object", "expression", "operand", "value", "path")
        node = field(node, "attribute", "property", "field", "name") or node
    if node.type in _GENERIC_NAMES:
        node = parts(node)[0]
    is_name = node.type.endswith("identifier") or node.type in _SELF_REFERENCES
    return text(node) if is_name else "", owner


def _arguments(
    listed: Node | None, *, in_annotation: bool = False
) -> tuple[list[Node], dict[str, Node]]:
    """Return the positional arguments and the named ones."""
    if listed is not None and "argument" not in listed.type:
        # A lone argument without parentheses of its own, such as a tagged template.
        return [listed], {}
    positional, keywords = [], {}
    for argument in parts(listed):
        name, value = None, argument
        if argument.type in _ARGUMENT_WRAPPERS:
            name = field(argument, "name", "key")
            value = next(reversed(parts(argument)), argument)
            if in_annotation and value.type in ASSIGNMENTS:
                name, value = field(value, "left"), field(value, "right") or value
        if name:
            keywords[text(name)] = value
        else:
            positional.append(value)
    return positional, keywords
