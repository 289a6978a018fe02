"""The statements of the languages that we have a grammar for."""

from __future__ import annotations

import functools
import importlib
import itertools
import posixpath
from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from validate_core.change.code import inert
from validate_core.change.code.statement import Statement
from validate_core.change.diff import tokens_of

if TYPE_CHECKING:
    from tree_sitter import Language, Node

#: The language, and the module and function that give its grammar.
_GRAMMARS = {
    (".py",): ("python", "tree_sitter_python", "language"),
    (".js", ".jsx", ".mjs", ".cjs"): ("javascript", "tree_sitter_javascript", "language"),
    (".ts", ".mts", ".cts"): ("javascript", "tree_sitter_typescript", "language_typescript"),
    (".tsx",): ("javascript", "tree_sitter_typescript", "language_tsx"),
    (".java",): ("java", "tree_sitter_java", "language"),
    (".cs",): ("csharp", "tree_sitter_c_sharp", "language"),
}
_BY_SUFFIX = {suffix: grammar for suffixes, grammar in _GRAMMARS.items() for suffix in suffixes}
# Anything larger is generated or data.
_LARGEST = 2_000_000

_BLOCKS = {"block", "statement_block", "constructor_body", "switch_body", "switch_block"}
_MEMBER_LISTS = {"class_body", "interface_body", "declaration_list", "enum_body_declarations"}
_CONTAINERS = {"class_definition", "internal_module", "module"}
_CLAUSES = {
    *("elif_clause", "else_clause", "except_clause", "catch_clause", "finally_clause"),
    *("case_clause", "switch_case", "switch_default", "switch_section", "switch_rule"),
}
_DEFINITIONS = ("_definition", "_declaration")
_FUNCTION_VALUES = {"arrow_function", "function_expression", "generator_function"}


class _Visit(NamedTuple):
    node: Node
    parent: Node
    #: The statement that the text around the node belongs to.
    owner: Statement | None
    depth: int


class _Cut(NamedTuple):
    """The source from here to the next cut belongs to `owner`."""

    offset: int
    line: int
    owner: Statement | None


def language_of(path: str) -> str:
    """TypeScript counts as "javascript". A language with no grammar goes by its suffix."""
    suffix = posixpath.splitext(path)[1]
    return _BY_SUFFIX[suffix][0] if suffix in _BY_SUFFIX else suffix


def statements(path: str, source: bytes) -> list[Statement] | None:
    """None if there is no grammar, or it doesn't understand all of the file."""
    root = _parse(path, source)
    if root is None:
        return None
    texts: dict[Statement, list[bytes]] = defaultdict(list)
    for owner, number, text in _pieces(root, source, language_of(path)):
        texts[owner].append(text)
        if owner.lines[-1:] != [number]:
            owner.lines.append(number)
    for statement, parts in texts.items():
        statement.tokens = tokens_of(b"\n".join(parts))
    return [statement for statement in texts if statement.tokens]


def is_inert_file(path: str, source: bytes) -> bool:
    root = _parse(path, source)
    if root is None:
        return False
    return not any(tokens_of(text) for _, _, text in _pieces(root, source, language_of(path)))


def _parse(path: str, source: bytes) -> Node | None:
    grammar = _BY_SUFFIX.get(posixpath.splitext(path)[1])
    if grammar is None or len(source) > _LARGEST:
        return None
    from tree_sitter import Parser

    root = Parser(_language(*grammar[1:])).parse(source).root_node
    # Safe: the file is then read by its brackets, where all but plain comments is code.
    return None if root.has_error else root


def _pieces(root: Node, source: bytes, language: str) -> Iterator[tuple[Statement, int, bytes]]:
    """The text that can run, a line at a time, with its statement and its line's number."""
    for cut, following in itertools.pairwise(_cuts(root, language)):
        if cut.owner:
            lines = enumerate(source[cut.offset : following.offset].split(b"\n"), cut.line)
            # A lone comma only parts two methods of an object.
            yield from (
                (cut.owner, n, text) for n, text in lines if text.strip() not in (b"", b",")
            )


@functools.cache
def _language(module: str, function: str) -> Language:
    from tree_sitter import Language

    return Language(getattr(importlib.import_module(module), function)())


def _cuts(root: Node, language: str) -> Iterator[_Cut]:
    """Each place, in order, where the source passes from one statement to another or to none."""
    waiting: list[_Visit | _Cut] = [_Visit(c, root, None, 0) for c in reversed(root.children)]
    while waiting:
        step = waiting.pop()
        if isinstance(step, _Cut):
            yield step
            continue
        node, parent, outer, depth = step
        line = node.start_point[0] + 1
        is_inert = inert.is_inert(node, parent, language)
        owner = None if is_inert else _owner(step, language)
        if owner is not outer:
            yield _Cut(node.start_byte, line, owner)
            waiting.append(_Cut(node.end_byte, node.end_point[0] + 1, outer))
        elif owner and line > parent.start_point[0] + 1:
            owner.continues.setdefault(line, parent.start_point[0] + 1)
        if is_inert or not node.child_count:
            continue
        if owner and not owner.name:
            owner.name = _name_defined(node)
        depth += node.type in _BLOCKS and parent.type not in _CONTAINERS
        waiting += (_Visit(child, node, owner, depth) for child in reversed(node.children))


def _owner(visit: _Visit, language: str) -> Statement | None:
    node, kind = visit.node, visit.node.type
    if kind in _BLOCKS or kind in _MEMBER_LISTS or inert.only_holds_others(node, language):
        return None
    if not node.is_named or (language, kind) == ("csharp", "variable_declaration"):
        return visit.owner
    if visit.owner is None or kind in _CLAUSES or kind.endswith(("_statement", *_DEFINITIONS)):
        return Statement(visit.depth, node.end_point[0] + 1)
    return visit.owner


def _name_defined(node: Node) -> str:
    """The name in `def name`, `class Name`, `void name()` or `const name = () =>`."""
    if node.type == "variable_declarator":
        value = node.child_by_field_name("value")
        defines = value is not None and value.type in _FUNCTION_VALUES
    else:
        defines = node.type.endswith(_DEFINITIONS)
        defines = defines and node.child_by_field_name("body") is not None
    name = node.child_by_field_name("name") if defines else None
    return name.text.decode("utf-8", "replace") if name and name.text else ""
