"""Statements found by brackets and trailing operators, for files that have no grammar."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from validate_core.change.code.statement import Statement
from validate_core.change.diff import tokens_of
from validate_core.host.statement_rules import StatementRules

# What is not plainly a comment stays code: `#define`, `--count` and `rm dir/*` do.
_STRING_OR_COMMENT = re.compile(
    rb"""(?P<string>`[^`]*`|"{3}(?s:.*?)"{3}|"(?:[^"\\\n]|\\.)*"?|'(?:[^'\\\n]|\\.){0,200}')"""
    rb"|(?<![^\s;{}])//.*|^[ \t]*(?:#|--)(?:[ \t].*)?$"
    rb"|^[ \t]*/\*[\s*](?s:(?!/\*).)*?(?:\*/|(?<=\*)/)",
    re.MULTILINE,
)
_CONTINUES_BELOW = re.compile(rb"(?:[,.=\\]|&&|\|\||\s[-+*/%|&?])\s*$")
_CONTINUES_ABOVE = re.compile(rb"\s*(?:\.\w|\?[.:\s]|&&|\|\||[+|:]\s)")
_BRACKET = re.compile(rb"[][(){}]")
_DEFINES = re.compile(rb"\s*(?:\w+ ){0,4}(?:func|fn|fun|def|function|class) (?:\([^()]*\) )?(\w+)")


class _OpenBracket(NamedTuple):
    bracket: bytes
    line: int
    owner: Statement


def statements(source: bytes, rules: StatementRules) -> list[Statement]:
    """Return the file's statements, in order."""
    texts: dict[Statement, list[bytes]] = defaultdict(list)
    for number, text, owner in _owned_lines(source):
        texts[owner].append(text)
        owner.lines.append(number)
        owner.end = number
    for statement, parts in texts.items():
        statement.tokens = tokens_of(b"\n".join(parts))
        if defined := _DEFINES.match(parts[0]):
            statement.name = defined[1].decode()
    found = [statement for statement in texts if statement.tokens]
    return list(_runnable(found, rules))


def _owned_lines(source: bytes) -> Iterator[tuple[int, bytes, Statement]]:
    """Yield each line of code, with its number and its statement."""
    code = _STRING_OR_COMMENT.sub(lambda m: m["string"] or b"\n" * m[0].count(b"\n"), source)
    shapes = _STRING_OR_COMMENT.sub(_masked, source)
    opened: list[_OpenBracket] = []
    unfinished: _OpenBracket | None = None
    previous: _OpenBracket | None = None
    lines = zip(code.split(b"\n"), shapes.split(b"\n"), strict=True)
    for number, (text, shape) in enumerate(lines, 1):
        if not text.strip():
            continue
        outer = _enclosing(shape, opened) or unfinished
        outer = outer or (previous if _CONTINUES_ABOVE.match(shape) else None)
        owner = outer.owner if outer else Statement(len(text) - len(text.lstrip()), number)
        if outer:
            owner.continues[number] = outer.line
        if shape.strip(b"{}; \t\r"):
            yield number, text, owner
        for bracket in _BRACKET.findall(shape):
            if bracket in b"([{":
                opened.append(_OpenBracket(bracket, number, owner))
            elif opened:
                opened.pop()
        previous = _OpenBracket(b"", number, owner)
        unfinished = previous if _CONTINUES_BELOW.search(shape[-80:]) else None


def _masked(found: re.Match[bytes]) -> bytes:
    """Replace a string by a word that continues on each next line, and a comment by nothing."""
    breaks = found[0].count(b"\n")
    return b"s\\\n" * breaks + b"s" if found["string"] else b"\n" * breaks


def _enclosing(shape: bytes, opened: list[_OpenBracket]) -> _OpenBracket | None:
    """Return the list that the line is in. Braces hold one only if the line ends in a comma."""
    if opened and shape.rstrip().endswith(b","):
        return opened[-1]
    if shape.lstrip().startswith(b"}"):
        opened = opened[-2:-1]
    return opened[-1] if opened and opened[-1].bracket != b"{" else None


def _runnable(found: list[Statement], rules: StatementRules) -> Iterator[Statement]:
    """Yield the unindented statements that run, each with those under it."""
    runs = True
    for statement in found:
        if statement.depth == 0:
            runs = rules.runs_at_top_level(statement.tokens)
        if runs:
            yield statement
