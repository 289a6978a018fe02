"""What the registered tools tell the guard. See docs/api/tools.md for each key."""

from __future__ import annotations

import functools
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from validate_core.api import installed_tools

if TYPE_CHECKING:
    from validate_core.api import Tool

#: In place of tools' names: whatever measures coverage, and every linter and scanner.
COVERAGE = ("coverage",)
EVERY_SCANNER = ("*",)


@functools.cache
def all_tools() -> Sequence[Tool]:
    """Return the registered tools in their `order`."""
    return sorted(installed_tools().values(), key=lambda tool: (tool.order, tool.name))


def family_of(tool: Tool) -> str:
    """Return the name under which the tool's settings are filed."""
    return tool.guard.family or tool.name


def normalize_key(key: str) -> str:
    """Return a dotted key as it is compared: `report.fail_under` is "report/failunder"."""
    return normalize_word(key).replace(".", "/")


def normalize_word(word: str) -> str:
    """Return one part of a key without the case, dashes and underscores that tools vary."""
    return word.lower().replace("-", "").replace("_", "")


@functools.cache
def hint_words(hint: str) -> tuple[str, ...]:
    """Return the strings that any tool lists under the key `hint` of its `[guard]` table."""
    return tuple(word for tool in all_tools() for word in getattr(tool.guard, hint))


@functools.cache
def hint_pattern(hint: str, flags: int = 0) -> re.Pattern[str]:
    """Return one regular expression for all that any tool lists under the key `hint`."""
    try:
        return re.compile("|".join(f"(?:{each})" for each in hint_words(hint)) or "(?!)", flags)
    except re.error:
        # Compile them one by one, so that the error cites the definition.
        for tool in all_tools():
            for pattern in getattr(tool.guard, hint):
                tool.regex(pattern)
        raise


def mentions_tool(text: str, *, for_coverage: bool) -> bool:
    """Return whether `text` names a known coverage tool, or else a known linter or scanner."""
    flags = re.IGNORECASE if for_coverage else 0
    return any(
        tool.regex(pattern, flags).search(text)
        for tool in all_tools()
        if (tool.check_class == "coverage") == for_coverage
        for pattern in tool.guard.commands
    )
