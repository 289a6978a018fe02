"""The suppression markers that count in a file, taken from the tools' definitions."""

from __future__ import annotations

import functools
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from validate_core.api import language_of, syntax
from validate_plugins.guard.known_tools import COVERAGE, all_tools, hint_pattern

if TYPE_CHECKING:
    from validate_core.api import Tool

#: Words that make a rule of any tool one about security.
_SECURITY_WORDS = re.compile("(?i)security|injection|xss|xxe|sql_|hard_?code|traversal")
#: An escape, a character class, or in group 1 an anchor.
_REGEX_TOKEN = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]])*\]|([$^])")


@dataclass(frozen=True, eq=False)
class Marker:
    """One entry under `suppressions` in the definition of `tool`."""

    tool: Tool
    pattern: str
    scope: str
    until: str
    obeyed_by: tuple[str, ...]
    annotations: tuple[str, ...]
    directive: tuple[str, ...]

    @functools.cached_property
    def regex(self) -> re.Pattern[str]:
        return self.tool.regex(self.pattern, re.IGNORECASE)

    @functools.cached_property
    def unanchored_regex(self) -> re.Pattern[str]:
        """The pattern without `^` and `$`, for text in which a comment's ends are unknown."""
        source = _REGEX_TOKEN.sub(lambda token: "" if token[1] else token[0], self.regex.pattern)
        return re.compile(source, re.IGNORECASE)


class MarkerSet:
    """The markers of the tools that read one kind of file."""

    def __init__(self, tools: Sequence[Tool]) -> None:
        self._tools = tools
        markers = [marker for tool in tools for marker in _markers_of(tool)]
        self.in_comments = [each for each in markers if not (each.annotations or each.directive)]
        self.in_directives = [each for each in markers if each.directive]
        self.annotations = [each for each in markers if each.annotations]
        self._every_rule = {"all", *(name for tool in tools for name in tool.guard.every_rule)}

    def candidates(self, content: bytes) -> list[int]:
        """Return the offsets at which a marker may stand. With none, no parse is needed."""
        return sorted({match.start() for each in self._filters for match in each.finditer(content)})

    def means_every_rule(self, rule: str) -> bool:
        return rule.lower() in self._every_rule

    def is_file_header(self, comment: str) -> bool:
        """Return whether this comment holds for the whole file when it stands above all code."""
        patterns = ((tool, each) for tool in self._tools for each in tool.guard.file_header)
        return any(tool.regex(pattern).match(comment) for tool, pattern in patterns)

    @functools.cached_property
    def _filters(self) -> list[re.Pattern[bytes]]:
        words = [word for tool in self._tools for word in tool.guard.keywords]
        words += [name for marker in self.annotations for name in marker.annotations]
        patterns = ["|".join(map(re.escape, dict.fromkeys(words)))] if words else []
        for marker in (*self.in_comments, *self.in_directives):
            if not marker.tool.guard.keywords:
                patterns.append(marker.unanchored_regex.pattern)
        return [re.compile(pattern.encode(), re.IGNORECASE) for pattern in patterns]


def markers_for(path: str) -> MarkerSet | None:
    """Return the markers that count in the file, or None if no tool has any for it."""
    language = language_of(path) if syntax.can_parse(path) else None
    positions = []
    for position, tool in enumerate(all_tools()):
        if not tool.suppressions:
            continue
        if languages := tool.guard.languages:
            applies = language is not None and (language.name in languages or "*" in languages)
        else:
            applies = tool.reads(path)
        if applies:
            positions.append(position)
    return _marker_set(tuple(positions)) if positions else None


def is_security_rule(rule: str) -> bool:
    return bool(_SECURITY_WORDS.search(rule) or hint_pattern("security_rules").fullmatch(rule))


@functools.cache
def _marker_set(positions: tuple[int, ...]) -> MarkerSet:
    return MarkerSet([all_tools()[position] for position in positions])


def _markers_of(tool: Tool) -> list[Marker]:
    own = COVERAGE if tool.check_class == "coverage" else (tool.name,)
    return [
        Marker(
            tool,
            each.pattern,
            each.scope,
            each.until,
            each.obeyed_by or own,
            each.annotations,
            each.directive,
        )
        for each in tool.suppressions
    ]
