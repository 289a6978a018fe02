"""What the measures of source code ask about a language. See docs/api/source-queries.md."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import TYPE_CHECKING

from validate_core.host.languages import NEVER
from validate_core.toolkit import syntax
from validate_core.toolkit.syntax import Node, Source

if TYPE_CHECKING:
    from validate_core.change.tree import Tree


class SourceQueries:
    """Subclass it, and return an instance from `Language.source_queries`."""

    #: Node types. A function is measured by itself, and a lambda with the function around it.
    functions: Collection[str] = ()
    lambdas: Collection[str] = ()
    classes: Collection[str] = ()
    imports: Collection[str] = ()
    ifs: Collection[str] = ("if_statement",)
    else_ifs: Collection[str] = ()
    loops: Collection[str] = ()
    switches: Collection[str] = ()
    cases: Collection[str] = ()
    handlers: Collection[str] = ()
    ternaries: Collection[str] = ()
    logical_operations: Collection[str] = ("binary_expression",)
    #: What else may add a path, and what may jump to a label.
    other_branches: Collection[str] = ()
    jumps: Collection[str] = ()

    #: Patterns for whole names: what is called by convention, and decorators that register nothing.
    conventional_functions: str = "main"
    conventional_methods: str = NEVER
    plain_decorators: str = NEVER
    #: Matches the whole name of a base class that calls no method of its subclasses.
    plain_bases: str = NEVER
    #: Matches in a function that reads its parameters without naming them.
    reads_all_parameters: str = NEVER
    #: Matches at the start of a comment that documents what follows it.
    doc_comment: str = r"/\*\*"
    #: The name of a constructor, unless it is that of its class.
    constructor: str = ""
    #: A method can call another without naming its object.
    has_implicit_receiver: bool = False

    def parse(self, path: str, content: bytes) -> Source | None:
        """Return the file's code, which may be only a part of it."""
        return syntax.parse(path, content)

    def name(self, definition: Node) -> Node | None:
        return syntax.field(definition, "name")

    def class_of(self, definition: Node) -> Node | None:
        """Return the class that it is a member of."""
        for each in syntax.ancestors(definition):
            if each.type in self.classes:
                return each
            if each.type in self.functions or each.type in self.lambdas:
                break
        return None

    def owner(self, definition: Node) -> str:
        """Return the name of the type that it is a member of."""
        holder = self.class_of(definition)
        return syntax.text(self.name(holder)) if holder else ""

    def body(self, function: Node) -> Node | None:
        return syntax.field(function, "body")

    def parameters(self, function: Node) -> Sequence[Node]:
        """Return a node for each but the receiver: its identifier, if it ought to be read."""
        listed = syntax.parts(syntax.field(function, "parameters"))
        return [syntax.field(each, "name") or each for each in listed]

    def is_prose(self, node: Node) -> bool:
        """Return whether it is a comment, or a string that serves as one."""
        return node.type.endswith("comment")

    def adds_path(self, node: Node) -> bool:
        """Return whether one of `cases` or `other_branches` adds a path, as no default does."""
        return True

    def is_wrapper(self, function: Node, has_branches: bool) -> bool:
        """Return whether the functions inside it add nothing to its cognitive complexity."""
        return False

    def is_public(self, definition: Node) -> bool:
        """Return whether it is declared for use outside its file or class."""
        return True

    def documentation(self, definition: Node) -> str:
        """Return its doc comment."""
        found, last = [], definition
        while (each := last.prev_named_sibling) and not _is_apart(each, last, self.doc_comment):
            if each.type.endswith("comment"):
                found.append(syntax.text(each))
            elif not each.type.startswith(("attribute", "decorator")):
                break
            last = each
        return "\n".join(each for each in reversed(found) if re.match(self.doc_comment, each))

    def bases(self, holder: Node) -> Sequence[str]:
        """Return the names of a class's bases whose methods it may override without saying so."""
        return ()

    def overrides(self, function: Node) -> bool:
        """Return whether it says that it overrides or implements another."""
        return False

    def may_override(self, function: Node) -> bool:
        """Return whether its modifiers let it override another without saying so."""
        return True

    def decorators(self, definition: Node) -> Iterator[str]:
        """Yield the dotted names of its decorators or annotations."""
        return map(syntax.dotted, syntax.decorations(definition))

    def is_called_implicitly(self, source: Source, function: Node) -> bool:
        """Return whether the language or a framework may call it, though no code names it."""
        is_method = bool(self.owner(function))
        conventional = self.conventional_methods if is_method else self.conventional_functions
        return (
            bool(re.fullmatch(conventional, syntax.text(self.name(function))))
            or self.overrides(function)
            or not all(re.fullmatch(self.plain_decorators, d) for d in self.decorators(function))
        )

    def only_lists_names(self, node: Node) -> bool:
        """Return whether it imports or exports names, which is no use of them."""
        return node.type in self.imports

    def is_default_export(self, source: Source, function: Node) -> bool:
        """Return whether whatever imports its file gets it, under any name."""
        return False

    def exports(self, tree: Tree, sources: Sequence[Source]) -> Callable[[Source, Node], bool]:
        """Return a test for whether a library offers a function to code outside the repository."""
        return lambda source, function: self.is_public(function)


def _is_apart(before: Node, after: Node, doc_comment: str) -> bool:
    """Where any comment can be documentation, a blank line or code before it says it is none."""
    if not re.match(doc_comment, "// "):
        return False
    previous = before.prev_named_sibling
    is_trailing = previous is not None and previous.end_point[0] == before.start_point[0]
    return is_trailing or after.start_point[0] - before.end_point[0] > 1
