"""How each tool spells a suppression."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Literal

#: The line that it ends, the code after it, all up to the marker that ends it, or the file.
Reach = Literal["line", "next", "block", "file"]
COVERAGE = "coverage"


@dataclass(frozen=True)
class Marker:
    #: A pattern for the tools that obey it, or COVERAGE.
    tools: str
    reach: Reach
    #: The group `rules` holds the rules that it names.
    pattern: re.Pattern[str]
    #: What ends a block.
    until: str = ""


def _marker(tools: str, reach: Reach, pattern: str, until: str = "") -> Marker:
    return Marker(tools, reach, re.compile(pattern, re.IGNORECASE), until)


_CODES = r"(?P<rules>[A-Z]+\d+(?:[\s,]+[A-Z]+\d+)*)"
_NAMES = r"(?P<rules>[\w@][\w@/.:-]*(?:\s*,\s*[\w@][\w@/.:-]*)*)"
_IN_BRACKETS = r"(?:\s*\[(?P<rules>[^\]]+)\])?"
_RUFF, _TYPES, _JAVA = (
    "ruff|flake8",
    "mypy|pyright",
    "checkstyle|pmd|spotbugs|sonar|maven|mvn|gradle",
)
_DOTNET = "dotnet|msbuild"
_ISTANBUL = r"^/[/*]+\s*(?:istanbul|[cv]8|node:coverage) "

_ANYWHERE = (
    _marker("semgrep", "line", rf"(?<=[#/*])\s*nosem(?:grep)?\b(?:\s*[:=]\s*{_NAMES})?"),
    _marker("sonar", "line", r"\bNOSONAR\b"),
    _marker("gitleaks|secret", "line", r"gitleaks:allow|pragma: allowlist secret"),
)
#: In comments, by language. Of two that start at one place, the first counts.
COMMENT_MARKERS = {
    "python": (
        _marker(_RUFF, "file", rf"(?<=#)\s*(?:ruff|flake8)\s*:\s*noqa\b(?::\s*{_CODES})?"),
        _marker("ruff", "file", rf"(?<=#)\s*ruff\s*:\s*file-ignore{_IN_BRACKETS}"),
        _marker("ruff", "block", rf"(?<=#)\s*ruff\s*:\s*disable{_IN_BRACKETS}", r"ruff:\s*enable"),
        _marker("ruff", "line", rf"(?<=#)\s*ruff\s*:\s*ignore{_IN_BRACKETS}"),
        _marker(_RUFF, "line", rf"(?<=#)\s*noqa\b(?::\s*{_CODES})?"),
        _marker(_TYPES, "line", rf"(?<=#)\s*(?:type|pyright):\s*ignore\b{_IN_BRACKETS}"),
        _marker("mypy", "file", rf"(?<=#) mypy: disable[-_]error[-_]code\s*=\s*\"?{_NAMES}"),
        _marker("mypy", "file", r"(?<=#) mypy: ignore[-_]errors"),
        _marker("mypy", "file", r"(?<=#) mypy: (?P<rules>(?:allow|no)[-_][\w-]+)"),
        _marker("pyright", "file", r"(?<=#)\s*pyright:\s*(?P<rules>basic|report\w+(?==false))"),
        _marker("pylint", "file", r"(?<=#)\s*pylint:\s*skip-file"),
        _marker("pylint", "next", rf"(?<=#)\s*pylint:\s*disable-next\s*=\s*{_NAMES}"),
        _marker("pylint", "block", rf"(?<=#)\s*pylint:\s*disable\s*=\s*{_NAMES}", "pylint: enable"),
        _marker("bandit", "line", rf"(?<=#)\s*nosec\b(?::?\s*{_CODES})?"),
        _marker(COVERAGE, "line", r"(?<=#)\s*pragma[:\s]?\s*no\s*(?:cover|branch)"),
        *_ANYWHERE,
    ),
    "javascript": (
        _marker("eslint", "next", rf"^/[/*]\s*eslint-disable-next-line\b(?:\s+{_NAMES})?"),
        _marker("eslint", "line", rf"^/[/*]\s*eslint-disable-line\b(?:\s+{_NAMES})?"),
        _marker("eslint", "block", rf"^/\*\s*eslint-disable\b(?:\s+{_NAMES})?", "eslint-enable"),
        _marker("eslint", "file", r"^/\*\s*eslint\s.*?(?P<rules>[\w@/-]+)\"?\s*:\W*(?:off|0)\b"),
        _marker("tsc|vue", "file", r"^//+\s*@ts-nocheck"),
        _marker("tsc|vue", "next", r"^/[/*]+\s*@ts-ignore"),
        # It fails once the error is gone, so it is as narrow as TypeScript allows.
        _marker("tsc|vue", "next", r"^/[/*]+\s*@ts-(?P<rules>expect-error)"),
        _marker("biome", "file", rf"^/[/*]\s*biome-ignore-all\s+{_NAMES}"),
        _marker("biome", "next", rf"^/[/*]\s*biome-ignore\s+{_NAMES}"),
        _marker(COVERAGE, "file", rf"{_ISTANBUL}ignore file"),
        _marker(COVERAGE, "block", rf"{_ISTANBUL}(?:ignore start|disable)", "stop|enable"),
        _marker(COVERAGE, "next", rf"{_ISTANBUL}ignore (?:next|if|else)"),
        *_ANYWHERE,
    ),
    "java": (
        _marker(_JAVA, "line", r"\bNOPMD\b"),
        _marker(_JAVA, "block", rf"CHECKSTYLE[:. ]\s*OFF\b(?::\s*{_NAMES})?", r"CHECKSTYLE\W+ON"),
        *_ANYWHERE,
    ),
    "csharp": (_marker(_DOTNET, "file", r"<auto-?generated"), *_ANYWHERE),
}
PRAGMAS = (
    _marker(_DOTNET, "block", rf"pragma\s+warning\s+disable(?:[ \t]+{_NAMES})?", "restore"),
    _marker(_DOTNET, "block", r"(?P<rules>nullable)\s+disable", r"nullable\s+(en|re)"),
)
#: Annotations and attributes, by name.
ATTRIBUTES = {
    "SuppressWarnings": _JAVA,
    "SuppressFBWarnings": _JAVA,
    "SuppressMessage": _DOTNET,
    "UnconditionalSuppressMessage": _DOTNET,
    "no_type_check": _TYPES,
    "Generated": COVERAGE,
    "GeneratedCode": COVERAGE,
    "ExcludeFromCodeCoverage": COVERAGE,
    "ExcludeFromCoverage": COVERAGE,
    "ExcludeFromJacocoGeneratedReport": COVERAGE,
}
#: Names that stand for every rule of a tool.
EVERY_RULE = frozenset(("all", "pmd", "checkstyle", "checkstyle:all", "lint", "lint:"))
SECURITY_TOOLS = re.compile("semgrep|bandit|gitleaks")
SECURITY_RULES = re.compile(
    r"S[1-7]\d\d|CA(2100|23\d\d|[35]\d{3})|SCS\d+|NU190\d|no-(implied-)?eval|no-new-func"
    r"|(?i:.*(security|injection|xss|xxe|sql_|unsanitized|no-danger|hard_?code|traversal).*)"
)
