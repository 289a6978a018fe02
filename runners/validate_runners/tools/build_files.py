"""The settings in Maven's and Gradle's build files, as rows for the guard."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from validate_core.api import settings

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

_GRADLE_TOKEN = re.compile(
    r"""//[^\n]*|/\*.*?\*/|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|[{}\n;]|[^{}\n;"'/]+|.""", re.S
)
_GRADLE_STATEMENT = re.compile(r"\s*([\w.]+?)(?:\.set)?[\s=+(]+(.+)", re.S)
_QUOTED = re.compile(r"""(["'])(.*?)\1""")
_MAX_STATEMENT_LENGTH = 4000


def maven_rows(content: str) -> Iterator[settings.Row]:
    """Yield the rows of a POM. A plugin goes by its artifact, and a limit by what it counts."""
    return settings.xml_rows(content, key_of=_maven_key)


def _maven_key(element: Element) -> str:
    if element.tag == "plugin":
        return element.findtext("artifactId") or element.tag
    if element.tag == "limit":
        return f"limit {element.findtext('counter') or 'INSTRUCTION'}"
    return element.tag


def gradle_rows(content: str) -> Iterator[settings.Row]:
    """Yield statements such as `minimum = 0.8` and `exclude "a/**"`, under their blocks."""
    blocks: list[str] = []
    statement, line = "", 1
    for token in _GRADLE_TOKEN.findall(content + "\n"):
        if token == "{":
            blocks.append(" ".join(re.findall(r"\w+", statement)))
            statement = ""
        elif token in ("}", ";") or (token == "\n" and not _has_open_bracket(statement)):
            yield from _statement_rows(statement, blocks, line)
            statement = ""
            if token == "}":
                del blocks[-1:]
        elif not token.startswith(("//", "/*")):
            statement = (statement + token)[-_MAX_STATEMENT_LENGTH:]
        line += token.count("\n")


def _has_open_bracket(statement: str) -> bool:
    return sum(map(statement.count, "([")) > sum(map(statement.count, ")]"))


def _statement_rows(statement: str, blocks: Sequence[str], line: int) -> Iterator[settings.Row]:
    if match := _GRADLE_STATEMENT.match(statement):
        keys = (*blocks, *match[1].split("."))
        strings = [quoted[2] for quoted in _QUOTED.finditer(match[2])]
        for value in strings or [match[2].strip(" )")]:
            yield settings.Row(keys, value, line)
