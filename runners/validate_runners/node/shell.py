"""Just enough of the shell's grammar to take a `package.json` script apart."""

from __future__ import annotations

import re
import shlex
from collections.abc import Collection, Sequence
from dataclasses import dataclass

_TOKEN = re.compile(
    r"""[ \t]+|\\\n|#[^\n]*|(?P<word>(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|`[^`]*`"""
    r"""|\$\((?:[^()]|\([^()]*\))*\)|[<>]&|[^\s;&|()'"\\`])+)|(?P<mark>&&|\|\||.)""",
    re.DOTALL,
)
_KEYWORDS = {"if", "for", "while", "until", "case", "{", "!"}
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_REDIRECTION = re.compile(r"\d*[<>]")


@dataclass(frozen=True)
class Command:
    """One link of a chain of `&&` and `;`."""

    text: str
    #: Its words as they are spelt, up to the first pipe, `||` or redirection.
    words: tuple[str, ...]
    #: The shell would carry on if it failed.
    may_fail: bool = False


def commands(script: str) -> list[Command]:
    """A script with loops, groups or background jobs comes back whole, with no words."""
    links: list[tuple[list[str], str]] = []
    tokens: list[str] = []
    for token in _TOKEN.finditer(script.strip() + "\n"):
        word, mark = token["word"], token["mark"]
        if mark in ("&&", ";", "\n"):
            links += [(tokens, mark)] if tokens else []
            tokens = []
        elif mark not in (None, "|", "||") or (not tokens and word in _KEYWORDS):
            return [Command(script, ())]
        elif word or mark:
            tokens.append(word or mark)
    return [
        Command(" ".join(tokens), _first_words(tokens), _may_fail(mark, links[index + 1 :]))
        for index, (tokens, mark) in enumerate(links)
    ]


def plain(word: str) -> str:
    """`word` without its quotes."""
    try:
        return " ".join(shlex.split(word))
    except ValueError:
        # Safe: the word is kept as it was typed, and the shell refuses it.
        return word


def program_index(words: Sequence[str]) -> int:
    """Where the program stands, after any `NAME=value`."""
    return next((i for i, word in enumerate(words) if not _ASSIGNMENT.match(word)), len(words))


def without(words: Sequence[str], flags: Collection[str], valued: Collection[str]) -> list[str]:
    """`words` less `flags`, and less each of `valued` with its value."""
    kept, is_value = [], False
    for word in words:
        name, equals, _ = plain(word).partition("=")
        is_dropped = is_value and not word.startswith("-")
        is_value = name in valued and not equals
        if not (is_dropped or name in flags or name in valued):
            kept.append(word)
    return kept


def operands(words: Sequence[str], valued: Collection[str]) -> list[str]:
    """The words that may name files: all but options, and the values of `valued` ones."""
    return [word for word in without(words, (), valued) if not plain(word).startswith("-")]


def _first_words(tokens: Sequence[str]) -> tuple[str, ...]:
    ends = (i for i, t in enumerate(tokens) if t in ("|", "||") or _REDIRECTION.match(t))
    return tuple(tokens[: next(ends, len(tokens))])


def _may_fail(mark: str, later: Sequence[tuple[list[str], str]]) -> bool:
    return bool(later) and (mark != "&&" or later[0][0][-2:] == ["||", "true"])
