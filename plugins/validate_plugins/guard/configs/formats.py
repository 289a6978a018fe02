"""Each format of settings as rows of keys, a value and a line. A list gives a row per item."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from validate_core.api import settings

Row = tuple[tuple[str, ...], str, int]

_COMMAND_KEYS = ("addopts", "commands", "exclude_lines", "exclude_also")
_GRADLE_PIECE = re.compile(
    r"""//[^\n]*|/\*.*?\*/|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|[{}\n;]|[^{}\n;"'/]+|.""", re.S
)
_QUOTED = re.compile(r"""(["'])(.*?)\1""")


lines, yaml, json = settings.line_rows, settings.yaml_rows, settings.json_rows


def toml(content: str) -> Iterator[Row]:
    # What one of mypy's overrides says holds for its modules alone.
    return settings.toml_rows(content, scope_keys=("module",))


def ini(content: str) -> Iterator[Row]:
    return settings.ini_rows(content, unsplit_keys=_COMMAND_KEYS)


def xml(content: str) -> Iterator[Row]:
    return settings.xml_rows(content, key_of=_xml_key)


def _xml_key(element: Any) -> str:
    """A Maven plugin goes by its artifact, and a JaCoCo limit by what it counts."""
    if element.tag == "plugin":
        return str(element.findtext("artifactId") or element.tag)
    if element.tag == "limit":
        return f"limit {element.findtext('counter') or 'INSTRUCTION'}"
    return str(element.tag)


def script(content: str) -> Iterator[Row]:
    """The literals of a JavaScript or TypeScript file, under the keys and calls around them."""
    from validate_core.api import syntax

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
