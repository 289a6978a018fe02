"""Findings as `path:line: message` or `path:line:column: message`, as compilers print them."""

from __future__ import annotations

import re
from typing import Literal

from validate_core.api import Diagnostic, Evidence, Fault, Location, ReportFile, plain_text

_MAX_LINE_LENGTH = 2000
# A path has a folder or a suffix, or is a Dockerfile or the like. A time of day has none.
_FINDING = re.compile(
    r"(?P<path>(?:\.{0,2}/|[A-Za-z]:\\)[^:\t]+|[^\s:]*(?:\.[A-Za-z]\w*|/[^\s:/]+|[a-z]file))"
    r":(?P<line>\d{1,9})(?::\d{1,9}){0,3}(?::\s*|(?<=\d) (?=[A-Za-z]))(?P<message>[^\s\d].*)"
)
_LEVEL = re.compile(r"\[?(?:fatal )?(error|warning|note|info|hint)(?:\]|:)\s*", re.IGNORECASE)
_RULES = (re.compile(r"^([A-Z]+\d+):? "), re.compile(r" [\[(]([\w@/.=+-]+)[\])]$"))
_ALL_CLEAR = re.compile(r"Success: no issues found in \d+ source files?|All checks passed!")
#: What stands around findings: quoted source, rules, headings, totals, and a runner's echo.
_FRAMING = re.compile(
    r"$|\s|\d+ +\||[\W_]+$|[>$] |\*+ Module |Your code has been rated|\[\*\] \d+ fixable"
    r"|\W*(?:Found |Total errors found: )?\d+(?: (?:error|warning|problem|issue|diagnostic)|$)"
)
_SEVERITIES: dict[str, Literal["error", "warning"]] = {"error": "error", "warning": "warning"}


def recognizes(report: ReportFile) -> bool:
    """The text must open with a finding: a log that has none is not a clean report."""
    lines = plain_text(report.head).split("\n")
    if all(_ALL_CLEAR.fullmatch(line.strip()) for line in lines if line.strip()):
        return True
    first = next((line for line in lines if not _FRAMING.match(line)), "")
    return bool(_FINDING.match(first[:_MAX_LINE_LENGTH]))


def read(report: ReportFile) -> Evidence:
    found, others, first_other = [], 0, ""
    for raw in report.lines():
        line = plain_text(raw[:_MAX_LINE_LENGTH]).rstrip()
        if match := _FINDING.match(line):
            found.append(_diagnostic(match))
        elif not (_FRAMING.match(line) or _ALL_CLEAR.fullmatch(line)):
            others, first_other = others + 1, first_other or line
    said = f"{others} of the report's lines are no findings, such as: {first_other}"
    return Evidence(diagnostics=tuple(found), notes=(Fault(said),) if others else ())


def _diagnostic(match: re.Match[str]) -> Diagnostic:
    message, rule = match["message"], "finding"
    severity: Literal["error", "warning", "note"] = "error"
    if level := _LEVEL.match(message):
        message, severity = message[level.end() :], _SEVERITIES.get(level[1].lower(), "note")
    if named := next(filter(None, (pattern.search(message) for pattern in _RULES)), None):
        rule, message = named[1], message[: named.start()] + message[named.end() :]
    place = Location(match["path"].removeprefix("./"), int(match["line"]) or None)
    return Diagnostic(rule, message.strip(), place, severity)
