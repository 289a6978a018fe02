"""The tests that a package's files declare: the list that its results are held to."""

from __future__ import annotations

import re

from validate_core.api import Location, RunSettings
from validate_go.tool import GoPackage

_NOT_CODE = re.compile(
    r"""//[^\n]*|/\*.*?\*/|`[^`]*`|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'""", re.DOTALL
)
_FUNCTION = re.compile(r"[ \t]*func[ \t]+(Test|Fuzz|Example)(\w*)[ \t]*\(")
_EARLY_END = re.compile(r"\bif\b.*\b(?:return|Exit)\b.*\.Run\(", re.DOTALL)


class DeclaredTests:
    def __init__(self, package: GoPackage, settings: RunSettings) -> None:
        self.places: dict[str, Location] = {}
        #: Those that must have a result. An example runs only if it states its output.
        self.required: list[str] = []
        #: An unchanged TestMain may choose to run nothing, as where a database is absent.
        self.may_opt_out = False
        for path in package.test_files:
            code = _NOT_CODE.sub(_line_ends, settings.tree.read_source(path))
            for number, line in enumerate(code.split("\n"), 1):
                found = _FUNCTION.match(line)
                if not found or found[2][:1].islower():
                    continue
                name = found[1] + found[2]
                self.places[name] = Location(path, number)
                if name == "TestMain" and not re.search(r"\bT\s*\)", line):
                    body = code.split("\n", number - 1)[-1].partition("\n}")[0]
                    lines = range(number, number + body.count("\n") + 1)
                    unchanged = settings.is_copy or settings.change.changed_lines(path).isdisjoint(
                        lines
                    )
                    self.may_opt_out = unchanged and bool(_EARLY_END.search(body[:4000]))
                elif found[1] != "Example":
                    self.required.append(name)


def _line_ends(found: re.Match[str]) -> str:
    return "\n" * found[0].count("\n")
