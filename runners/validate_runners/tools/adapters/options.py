"""Reads values from the options that a project gives to a tool."""

from __future__ import annotations

from collections.abc import Sequence


def values_of(options: Sequence[str], *names: str) -> list[str]:
    """Return each value of the options `names`, whether it follows `=` or is the next word."""
    values = []
    for word, following in zip(options, [*options[1:], ""], strict=False):
        name, equals, value = word.partition("=")
        if name in names:
            values.append(value if equals else following)
    return values


def without(options: Sequence[str], *names: str) -> tuple[str, ...]:
    """Return `options` less each of `names`, which all take a value."""
    kept, words = [], iter(options)
    for word in words:
        if word in names:
            next(words, None)
        elif word.partition("=")[0] not in names:
            kept.append(word)
    return tuple(kept)
