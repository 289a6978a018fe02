"""What can be told of a profile's command without running it."""

from __future__ import annotations

import re
from collections.abc import Iterator

from validate_core.api import shell

_SEARCHERS = ("rg", "grep", "egrep", "fgrep", "ag", "ack")
_SEARCH = re.compile(rf"(?:cd \S+ && )?(?:! +)?(?:git grep|{'|'.join(_SEARCHERS)}) +\S")
_QUOTED = re.compile(r"""("(?:[^"\\]|\\.)*"|'[^']*')""")
_CAPTURED = re.compile(rf"\\.|`[^`]*`|{_QUOTED.pattern}")
_LONE_ESCAPED_PIPE = re.compile(r"""(?<!^["'])(?<![\\|\[])\\\|(?!\\\||["']$)""")


def is_search(command: str) -> bool:
    return _SEARCH.match(command) is not None


def programs_of(command: str) -> list[str]:
    """Return the program of each simple command, as it is written."""
    return [str(step.words[0]) for step in _steps(command) if step.words]


def arguments_of(command: str) -> Iterator[str]:
    """Yield the arguments of each simple command, and the targets of its redirections."""
    for step in _steps(command):
        yield from map(str, step.words[1:])
        yield from (str(redirect.target) for redirect in step.redirects)


def words_of(command: str) -> Iterator[str]:
    """Yield every word that bears on what the command does, without its quotes."""
    for step in _steps(command):
        for block in step.inside:
            yield from block.words
        if step.is_negated:
            yield "!"
        yield from (*step.assignments, *step.words)
        for redirect in step.redirects:
            yield from (redirect.descriptor + redirect.operator, redirect.target)


def has_search(command: str) -> bool:
    """Return whether it runs a search, so that exit 1 means only that nothing matched."""
    return bool(_searching_steps(command))


def has_flag(command: str, letters: str, *long: str) -> bool:
    """Return whether a search in it has one of these short or long options."""
    short = re.compile(rf"-[a-zA-Z]{{0,3}}[{letters}][a-zA-Z]{{0,3}}")
    for step in _searching_steps(command):
        # The letters after these three are a value, such as a file type.
        options = [word for word in step.words if not word.startswith(("-t", "-T", "-g"))]
        if any(word in long or short.fullmatch(word) for word in options):
            return True
    return False


def _searching_steps(command: str) -> list[shell.Command]:
    return [step for step in _steps(command) if not set(step.words).isdisjoint(_SEARCHERS)]


def _steps(command: str) -> Iterator[shell.Command]:
    """Yield the simple commands, but for those in quotes or backticks.

    In `test -z "$(grep x)"`, the exit code and the output are not the search's.
    """
    captured = [match.span() for match in _CAPTURED.finditer(command)]
    for step in shell.parse(command).commands:
        if not any(start < step.start < end for start, end in captured):
            yield step


def restore_alternation(command: str, *, from_table: bool = False) -> str:
    r"""Return a search in which `a\|b` means "a or b", with or without markdown's backslash.

    Left as it is, the search would look for a pipe, find none, and seem to pass.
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
    # An empty alternative would match every line, so these are literal pipes.
    return pattern.replace("||", r"\|\|")
