"""Finding and removing options in a command's words, which keep their shell quotes."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence

from validate_core.api import shell

_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")


def program_index(words: Sequence[str]) -> int:
    """Return the position of the program, which follows any `NAME=value`."""
    return next((i for i, word in enumerate(words) if not _ASSIGNMENT.match(word)), len(words))


def without(words: Sequence[str], flags: Collection[str], valued: Collection[str]) -> list[str]:
    """Return `words` without `flags`, and without each option in `valued` and its value."""
    kept, expects_value = [], False
    for word in words:
        name, equals, _ = shell.unquote(word).partition("=")
        is_value = expects_value and not word.startswith("-")
        expects_value = name in valued and not equals
        if not (is_value or name in flags or name in valued):
            kept.append(word)
    return kept


def operands(words: Sequence[str], valued: Collection[str]) -> list[str]:
    """Return the words that may name files: all but options and the values of `valued` ones."""
    rest = without(words, (), valued)
    return [word for word in rest if not shell.unquote(word).startswith("-")]
