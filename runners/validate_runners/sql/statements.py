"""Cutting a SQL script into statements, each with its line."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

_COMMON = (
    r"""(?P<comment>--[^\n]*)|(?P<block>/\*)|(?P<name>"[^"]*"|`[^`]*`)"""
    r"|(?P<word>[^\W\d][\w$]*)|(?P<mark>[;()])"
)
_TOKENS = {
    "postgres": re.compile(
        r"(?P<text>[eE]'(?:[^'\\]|\\.|'')*+'|'[^']*')|(?P<dollar>\$(?:[^\W\d]\w*)?\$)"
        rf"|(?P<psql>\\[^\n]*)|{_COMMON}",
        re.DOTALL,
    ),
    "sqlite": re.compile(rf"(?P<text>'[^']*')|(?P<bracket>\[[^\]\n]*\])|{_COMMON}"),
}
# Their bodies hold semicolons between BEGIN and END.
_COMPOUND = {
    "postgres": re.compile(r"\s*create\s+(or\s+replace\s+)?(function|procedure)\b", re.I),
    "sqlite": re.compile(r"\s*create\s+(temp\w*\s+)?trigger\b", re.I),
}
_COPY = re.compile(r"copy\b.*\bfrom\s+stdin\b", re.I | re.DOTALL)
_END_OF_ROWS = re.compile(r"^\\\.$|\Z", re.MULTILINE)
_BLOCK_EDGE = re.compile(r"/\*|\*/")
_VISIBLE = re.compile(r"[^\n]")


@dataclass(frozen=True)
class SqlStatement:
    path: str
    line: int
    text: str
    #: `text` with comments, and the insides of strings, turned into spaces.
    code: str
    #: The data that follows `COPY ... FROM stdin`.
    rows: str = ""

    def line_at(self, offset: int) -> int:
        return self.line + self.text.count("\n", 0, min(offset, len(self.text)))

    def starts(self, pattern: str) -> bool:
        return bool(re.match(pattern, self.code, re.I | re.DOTALL))


def split(path: str, script: str, dialect: str) -> Iterator[SqlStatement]:
    """Yield the statements and psql commands. All but SQLite is read by PostgreSQL's rules."""
    dialect = dialect if dialect in _TOKENS else "postgres"
    start, line = 0, 1
    while start < len(script):
        code = _next_code(script, start, dialect)
        end, first = start + len(code), start + len(code) - len(code.lstrip())
        rows = ""
        if _COPY.match(code.lstrip()):
            opening = script.find("\n", end) + 1 or len(script)
            closing = next(_END_OF_ROWS.finditer(script, opening))
            rows, end = script[opening : closing.start()], closing.end()
        if (code := code.strip()) not in ("", ";"):
            text = script[first : first + len(code)]
            yield SqlStatement(path, line + script.count("\n", start, first), text, code, rows)
        start, line = end, line + script.count("\n", start, end)


def _next_code(script: str, start: int, dialect: str) -> str:
    """Return the statement that begins at `start`, with its comments and strings blanked."""
    pieces: list[str] = []
    position, parentheses, blocks = start, 0, 0
    is_compound: bool | None = None
    while token := _TOKENS[dialect].search(script, position):
        kind, end = token.lastgroup, _end_of(token, dialect)
        text = script[token.start() : end]
        is_closed_block = kind == "block" and end > token.end()
        if kind == "comment" or is_closed_block:
            text = _VISIBLE.sub(" ", text)
        elif kind in ("text", "dollar") and len(text) > 1:
            text = text[0] + _VISIBLE.sub(" ", text[1:-1]) + text[-1]
        pieces += (script[position : token.start()], text)
        position = end
        if text == "(":
            parentheses += 1
        elif text == ")":
            parentheses -= 1
        if kind == "word" and not parentheses and text.lower() in ("begin", "case", "end"):
            if is_compound is None:
                is_compound = bool(_COMPOUND[dialect].match("".join(pieces)))
            if is_compound and script[token.start() - 1] != ".":
                blocks += -1 if text.lower() == "end" else 1
        if kind == "psql" or (text == ";" and parentheses <= 0 and blocks <= 0):
            return "".join(pieces)
    return "".join(pieces) + script[position:]


def _end_of(token: re.Match[str], dialect: str) -> int:
    """Return where a token ends. An unclosed one stays code, for the database to refuse."""
    if token.lastgroup == "dollar":
        closing = token.string.find(token[0], token.end())
        return token.end() if closing < 0 else closing + len(token[0])
    if token.lastgroup == "block":
        depth = 1
        for edge in _BLOCK_EDGE.finditer(token.string, token.end()):
            if edge[0] == "*/":
                depth -= 1
            elif dialect == "postgres":  # Only its block comments nest.
                depth += 1
            if not depth:
                return edge.end()
    return token.end()
