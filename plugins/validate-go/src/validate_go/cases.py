"""From what a package's tests printed to test cases, each failure with its line."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from validate_core.api import Location, TestCase, join_path
from validate_go.events import TestOutput
from validate_go.sources import DeclaredTests
from validate_go.tool import GoCommand, GoPackage

_MESSAGE_AT = re.compile(r"\s+([^\s:]+\.go):(\d+): ?(.*)")
_CRASH = re.compile(r"panic: |fatal error: |WARNING: DATA RACE")
_FRAME = re.compile(r"\s+(\S.*\.go):(\d+)(?: \+0x[0-9a-f]+.*)?")


def cases_of(
    go: GoCommand, package: GoPackage, declared: DeclaredTests, outputs: Mapping[str, TestOutput]
) -> list[TestCase]:
    """Subtests come before their parent, so that the innermost failure is the one cited."""
    cases: list[TestCase] = []
    children: dict[str, list[TestCase]] = {}
    for name in sorted(filter(None, outputs), key=lambda name: -name.count("/")):
        case = _case(go, package, name, outputs, declared.places.get(name.partition("/")[0]))
        cases.append(_with_subtests(case, children.get(name, [])))
        parent = name.rpartition("/")[0]
        while parent and parent not in outputs:
            parent = parent.rpartition("/")[0]
        children.setdefault(parent, []).append(cases[-1])
    return cases


def crash_in(lines: Sequence[str]) -> tuple[str, tuple[Location, ...]] | None:
    """The message and the stack of a panic, a fatal error or a data race."""
    for number, line in enumerate(lines):
        if _CRASH.match(line):
            frames = filter(None, map(_FRAME.fullmatch, lines[number:]))
            return line.partition(" [recovered")[0], tuple(
                Location(f[1], int(f[2])) for f in frames
            )
    return None


def _case(
    go: GoCommand,
    package: GoPackage,
    name: str,
    outputs: Mapping[str, TestOutput],
    place: Location | None,
) -> TestCase:
    output = outputs[name]
    case = TestCase(
        f"{package.import_path}.{name}",
        "passed",
        name=name,
        suite=package.import_path,
        place=place,
        duration_s=output.seconds,
    )
    if output.result == "pass":
        return case
    message, frames = next(_failure_messages(go, package, output.lines), ("", ()))
    if output.result == "skip":
        return replace(case, outcome="skipped", message=message)
    lines = output.lines
    if not output.result:
        message, frames = "the test process ended before this test did", ()
        lines = [*lines, *outputs[""].lines]
    if crash := crash_in(lines):
        message, frames = crash[0], tuple(filter(None, map(go.job.places.place, crash[1])))
    only = "/".join(f"^{re.escape(part)}$" for part in name.split("/"))
    return replace(
        case,
        outcome="failed" if output.result else "error",
        message=message or "\n".join(lines[:20]).strip(),
        detail="\n".join(lines[-200:]),
        frames=frames,
        reproduce=go.reproduce("test", "-count=1", "-run", only, package.import_path),
    )


def _failure_messages(
    go: GoCommand, package: GoPackage, lines: Sequence[str]
) -> Iterator[tuple[str, tuple[Location, ...]]]:
    """`t.Log` prints just as `t.Error` does, so the source line has to tell them apart."""
    for number, line in enumerate(lines):
        if not (found := _MESSAGE_AT.fullmatch(line)):
            continue
        path, at = join_path(package.folder, found[1]), int(found[2])
        source = "".join(go.job.settings.tree.read_source(path).split("\n")[at - 1 : at])
        if re.search(r"\.Logf?\(", source) and not re.search(r"\.(Error|Fatal|Fail|Skip)", source):
            continue
        said = [found[3]]
        for later in lines[number + 1 : number + 20]:
            if not later.startswith(" " * 8):
                break
            said.append(later.strip())
        yield "\n".join(said).strip(), (Location(path, at),)


def _with_subtests(case: TestCase, subtests: Sequence[TestCase]) -> TestCase:
    failed = next((subtest for subtest in subtests if subtest.failed), None)
    if case.failed and failed and not case.frames:
        return replace(case, message=failed.message, frames=failed.frames)
    if not case.failed and subtests and all(each.outcome == "skipped" for each in subtests):
        return replace(case, outcome="skipped", message="all its subtests were skipped")
    return case
