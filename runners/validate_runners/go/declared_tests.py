"""The tests that a package's files declare, which is the list that its results are held to."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from validate_core.api import Location, RunSettings
from validate_runners.go.toolchain import Package

_NOT_CODE = re.compile(
    r"""//[^\n]*|/\*.*?\*/|`[^`]*`|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'""", re.DOTALL
)
_HEADING = re.compile(
    r"^[ \t]*func[ \t]*(?:\((?:\w+ +)?\*?(?P<receiver>\w+)[^)\n]*\)[ \t]*|[ \t])"
    r"(?P<name>(?:Test|Fuzz|Example)(?P<rest>\w*))[ \t]*\((?P<parameters>[^)]*)",
    re.MULTILINE,
)
_LEAVES_EARLY = re.compile(r"\bif\b.*\b(?:return|Exit)\b.*\.Run\(", re.DOTALL)
_STATES_OUTPUT = re.compile(r"(?i)(//|/\*)\s*(unordered )?output:")
#: Stands for that comment in code without comments.
_OUTPUT_MARK = "#"
_MAX_MAIN_LENGTH = 4000


class _Function(NamedTuple):
    name: str
    #: The type that it is a method of, as in a testify suite, or "".
    receiver: str
    parameters: str
    place: Location
    code: str


class DeclaredTests:
    def __init__(self, package: Package, settings: RunSettings) -> None:
        self._functions: dict[str, _Function] = {}
        self._methods: dict[str, list[_Function]] = {}
        #: An unchanged TestMain may choose to run nothing, as where a database is absent.
        self.may_opt_out = False
        for path in package.test_files:
            for function in _functions_in(path, settings.tree.read_source(path)):
                if function.receiver:
                    self._methods.setdefault(function.name, []).append(function)
                elif function.name == "TestMain" and not function.parameters.endswith("T"):
                    self.may_opt_out = _opts_out(function, settings)
                else:
                    self._functions[function.name] = function
        #: Those that must have a result. An example runs only if it ends by stating its output.
        self.required = [
            name
            for name, function in self._functions.items()
            if not name.startswith("Example") or function.code.rstrip().endswith(_OUTPUT_MARK)
        ]

    def __contains__(self, name: str) -> bool:
        return name in self._functions

    def place_of(self, name: str) -> Location | None:
        """Return where a test or a subtest is written: in a suite's method, or in its function."""
        outer, inner, *_ = (*name.split("/"), "")
        function = self._functions.get(outer)
        if function is None:
            return None
        methods = self._methods.get(inner, ())
        named = [each for each in methods if re.search(rf"\b{each.receiver}\b", function.code)]
        return next(iter(named or methods), function).place


def _functions_in(path: str, source: str) -> Iterator[_Function]:
    code = _NOT_CODE.sub(_blanked, source)
    line, counted = 1, 0
    for found in _HEADING.finditer(code):
        line, counted = line + code.count("\n", counted, found.start()), found.start()
        if not found["rest"][:1].islower():
            end = code.find("\n}", found.end())
            text = code[found.start() : end if end >= 0 else len(code)]
            receiver, parameters = found["receiver"] or "", found["parameters"].strip()
            yield _Function(found["name"], receiver, parameters, Location(path, line), text)


def _blanked(found: re.Match[str]) -> str:
    mark = _OUTPUT_MARK if _STATES_OUTPUT.match(found[0]) and _starts_comment_group(found) else ""
    return mark + "\n" * found[0].count("\n")


def _starts_comment_group(found: re.Match[str]) -> bool:
    earlier = found.string[max(found.start() - 500, 0) : found.start()].split("\n")
    return "//" not in "".join(earlier[-2:])


def _opts_out(main: _Function, settings: RunSettings) -> bool:
    first = main.place.line or 1
    lines = range(first, first + main.code.count("\n") + 1)
    is_old = settings.is_copy or settings.change.changed_lines(main.place.path).isdisjoint(lines)
    return is_old and bool(_LEAVES_EARLY.search(main.code[:_MAX_MAIN_LENGTH]))
