"""What the topics' `select` functions share."""

from __future__ import annotations

from validate_core.api import Wording


def has(wording: Wording, words: str) -> bool:
    return not wording.words.isdisjoint(words.split())


def named(wording: Wording, *names: str) -> list[str]:
    return [f"new_{name}" if "new" in wording.words else name for name in names]
