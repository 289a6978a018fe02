"""The rules of a Makefile or justfile. Nothing is run. See docs/api/toolkit.md."""

from __future__ import annotations

import functools
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

__all__ = ["FILES", "Rule", "rules"]

#: The files that each program reads, in the order in which it looks for them.
FILES = {"make": ("GNUmakefile", "makefile", "Makefile"), "just": ("justfile", "Justfile")}
_RULE = re.compile(r"^@?([\w./%-][^:=\n]*?)::?(?!=)([^;\n]*)((?:;.*)?(?:\n(?:[ \t#].*)?$)*)", re.M)
_VARIABLE = re.compile(r"^(?:export +)?(\w+)[ \t]*[:?]?=[ \t]*(.*)", re.MULTILINE)
_USE = re.compile(r"\$[({](\w+)[)}]|\{\{ *(\w+) *\}\}")
#: Stands for a line break behind a backslash, so that lines can still be counted.
_CONTINUED = "\x1f"
_MAX_NESTING = 3
_MAX_VALUE = 2000


class Rule(NamedTuple):
    #: Its prerequisites as they are written, and its commands, one to a line.
    needs: str
    recipe: str
    line: int


@functools.lru_cache(maxsize=64)
def rules(text: str) -> Mapping[str, Sequence[Rule]]:
    """Return each target's rules, with the file's own variables filled in."""
    text = text.replace("\\\n", _CONTINUED)
    variables = {
        name: value.replace(_CONTINUED, " ")
        for name, value in _VARIABLE.findall(text)
        if len(value) <= _MAX_VALUE
    }
    for _ in range(_MAX_NESTING):
        filled = {name: _filled(value, variables) for name, value in variables.items()}
        variables |= {name: value for name, value in filled.items() if len(value) <= _MAX_VALUE}
    text = _filled(text, variables)
    found: dict[str, list[Rule]] = {}
    line, position = 1, 0
    for match in _RULE.finditer(text):
        line += sum(text.count(end, position, match.start()) for end in ("\n", _CONTINUED))
        position = match.start()
        names, needs, recipe = (part.replace(_CONTINUED, " ") for part in match.groups())
        for name in names.split():
            found.setdefault(name, []).append(Rule(needs, recipe, line))
    return found


def _filled(text: str, variables: Mapping[str, str]) -> str:
    def value(used: re.Match[str]) -> str:
        if used[1]:
            return variables.get(used[1], used[0])
        return variables.get(used[2], used[0]).strip("\"'")

    return _USE.sub(value, text)
