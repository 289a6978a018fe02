"""Splits shell text into words and operators, with regular expressions alone.

This is exact for flat text, which spares most runs the loading of the grammar. For text that the
grammar refuses, it is the best guess.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

Span = tuple[int, int]
#: A "stray" is a quote or an escape that is left open. A "function" comes before a function's body.
TokenKind = Literal["word", "operator", "newline", "redirect", "function", "stray"]

_PARENTHESES = r"\((?:[^()]++|\([^()]*+\))*+\)"
_COMMAND_SUBSTITUTION = rf"\${_PARENTHESES}|`(?:\\.|[^`\\])*+`"
_SUBSTITUTION = rf"{_COMMAND_SUBSTITUTION}|[<>]{_PARENTHESES}"
_SINGLE_QUOTED = r"\$'(?:\\.|[^'\\])*+'|'[^']*+'"
_WORD = (
    rf"(?:{_SINGLE_QUOTED}|\\.|{_SUBSTITUTION}|[^ \t\r\n;&|()<>'\"\\`]"
    rf"|\"(?:\\.|{_COMMAND_SUBSTITUTION}|[^\"\\])*+\")++"
)
_TOKEN = re.compile(
    rf"[ \t\r]+|\\\n|#[^\n]*|(?P<word>{_WORD})|(?P<redirect><<[<-]?|&>>?|[<>]&|>[>|]?|<>?)"
    r"|(?P<operator>&&|\|[|&]?|;;&?|;&?|[&()])|(?P<newline>\n)|(?P<stray>.)",
    re.DOTALL,
)
_ESCAPES = dict(zip("abefnrtv\\'\"?", "\a\b\x1b\f\n\r\t\v\\'\"?", strict=True))


class Token(NamedTuple):
    kind: TokenKind
    start: int
    end: int
    #: Each outermost `$(...)`, `<(...)` or pair of backticks in a word or a here-document.
    substitutions: tuple[Span, ...] = ()
    #: The body of a here-document.
    body: Span | None = None


def tokens(text: str, start: int, end: int) -> Iterator[Token]:
    """Yield the tokens of `text[start:end]`."""
    at = start
    # Where the next line starts, past the bodies of this line's here-documents.
    next_line = 0
    while match := _TOKEN.match(text, at, end):
        start, at = match.span()
        if match["word"]:
            yield Token("word", start, at, substitutions(text, start, at))
        elif match["redirect"] in ("<<", "<<-"):
            token, next_line = _here_document(text, match, next_line, end)
            yield token
        elif match["redirect"]:
            yield Token("redirect", start, at)
        elif match["operator"]:
            yield Token("operator", start, at)
        elif match["stray"]:
            yield Token("stray", start, at)
        elif match["newline"]:
            yield Token("newline", start, at)
            at = max(at, next_line)


def _here_document(
    text: str, operator: re.Match[str], next_line: int, end: int
) -> tuple[Token, int]:
    """Return the operator's token, and the position after the line that closes its body."""
    token = Token("redirect", *operator.span())
    opener = re.compile(r"[ \t]*([^\s;&|()<>]+)[^\n]*\n").match(text, token.end, end)
    if not opener:
        return token, next_line
    delimiter = unquote(text, *opener.span(1), ())
    first = max(opener.end(), next_line)
    closing = re.compile(rf"^\t*{re.escape(delimiter)}\r?$\n?", re.M).search(text, first, end)
    if not closing:
        return token, next_line
    body = (first, closing.start())
    expanded = substitutions(text, *body, in_quotes=True) if delimiter == opener[1] else ()
    return token._replace(substitutions=expanded, body=body), closing.end()


def substitutions(text: str, start: int, end: int, *, in_quotes: bool = False) -> tuple[Span, ...]:
    """Return the span of each substitution in `text[start:end]`."""
    if text.find("(", start, end) < 0 and text.find("`", start, end) < 0:
        return ()
    found = []
    is_body = in_quotes
    piece = re.compile(rf"\\.|({_SUBSTITUTION})|{_SINGLE_QUOTED}|\"", re.DOTALL)
    while match := piece.search(text, start, end):
        start = match.end()
        if match[0] == '"':
            in_quotes = is_body or not in_quotes
        elif in_quotes and match[0].startswith(("'", "$'", "<", ">")):
            start = match.start() + 1
        elif match[1]:
            found.append(match.span())
    return tuple(found)


def unquote(text: str, start: int, end: int, kept: Sequence[Span]) -> str:
    """Return `text[start:end]` without quotes and escapes. The spans in `kept` stay as they are."""
    if not re.search(r"""['"\\]""", text[start:end]):
        return text[start:end]
    kept_ends = dict(kept)
    bare = re.compile(rf"{_SINGLE_QUOTED}|\\.|\$\"|.", re.DOTALL)
    quoted = re.compile(r"\\[\n\"\\$`]|.", re.DOTALL)
    parts, in_quotes = [], False
    while match := (quoted if in_quotes else bare).match(text, start, end):
        piece, after = match[0], match.end()
        if start in kept_ends:
            after = kept_ends[start]
            parts.append(text[start:after])
        elif piece in ('"', '$"'):
            in_quotes = not in_quotes
        elif piece.startswith("$'"):
            parts.append(re.sub(r"\\(x[\da-fA-F]{1,2}|[0-7]{1,3}|.)", _escaped, piece[2:-1]))
        elif len(piece) == 1:
            parts.append(piece)
        elif piece != "\\\n":
            parts.append(piece[1:-1] if piece.startswith("'") else piece[1])
        start = after
    return "".join(parts)


def _escaped(escape: re.Match[str]) -> str:
    """Return the character that an escape in `$'...'` stands for."""
    code = escape[1]
    if code[0] in "01234567":
        return chr(int(code, 8))
    if len(code) > 1:
        return chr(int(code[1:], 16))
    return _ESCAPES.get(code, escape[0])
