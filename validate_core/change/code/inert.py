"""The parts of a syntax tree that never run: comments, types and bare declarations."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tree_sitter import Node

_VISIBILITY = {"public", "private", "protected", "internal"}
_ALWAYS = {
    "python": {"comment", "type_parameter", "line_continuation", "->"},
    "javascript": {
        *("comment", "hash_bang_line", "empty_statement", "import_statement", "export"),
        *("interface_declaration", "type_alias_declaration", "ambient_declaration"),
        *("function_signature", "method_signature", "abstract_method_signature"),
        *("index_signature", "implements_clause", "type_parameters", "type_arguments"),
        *("type_annotation", "type_predicate_annotation", "asserts_annotation"),
        *("accessibility_modifier", "override_modifier", "readonly"),
    },
    "java": {
        *("line_comment", "block_comment", "annotation", "marker_annotation", *_VISIBILITY),
        *("package_declaration", "import_declaration", "module_declaration"),
        *("annotation_type_declaration", "constant_declaration"),
    },
    "csharp": {
        *("comment", "attribute_list", "global_attribute", "using_directive", *_VISIBILITY),
        *("enum_declaration", "delegate_declaration", "extern_alias_directive"),
        *("preproc_region", "preproc_endregion", "preproc_pragma", "preproc_nullable"),
    },
}
_MEMBERS = {
    *("method_declaration", "field_declaration", "event_field_declaration"),
    *("public_field_definition", "field_definition"),
}
#: With no body these run in a class, where the compiler writes one, but not in an interface.
_PROPERTIES = {"property_declaration", "indexer_declaration", "event_declaration"}
_BODIES = {"block", "arrow_expression_clause", "=", "decorator"}
_HOLDERS = {
    "python": {"decorated_definition"},
    "javascript": {"internal_module", "module"},
    "java": {"interface_declaration", "switch_block_statement_group"},
    "csharp": {
        *("namespace_declaration", "file_scoped_namespace_declaration", "interface_declaration"),
        *("class_declaration", "struct_declaration", "global_statement"),
        *("preproc_if", "preproc_elif", "preproc_else", "preproc_endif"),
    },
}
_BASES = {"base_list", "extends_interfaces", "permits", "type_parameter_list", "type_parameters"}


def is_inert(node: Node, parent: Node, language: str) -> bool:
    kind = node.type
    if kind in _ALWAYS[language] or _is_header_of_holder(node, parent, language):
        return True
    if kind == "expression_statement":
        return node.named_child_count == 1 and _is_bare_string(node.named_children[0])
    if kind in _MEMBERS:
        return _has_modifier(node, b"const") or not _has_body(node)
    if kind in _PROPERTIES:
        is_promised = parent.parent is not None and parent.parent.type == "interface_declaration"
        return (is_promised or _has_modifier(node, b"abstract")) and not _has_body(node)
    if language == "python":
        return _is_annotation(node, parent)
    return language == "javascript" and _is_erased(node, parent)


def only_holds_others(node: Node, language: str) -> bool:
    """A namespace, an interface, or a C# class with no primary constructor."""
    if not node.is_named or node.type not in _HOLDERS[language]:
        return False
    return not any(child.type == "parameter_list" for child in node.children)


def _is_header_of_holder(node: Node, parent: Node, language: str) -> bool:
    if parent.type not in _HOLDERS[language]:
        return False
    is_header = node.type.endswith(("identifier", "_name", "modifier", "modifiers", "_clause"))
    is_header = is_header or node.type in _BASES
    return is_header and only_holds_others(parent, language)


def _is_bare_string(node: Node) -> bool:
    """A docstring, or "use strict"."""
    if node.type == "concatenated_string":
        return all(map(_is_bare_string, node.named_children))
    return node.type == "string" and all(c.type != "interpolation" for c in node.children)


def _is_annotation(node: Node, parent: Node) -> bool:
    if node.type == ":":
        return parent.type in ("typed_parameter", "typed_default_parameter", "assignment")
    # `Annotated[int, Field(gt=0)]` does something.
    return node.type == "type" and b"(" not in (node.text or b"")


def _is_erased(node: Node, parent: Node) -> bool:
    """What leaves no statement behind once TypeScript and modules are compiled."""
    if node.type == "export_statement":
        return any(child.type in ("export_clause", "from") for child in node.children)
    if node.type == "enum_declaration":
        return node.children[0].type == "const"
    if parent.type in ("as_expression", "satisfies_expression", "non_null_expression"):
        return node.start_byte > parent.start_byte
    marks = (("?", "optional_parameter"), ("default", "export_statement"))
    return (node.type, parent.type) in marks


def _has_modifier(member: Node, word: bytes) -> bool:
    return any(child.type == "modifier" and child.text == word for child in member.children)


def _has_body(member: Node) -> bool:
    waiting = member.children[:]
    while waiting:
        node = waiting.pop()
        if node.type in _BODIES:
            return True
        if node.type not in ("modifiers", "attribute_list"):
            waiting += node.children
    return False
