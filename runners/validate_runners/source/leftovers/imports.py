"""Imported names that their file never uses."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping

from validate_core.api import syntax
from validate_runners.source.code_file import CodeFile
from validate_runners.source.mentions import WORD

#: A linter's exception says that the import is there for its effect.
_EXCUSED = re.compile(r"(?i)noqa(?!:)|noqa:.*F401|unused-import|no-unused-(vars|imports)")
_DOC_REFERENCE = re.compile(r"\{[^{}]*\}|@(?:see|throws|exception)\s+\w+|@jsx\w*\s+\w+|type:.*")
_IMPORT = re.compile(r"\bimport\s[^'\"<]*['\"].*?['\"]")
_QUOTING_TYPES = ("type", "subscript")
_QUOTING_CALL = re.compile(r"(\w+\.)?(cast|TypeVar)\(|__all__|\w+: (\w+\.)?TypeAlias")


def unused(file: CodeFile) -> Iterator[tuple[int, str]]:
    bound_by = BINDINGS[file.source.language.name]
    statements = [each for each in file.nodes() if each.type in file.queries.imports]
    used = set(_used_names(file)) if statements else set()
    if not syntax.can_parse(file.path):
        used.update(_used_in_template(file.whole_text()))
    for statement in statements:
        for name in bound_by(file, statement):
            line, word = syntax.line_of(name), syntax.text(name)
            remarks = file.lines[line - 1] + file.lines[syntax.line_of(statement) - 1]
            if word not in used and not _EXCUSED.search(remarks):
                yield line, f"`{word}` is imported and never used"


def _python(file: CodeFile, statement: syntax.Node) -> Iterator[syntax.Node]:
    # A package or a class imports in order to offer the name.
    is_offered = file.path.endswith("__init__.py") or file.queries.class_of(statement)
    if is_offered or statement.type == "future_import_statement":
        return
    for each in statement.children_by_field_name("name"):
        alias = syntax.field(each, "alias")
        if alias is None:
            yield each.named_children[0]
        elif syntax.text(alias) != syntax.name_of(each):
            yield alias


def _javascript(file: CodeFile, statement: syntax.Node) -> Iterator[syntax.Node]:
    for each in syntax.find(statement, ("identifier",)):
        if syntax.field(each.parent, "alias") in (None, each):
            yield each


def _java(file: CodeFile, statement: syntax.Node) -> Iterator[syntax.Node]:
    if name := syntax.field(syntax.parts(statement)[-1], "name"):
        yield name


#: The names that an import binds. Other languages import what only a compiler can trace.
BINDINGS: Mapping[str, Callable[[CodeFile, syntax.Node], Iterator[syntax.Node]]] = {
    "python": _python,
    "javascript": _javascript,
    "java": _java,
}


def _used_names(file: CodeFile) -> Iterator[str]:
    for node in syntax.walk(file.source.root, prune=file.queries.imports):
        if node.type.endswith("identifier") and not _is_member(node):
            yield syntax.text(node)
        elif node.type.endswith("comment"):
            yield from WORD.findall(" ".join(_DOC_REFERENCE.findall(syntax.text(node))))
        elif node.type == "string" and _may_name_types(node):
            yield from WORD.findall(syntax.text(node))
        elif node.type.startswith("jsx_"):
            yield "React"


def _used_in_template(component: str) -> Iterator[str]:
    """Yield the words of a component, less its imports. `<my-tag>` may mean `MyTag`."""
    for word in re.findall(r"\w+(?:-\w+)*", _IMPORT.sub("", component)):
        first, *others = word.split("-")
        rest = "".join(map(str.title, others))
        yield from (first, *others, first + rest, first.title() + rest)


def _is_member(name: syntax.Node) -> bool:
    return name.type == "property_identifier" or syntax.field(name.parent, "attribute") == name


def _may_name_types(string: syntax.Node) -> bool:
    return any(
        each.type in _QUOTING_TYPES
        or (each.type.endswith(("call", "assignment")) and _QUOTING_CALL.match(syntax.text(each)))
        for each in syntax.ancestors(string)
    )
