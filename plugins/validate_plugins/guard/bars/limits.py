"""The thresholds and strictness switches that tools' settings hold."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from validate_plugins.guard.configs import Setting

_COUNTED = "(lines|branches|functions|statements)"
_PLUGINS = "(jacoco|checkstyle|pmd|spotbugs)"
#: What it is called, by a pattern of "tool/key". `{}` takes the pattern's groups.
_FLOORS = {
    r"coverage/(?:report/)?failunder": "the coverage floor",
    rf"jest/coveragethreshold/(.+)/{_COUNTED}": "the {} floor for {}",
    rf"vitest/test/coverage/(?:thresholds/)?{_COUNTED}": "the global floor for {}",
    rf"vitest/test/coverage/thresholds/(.+)/{_COUNTED}": "the {} floor for {}",
    rf"nyc/{_COUNTED}": "the global floor for {}",
    r"maven/.*jacoco.*/limit (\w+)/minimum": "JaCoCo's {} minimum",
    r"maven/project/properties/(.*(?:jacoco|coverage).*(?:min|ratio|threshold).*)": "{}",
    r"gradle/.*limit/minimum": "JaCoCo's minimum",
    r"(?:msbuild|coverlet)/.*/threshold": "coverlet's threshold",
    r"pylint/(?:\w+/)?failunder": "pylint's score floor",
}
_CEILINGS = {
    r"maven/.*jacoco.*/limit (\w+)/maximum": "JaCoCo's {} maximum",
    r"(?:maven|gradle)/.*(checkstyle|pmd|spotbugs).*/max(?:allowed)?(violations|warnings|errors)": (
        "{}'s limit of {}"
    ),
}
#: Off unless they are set.
_SWITCHES = {
    r"mypy/strict": "mypy's strict mode",
    r"pyright/typecheckingmode": "pyright's strict mode",
    r"tsc/compileroptions/strict": "TypeScript's strict mode",
    r"msbuild/.*/((?:codeanalysis)?treatwarningsaserrors)": "{}",
    r"maven/.*compiler.*[/.]failonwarning": "failing on compiler warnings",
    r"nyc/checkcoverage": "the coverage check",
}
#: On unless they are set.
_DEFAULTS = {
    rf"maven/.*{_PLUGINS}.*[/.](?:halt|fail)on(?:failure|violation|error)": (
        "{}'s failing of the build"
    ),
    r"gradle/.*(jacoco).*/(?:is)?failonviolation": "{}'s failing of the build",
}
_ESCAPES = {
    rf"maven/.*{_PLUGINS}.*[/.]skip": "running {}",
    r"gradle/.*(checkstyle|pmd|spotbugs).*/(?:is)?ignorefailures": "{}'s failing of the build",
}
#: The same, as options of a command: the pattern, the name, and the direction.
_OPTIONS = (
    (r"--(?:cov-)?fail-under[= ]+(?P<number>[\d.]+)", "the coverage floor", 1),
    (rf"--{_COUNTED}[= ]+(?P<number>[\d.]+)", "the global floor for {}", 1),
    (r"--max-warnings[= ]+(?P<number>\d+)", "the limit of warnings", -1),
    (r"\bmypy\b[^&;|]* --strict(?![\w-])", "mypy's strict mode", 1),
    (r"--check-coverage\b", "the coverage check", 1),
    (r"(?<!\S)-Werror\b", "failing on compiler warnings", 1),
)
_HOLDS_COMMAND = re.compile(r"scripts/|.*(addopts|commands|args?|compilerargument|add)$")


@dataclass(frozen=True)
class Limit:
    name: str
    #: More is stricter: a ceiling is negative, and a switch is 1 or 0.
    strictness: float
    setting: Setting
    #: What holds where it is not set.
    unset: float = float("-inf")


def limits_in(settings: Iterable[Setting]) -> Iterator[Limit]:
    for setting in settings:
        key, is_on = f"{setting.tool}/{setting.key}", setting.value in ("true", "strict")
        if re.fullmatch(r"-?\d+(\.\d+)?%?", setting.value):
            number = float(setting.value.rstrip("%"))
            is_ratio = setting.tool in ("maven", "gradle") and "%" not in setting.value
            floor = round(number * 100, 6) if is_ratio and number <= 1 else number
            yield from (Limit(name, floor, setting) for name in _names(_FLOORS, key))
            yield from (Limit(name, -number, setting, 0) for name in _names(_CEILINGS, key))
        elif "$" not in setting.value:
            yield from (Limit(name, is_on, setting, 0) for name in _names(_SWITCHES, key))
            yield from (Limit(name, is_on, setting, 1) for name in _names(_DEFAULTS, key))
            yield from (Limit(name, not is_on, setting, 1) for name in _names(_ESCAPES, key))
        if _HOLDS_COMMAND.match(key):
            yield from _options(setting)


def _names(table: dict[str, str], key: str) -> Iterator[str]:
    for pattern, name in table.items():
        if match := re.fullmatch(pattern, key):
            yield name.format(*match.groups())


def _options(setting: Setting) -> Iterator[Limit]:
    for pattern, name, direction in _OPTIONS:
        for match in re.finditer(pattern, setting.value):
            digits = re.match(r"\d+(\.\d+)?", match.groupdict().get("number", "1"))
            if digits:
                yield Limit(name.format(*match.groups()), direction * float(digits[0]), setting)
