"""How a language's syntax trees divide into statements. See docs/api/languages.md."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tree_sitter import Node

_HEADER_ENDINGS = ("identifier", "_name", "modifier", "modifiers", "_clause")


class StatementRules:
    """Tells new code from code that was only moved, commented or annotated.

    The collections hold node types. Without `blocks`, files are read by their brackets instead.
    """

    #: Lists of statements, and lists of a type's members.
    blocks: Collection[str] = ()
    member_lists: Collection[str] = ()
    #: Nodes whose block doesn't count as nesting, such as a class.
    containers: Collection[str] = ()
    #: Parts of a statement that count as statements, such as `else` and `case`.
    clauses: Collection[str] = ()
    #: Nodes that are named like declarations, but are only a part of one.
    fragments: Collection[str] = ()
    #: Expressions that make the variable that they are assigned to a function.
    function_values: Collection[str] = ()
    #: Nodes that never run, such as comments and types.
    inert: Collection[str] = ()
    #: Nodes that only hold others, such as a namespace, and the lists in their headers.
    holders: Collection[str] = ()
    header_lists: Collection[str] = ()
    #: Members that run only if one of `bodies` is inside them, outside `annotation_lists`.
    members: Collection[str] = ()
    bodies: Collection[str] = ()
    annotation_lists: Collection[str] = ()
    #: What coverage counts as a function, and as a choice of two ways, where no report does.
    functions: Collection[str] = ()
    decisions: Collection[str] = ()
    #: Matches all the tokens, joined by spaces, of a statement that moved code needs around it.
    wiring: bytes = rb"(import|from) .*|(final )?class \w+( :)?"

    def is_inert(self, node: Node, parent: Node) -> bool:
        """Return whether nothing in `node` can run."""
        kind = node.type
        if kind in self.inert:
            return True
        is_header = parent.type in self.holders and (
            kind.endswith(_HEADER_ENDINGS) or kind in self.header_lists
        )
        if is_header and self.is_holder(parent):
            return True
        if kind == "expression_statement":
            return node.named_child_count == 1 and _is_bare_string(node.named_children[0])
        return kind in self.members and not self.has_body(node)

    def is_holder(self, node: Node) -> bool:
        """Return whether `node` only holds other statements, and is none itself."""
        return node.is_named and node.type in self.holders

    def has_body(self, member: Node) -> bool:
        """Return whether a member has a body or an initial value."""
        pending = member.children[:]
        while pending:
            node = pending.pop()
            if node.type in self.bodies:
                return True
            if node.type not in self.annotation_lists:
                pending += node.children
        return False

    def runs_at_top_level(self, tokens: Sequence[bytes]) -> bool:
        """Return whether an unindented statement runs, in a file that is read by its brackets."""
        return True


def _is_bare_string(node: Node) -> bool:
    """Return whether an expression is a docstring or a directive such as "use strict"."""
    if node.type == "concatenated_string":
        return all(map(_is_bare_string, node.named_children))
    return node.type == "string" and all(child.type != "interpolation" for child in node.children)
