"""Each format of settings as rows of keys, a value and a line. A list gives a row per item."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from validate_core.api import YamlNode, parse_xml, parse_yaml

Row = tuple[tuple[str, ...], str, int]

_COMMAND_KEYS = ("addopts", "commands", "exclude_lines", "exclude_also")
_GRADLE_PIECE = re.compile(
    r"""//[^\n]*|/\*.*?\*/|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|[{}\n;]|[^{}\n;"'/]+|.""", re.S
)
_QUOTED = re.compile(r"""(["'])(.*?)\1""")


def lines(content: str) -> Iterator[Row]:
    for number, line in enumerate(content.split("\n"), 1):
        if line.strip() and not line.lstrip().startswith("#"):
            yield ("ignore",), line.strip(), number


def toml(content: str) -> Iterator[Row]:
    import tomllib

    finder = _LineFinder(content)
    for keys, value in _leaves(tomllib.loads(content), ()):
        yield keys, value, finder.line(keys, value)


def ini(content: str) -> Iterator[Row]:
    """Also reads `.properties` and `.editorconfig`, which configparser refuses."""
    section: tuple[str, ...] = ()
    key, depth = "", 0
    for number, line in enumerate(content.split("\n"), 1):
        said, indent = re.sub(r"(^|\s)[#;].*", "", line).strip(), len(line) - len(line.lstrip())
        if not said:
            continue
        if not (key and indent > depth):
            if said.startswith("[") and said.endswith("]"):
                section, key = tuple(said[1:-1].split(":")), ""
                continue
            key, said, *_ = (*re.split(r"\s*[=:]\s*", said, maxsplit=1), "")
            depth = indent
        for item in [said] if key in _COMMAND_KEYS else said.split(","):
            if item := item.strip(" \\"):
                yield (*section, key), item, number


def yaml(content: str) -> Iterator[Row]:
    return _yaml_rows(parse_yaml(content, "settings"), ())


def xml(content: str) -> Iterator[Row]:
    finder = _LineFinder(content)
    for keys, value in _xml_leaves(parse_xml(content.encode(), "settings"), ()):
        yield keys, value, finder.line(keys, value)


def json(content: str) -> Iterator[Row]:
    """Read as JavaScript, since tools allow comments and last commas."""
    return script(f"({content}\n)")


def script(content: str) -> Iterator[Row]:
    """The literals of a JavaScript or TypeScript file, under the keys and calls around them."""
    from validate_plugins.guard import syntax

    source = syntax.parse("settings.ts", content.encode())
    stack: list[tuple[syntax.Node, tuple[str, ...]]] = [(source.root, ())] if source else []
    while stack:
        node, keys = stack.pop()
        inside = syntax.parts(node)
        if node.type == "pair" and len(inside) == 2:
            stack.append((inside[1], (*keys, syntax.string(inside[0]) or syntax.text(inside[0]))))
        elif node.type in syntax.STRINGS:
            yield keys, syntax.string(node) or "", syntax.line_of(node)
        elif node.type in ("member_expression", "unary_expression") or not inside:
            if node.type not in ("array", "object", "arguments", "program"):
                yield keys, syntax.quote(node), syntax.line_of(node)
        elif node.type != "import_statement":
            if node.type in syntax.CALLS and "gnore" in syntax.text(inside[0]):
                keys, inside = (*keys, "ignores"), inside[1:]
            stack.extend((part, keys) for part in reversed(inside))


def gradle(content: str) -> Iterator[Row]:
    """Statements such as `minimum = 0.8` and `exclude "a/**"`, under the blocks around them."""
    blocks: list[str] = []
    statement, number = "", 1
    for piece in _GRADLE_PIECE.findall(content + "\n"):
        is_open = statement.count("(") + statement.count("[") > sum(map(statement.count, ")]"))
        if piece == "{":
            blocks.append(" ".join(re.findall(r"\w+", statement)))
        elif piece in ("}", ";") or (piece == "\n" and not is_open):
            if match := re.match(r"\s*([\w.]+?)(?:\.set)?[\s=+(]+(.+)", statement, re.S):
                values = [m[2] for m in _QUOTED.finditer(match[2])] or [match[2].strip(" )")]
                yield from (((*blocks, *match[1].split(".")), each, number) for each in values)
            blocks = blocks[:-1] if piece == "}" else blocks
        if piece in ("{", "}", ";") or (piece == "\n" and not is_open):
            statement = ""
        elif not piece.startswith(("//", "/*")):
            statement = (statement + piece)[-4000:]
        number += piece.count("\n")


def _leaves(value: Any, keys: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], str]]:
    if isinstance(value, dict):
        # What one of mypy's overrides says holds for its modules alone.
        scope = (str(value["module"]),) if "module" in value else ()
        for key, inner in value.items():
            if key != "module":
                yield from _leaves(inner, (*keys, *scope, key))
    elif isinstance(value, list):
        for inner in value:
            yield from _leaves(inner, keys)
    else:
        yield keys, str(value).lower() if isinstance(value, bool) else str(value)


def _yaml_rows(node: YamlNode, keys: tuple[str, ...]) -> Iterator[Row]:
    if node.is_mapping:
        for key, inner in node.mapping().items():
            yield from _yaml_rows(inner, (*keys, key))
    elif node.is_list:
        for inner in node.items():
            yield from _yaml_rows(inner, keys)
    elif not node.is_empty:
        yield keys, node.text(), node.line


def _xml_leaves(element: Any, keys: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], str]]:
    """A Maven plugin goes by its artifact, and a JaCoCo limit by what it counts."""
    name = element.tag
    if name == "plugin":
        name = element.findtext("artifactId") or name
    elif name == "limit":
        name = f"limit {element.findtext('counter') or 'INSTRUCTION'}"
    keys = (*keys, name.strip())
    for attribute, value in element.attrib.items():
        yield (*keys, attribute), value
    for item in re.split("[;,]", element.text or ""):
        if item.strip():
            yield keys, item.strip()
    for child in element:
        yield from _xml_leaves(child, keys)


class _LineFinder:
    """Lines for parsers that give none. Values come in the file's order, with few exceptions."""

    def __init__(self, content: str) -> None:
        self._content = content
        self._keys: tuple[str, ...] = ()
        self._at, self._line = 0, 1

    def line(self, keys: tuple[str, ...], value: str) -> int:
        fresh = [key for at, key in enumerate(keys) if self._keys[: at + 1] != keys[: at + 1]]
        self._keys = keys
        for word in (*fresh[-2:], value):
            at = self._content.find(word, self._at)
            if at < 0 and (at := self._content.find(word)) >= 0:
                self._at, self._line = 0, 1
            if at >= 0:
                self._line += self._content.count("\n", self._at, at)
                self._at = at
        return self._line
