"""Calls, member accesses and decorations, as chains of names."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from dataclasses import field as default

from validate_plugins.guard.syntax.nodes import Node, field, kinds, parts, text, unwrap

CALLS = kinds("call call_expression method_invocation invocation_expression")
_MEMBERS = kinds("attribute member_expression field_access member_access_expression")
_ANNOTATIONS = kinds("annotation marker_annotation")


@dataclass(frozen=True)
class Link:
    """One name of `expect(total).to.equal(3)`, with its arguments if it is called."""

    #: Empty where something other than a name is called or asked for a member.
    name: str
    called: bool = False
    arguments: Sequence[Node] = ()
    keywords: Mapping[str, Node] = default(default_factory=dict)
    #: The expression that ends with it.
    node: Node | None = None


def chain(node: Node) -> list[Link]:
    """The links of an expression or a decoration, from the left."""
    links: list[Link] = []
    current: Node | None = node
    while current is not None:
        link, current = _last_link(unwrap(current))
        links.append(link)
    return links[::-1]


def dotted(node: Node) -> str:
    """`pytest.mark.skip`, for `@pytest.mark.skip(reason="…")`."""
    return ".".join(link.name for link in chain(node) if link.name)


def decorations(definition: Node) -> list[Node]:
    """The decorators, annotations or attributes of a function or class, each fit for `chain`."""
    parent = definition.parent
    if parent and parent.type == "decorated_definition":
        return [
            parts(each)[0] for each in parts(parent) if each.type == "decorator" and parts(each)
        ]
    holders = (each for each in parts(definition) if each.type in ("modifiers", "attribute_list"))
    marks = (mark for holder in holders for mark in parts(holder))
    return [mark for mark in marks if mark.type in _ANNOTATIONS or mark.type == "attribute"]


def _last_link(node: Node) -> tuple[Link, Node | None]:
    if node.type in _ANNOTATIONS or (node.type == "attribute" and not field(node, "object")):
        name = text(field(node, "name")).rpartition(".")[2].removesuffix("Attribute")
        listed = next((part for part in parts(node) if part.type.endswith("argument_list")), None)
        return Link(name, True, *_arguments(listed), node), None
    if node.type not in CALLS:
        name, rest = _member(node)
        return Link(name, node=node), rest
    if node.type == "method_invocation":
        name, rest = text(field(node, "name")), field(node, "object")
    else:
        callee = field(node, "function")
        name, rest = _member(unwrap(callee)) if callee else ("", None)
        rest = callee if callee and unwrap(callee).type in CALLS else rest
    return Link(name, True, *_arguments(field(node, "arguments")), node), rest


def _member(node: Node) -> tuple[str, Node | None]:
    """Its own name, and what it is a member of."""
    owner = None
    if node.type in _MEMBERS:
        owner = field(node, "object", "expression")
        node = field(node, "attribute", "property", "field", "name") or node
    if node.type == "generic_name":
        node = parts(node)[0]
    is_name = node.type.endswith("identifier") or node.type in ("this", "super")
    return text(node) if is_name else "", owner


def _arguments(listed: Node | None) -> tuple[list[Node], dict[str, Node]]:
    if listed is not None and "argument" not in listed.type:
        return [listed], {}
    positional, keywords = [], {}
    for argument in parts(listed):
        is_wrapped = "argument" in argument.type or argument.type == "element_value_pair"
        value = parts(argument)[-1] if is_wrapped and parts(argument) else argument
        name = field(argument, "name", "key") if is_wrapped else None
        if argument.type == "attribute_argument" and value.type == "assignment_expression":
            name, value = field(value, "left"), field(value, "right") or value
        if name:
            keywords[text(name)] = value
        else:
            positional.append(value)
    return positional, keywords
