"""Whether two messages speak of one thing, and whether one source line is an edit of another."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterator, Mapping

_WORD = re.compile(r"\w+")
_TOKEN = re.compile(r"""\w+|"[^"]*"|'[^']*'|[=!<>&|]+|\S""")
_QUOTED = re.compile(r"""(?<!\w)(?:"[^"]*"|'[^']*'|`[^`]*`|‘[^’]*’)""")
#: Most numbers in a message measure something. These say which thing is meant.
_ORDINAL = re.compile(r"\b(?:argument|parameter|item|entry) #?(\d+)", re.IGNORECASE)
_BETWEEN_CLAUSES = {
    *(",", ";", "(", ")", "&&", "||", "and", "or", "not", "if", "elif", "else", "while"),
    *("return", "await", "const", "let", "var"),
}
#: Of a longer line only this much is compared.
LONGEST_LINE = 2000


def renamed(text: str, names: Mapping[str, str]) -> str:
    return _WORD.sub(lambda word: names.get(word[0], word[0]), text) if names else text


@functools.lru_cache(maxsize=4096)
def words_in(text: str) -> frozenset[str]:
    return frozenset(_WORD.findall(text))


def overlap(one: frozenset[str], other: frozenset[str]) -> float:
    """Return how much two sets have in common, from 0 to 1."""
    return 2 * len(one & other) / (len(one) + len(other) or 1)


def has_same_shape(old_line: str, new_line: str) -> bool:
    """Return whether most tokens are the same, where a string is one token."""
    return overlap(frozenset(_TOKEN.findall(old_line)), frozenset(_TOKEN.findall(new_line))) > 0.5


def has_same_subject(old: str, new: str, old_line: str, new_line: str) -> bool:
    """Return False if the message has gone from one thing on its line to another."""
    dropped, added = words_in(old) - words_in(new), words_in(new) - words_in(old)
    if dropped & words_in(old_line) and added & words_in(new_line):
        return False
    return _ORDINAL.findall(old) == _ORDINAL.findall(new)


def says_no_more(old: str, new: str) -> bool:
    """Return whether `new` is much like `old`, and quotes no name or type that `old` didn't."""
    old, new = re.sub(r"\b\d+\b", "0", old), re.sub(r"\b\d+\b", "0", new)
    quotes_the_same = set(_QUOTED.findall(new)) <= set(_QUOTED.findall(old))
    return old == new or (quotes_the_same and overlap(words_in(old), words_in(new)) >= 0.5)


def is_swap(old_line: str, new_line: str) -> bool:
    """Return whether one clause lost what another gained: `a=[], b=None` to `a=None, b=[]`."""
    before, after = set(_by_clause(old_line)), set(_by_clause(new_line))
    old_clauses, new_clauses = {c for c, _ in before}, {c for c, _ in after}
    lost, gained = before - after, after - before
    # A clause that was only renamed is on one side alone.
    lost_by_old = {token for clause, token in lost if clause in new_clauses}
    gained_by_old = {token for clause, token in gained if clause in old_clauses}
    return any(token in lost_by_old for _, token in gained) or any(
        token in gained_by_old for _, token in lost
    )


def _by_clause(line: str) -> Iterator[tuple[str, str]]:
    """Yield the first token of each clause, with each other one and with each call around it."""
    first, last = "", ""
    calls: list[str] = []
    for token in _TOKEN.findall(line):
        if token in _BETWEEN_CLAUSES:
            first = ""
            if token == "(":
                calls.append(last)
            elif token == ")":
                del calls[-1:]
        elif not first and (token[0].isalnum() or token[0] in "_\"'"):
            first = token
            yield from ((first, call) for call in calls[-5:] if call.isidentifier())
        elif first and token not in ("=", ":", "."):
            # One empty collection is as good as another.
            yield first, "[" if token in "[]{}" else token
        last = token
