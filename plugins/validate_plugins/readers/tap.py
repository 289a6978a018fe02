"""The Test Anything Protocol, versions 12 to 14."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from validate_core.api import Evidence, Fault, ReportFile, TestCase, plain_text
from validate_plugins.readers import tap_failures

_VERSION = re.compile(r"TAP version \d+")
_PLAN = re.compile(r"1\.\.(\d{1,9})\s*(?:#.*)?")
_POINT = re.compile(r"(?P<not>not )?ok\b(?: +(?P<number>\d{1,9})\b)?(?P<rest>(?:[ #].*)?)")
_DIRECTIVE = re.compile(r"(?:^|\s)#\s*(?P<kind>skip\S*|todo\b)\s*(?P<reason>.*)", re.IGNORECASE)
_MAX_LINE_LENGTH = 2000
_MAX_DEPTH = 100
_MAX_LINES_KEPT = 200


@dataclass
class _Point:
    name: str
    number: int
    is_ok: bool
    #: Why it is skipped or still to do, if it is.
    excuse: str | None
    subtests: _Stream | None = None
    #: The YAML block and the comments that follow it.
    said: list[str] = field(default_factory=list)


@dataclass
class _Stream:
    points: list[_Point] = field(default_factory=list)
    #: Each plan's count, and how many points came before it.
    plans: list[tuple[int, int]] = field(default_factory=list)


def recognizes(report: ReportFile) -> bool:
    """A log may well say "ok", so that alone is not TAP."""
    lines = [line.rstrip() for line in plain_text(report.head).split("\n")]
    if any(map(_VERSION.fullmatch, lines)):
        return True
    # npm prints the script above its output.
    first = next((line for line in lines if line and not line.startswith(("#", ">", " "))), "")
    if _PLAN.fullmatch(first):
        return True
    point = _POINT.fullmatch(first)
    if not point or "\t" in first:
        return False
    return point["number"] == "1" or any(_PLAN.fullmatch(each.rstrip()) for each in report.lines())


def read(report: ReportFile) -> Evidence:
    parser = _Parser()
    for line in report.lines():
        parser.feed(plain_text(line[:_MAX_LINE_LENGTH]).rstrip())
        if parser.bailed_out:
            break
    parser.end_stream()
    tests = [test for stream in parser.streams for test in _tests(stream, ())]
    gaps = [gap for stream in parser.streams for gap in _gaps(stream, "the TAP report")]
    errors = [parser.bailed_out] if parser.bailed_out else gaps
    return Evidence(tests=tuple(_distinct(tests)), errors=tuple(map(Fault, errors)))


class _Parser:
    def __init__(self) -> None:
        self.streams: list[_Stream] = []
        self.bailed_out = ""
        #: The streams that are being read, by their depth.
        self._open: dict[int, _Stream] = {}
        self._last: _Point | None = None
        #: The indentation of the YAML block that is being read.
        self._block: int | None = None

    def feed(self, line: str) -> None:
        text = line.lstrip(" ")
        indent = len(line) - len(text)
        if self._block is not None and (indent >= self._block or not text):
            if (text, indent) == ("...", self._block):
                self._block = None
            else:
                self._keep(line[self._block :])
            return
        self._block = None
        if text == "---" and indent and self._last:
            self._block = indent
        elif text.lower().startswith("bail out!"):
            self.bailed_out = f"the tests were given up: {text}"
        elif _VERSION.fullmatch(line):
            if self._open:
                self.end_stream()
        elif text.startswith("#"):
            self._keep(text)
        elif indent % 4 == 0:
            self._structure(text, indent // 4)

    def end_stream(self) -> None:
        subtests = self._close_below(0)
        stream = self._open.pop(0, None) or _Stream()
        if subtests:
            stream.points.append(_Point("(unfinished)", 0, False, None, subtests))
        self.streams.append(stream)
        self._last = None

    def _structure(self, text: str, depth: int) -> None:
        plan, point = _PLAN.fullmatch(text), _POINT.fullmatch(text)
        if text == "}" and depth in self._open and self._open[depth].points:
            # Buffered subtests follow their parent.
            parent = self._open[depth].points[-1]
            parent.subtests = self._close_below(depth) or parent.subtests
        if not (plan or point):
            return
        if depth > _MAX_DEPTH:
            raise ValueError(f"its subtests are nested more than {_MAX_DEPTH} deep")
        stream = self._open.setdefault(depth, _Stream())
        if plan:
            stream.plans.append((int(plan[1]), len(stream.points)))
            self._last = None
        elif point:
            self._last = _point(point, len(stream.points) + 1, self._close_below(depth))
            stream.points.append(self._last)

    def _close_below(self, depth: int) -> _Stream | None:
        """Return the subtests of the next point at `depth`. Any that lack a parent fail."""
        inner = None
        for level in sorted((level for level in self._open if level > depth), reverse=True):
            stream = self._open.pop(level)
            if inner:
                stream.points.append(_Point("(unfinished)", 0, False, None, inner))
            inner = stream
        return inner

    def _keep(self, line: str) -> None:
        point = self._last
        if point and len(point.said) < (_MAX_LINES_KEPT if not point.is_ok else 5):
            point.said.append(line)


def _point(match: re.Match[str], position: int, subtests: _Stream | None) -> _Point:
    rest, number = match["rest"].removesuffix(" {"), int(match["number"] or position)
    excuse = None
    if directive := _DIRECTIVE.search(rest):
        rest, excuse = rest[: directive.start()], directive["reason"] or directive["kind"]
    name = re.sub(r"^- ?| # time=\S+$", "", rest.strip())
    name = re.sub(r"\\([\\#])", r"\1", name).strip() or f"test {number}"
    return _Point(name, number, not match["not"], excuse, subtests)


def _tests(stream: _Stream, parents: Sequence[str], excuse: str | None = None) -> list[TestCase]:
    """Return the innermost tests, and each parent that fails although none of its own did."""
    tests = []
    for point in stream.points:
        names, reason = (*parents, point.name), point.excuse or excuse
        inner = _tests(point.subtests, names, reason) if point.subtests else []
        tests += inner
        case = TestCase(" > ".join(names), "passed", point.name, " > ".join(parents))
        if reason:
            tests += [] if inner else [replace(case, outcome="skipped", message=reason)]
        elif not point.is_ok and not any(test.failed for test in inner):
            tests.append(tap_failures.failed(case, point.said))
        elif point.is_ok and not (point.subtests or "type: 'suite'" in point.said):
            tests.append(case)
    return tests


def _gaps(stream: _Stream, owner: str) -> Iterator[str]:
    """Yield each way in which the results differ from the plan."""
    count = len(stream.points)
    if not stream.plans:
        yield f"{owner} has no plan such as `1..{count}`, so its tests may not have run to the end"
    elif len(stream.plans) > 1:
        yield f"{owner} has {len(stream.plans)} plans"
    elif (planned := stream.plans[0][0]) != count:
        yield f"{owner} plans {planned} tests, and has the results of {count}"
    elif stream.plans[0][1] not in (0, count):
        yield f"{owner} has its plan among its results"
    elif missing := set(range(1, count + 1)) - {point.number for point in stream.points}:
        yield f"{owner} has no result for test {min(missing)}"
    for point in stream.points:
        if point.subtests and not point.excuse:
            yield from _gaps(point.subtests, f"the subtest `{point.name}`")


def _distinct(tests: Sequence[TestCase]) -> Iterator[TestCase]:
    seen: Counter[str] = Counter()
    for test in tests:
        seen[test.id] += 1
        yield test if seen[test.id] == 1 else replace(test, id=f"{test.id} #{seen[test.id]}")
