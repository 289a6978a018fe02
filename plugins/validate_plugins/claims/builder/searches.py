"""What can be told of a profile's command without running it."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterator

_SEARCHERS = ("rg", "grep", "egrep", "fgrep", "ag", "ack")
_SEARCH = re.compile(rf"(?:cd \S+ && )?(?:! +)?(?:git grep|{'|'.join(_SEARCHERS)}) +\S")
_QUOTED = re.compile(r"""("(?:[^"\\]|\\.)*"|'[^']*')""")
_LONE_ESCAPED_PIPE = re.compile(r"""(?<!^["'])(?<![\\|\[])\\\|(?!\\\||["']$)""")


def is_search(command: str) -> bool:
    return _SEARCH.match(command) is not None


def steps_of(command: str) -> list[list[str]]:
    """The words of each simple command in it."""
    lexer = shlex.shlex(command, posix=True, punctuation_chars=";&|()\n")
    lexer.whitespace, lexer.whitespace_split = " \t", True
    steps: list[list[str]] = [[]]
    try:
        for word in lexer:
            is_redirection = word == "&" and "".join(steps[-1][-1:]).endswith(">")
            if word and not word.strip(";&|()\n") and not is_redirection:
                steps.append([])
            else:
                steps[-1].append(word)
    except ValueError:
        # Safe: the shell refuses such a command, which makes it stale.
        return [command.split()]
    return [step for step in steps if step]


def programs_of(command: str) -> Iterator[str]:
    for step in steps_of(command):
        yield from [word for word in step if word != "!" and not re.match(r"\w+=", word)][:1]


def has_search(command: str) -> bool:
    """Whether exit 1 means only that nothing matched."""
    words = {word for step in steps_of(command) for word in step}
    return not words.isdisjoint(_SEARCHERS)


def has_flag(command: str, letters: str, *long: str) -> bool:
    """Whether a search in it has one of these options."""
    return any(
        word in long or re.fullmatch(rf"-[a-zA-Z]{{0,3}}[{letters}][a-zA-Z]{{0,3}}", word)
        for step in steps_of(command)
        if not set(step).isdisjoint(_SEARCHERS)
        for word in step
        if not word.startswith(("-t", "-T", "-g"))
    )


def restore_alternation(command: str, *, from_table: bool = False) -> str:
    r"""In a search, `a\|b` means "a or b", whether markdown took the backslash away or not.

    Left as it is, the search would look for a bar, find none, and seem to pass.
    """
    if not has_search(command):
        return command
    parts = _QUOTED.split(command)
    step = ""
    for at, part in enumerate(parts):
        if at % 2 == 0:
            parts[at] = re.sub(r"(?<=\s)(\\\|)+(?=\s)", lambda m: m[0].replace("\\", ""), part)
            step = re.split(r"[|;&]", step + parts[at])[-1]
        elif (
            has_search(step) and not has_flag(step, "F", "--fixed-strings") and "fgrep" not in step
        ):
            is_extended = has_flag(step, "EP", "--extended-regexp", "--perl-regexp")
            is_basic = "grep" in step.split() and not is_extended
            parts[at] = _restore_in_pattern(part, is_basic, from_table)
    return "".join(parts)


def _restore_in_pattern(pattern: str, is_basic: bool, from_table: bool) -> str:
    if not from_table:
        has_alternatives = re.search(r"(?<!\\)\|", pattern)
        return pattern if is_basic or has_alternatives else _LONE_ESCAPED_PIPE.sub("|", pattern)
    if is_basic:
        return re.sub(r"(?<![\\|])\|(?!\|)", r"\\|", pattern)
    # An empty alternative would match every line, so these are the bars themselves.
    return pattern.replace("||", r"\|\|")
