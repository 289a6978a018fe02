"""The output of `go test -json`."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from validate_core.api import Evidence, Fault, Location, ReportFile, TestCase
from validate_plugins.readers import traces
from validate_plugins.readers.gotest_events import Events, Story
from validate_plugins.readers.values import is_absolute

_MESSAGE = re.compile(r" {4,}(\S.{0,500}?\.go):(\d{1,9}): ?(.*)")
_CRASH = re.compile(r"panic: |fatal error: |WARNING: DATA RACE")
_FRAME = re.compile(r"\s+(\S.{0,500}\.go):(\d{1,9})(?: \+0x[0-9a-f]+.*)?")
_WAITS_FOR_TEST = re.compile(r"\]:\ntesting\.\(\*(T\)\.(Run|Parallel)|test\w+\)\.wait\w+)\(")
_COMPILER_ERROR = re.compile(r"(?:vet: )?(\S[^:]*?\.(?:go|mod|[chs])):(\d{1,9})(?::\d+)?: (.+)")
_NOT_BUILT = re.compile(r"FAIL\s+(\S+) \[(?:build|setup) failed\]")
# testify repeats the place and the test's name.
_REPETITION = re.compile(r"(Error Trace|Test):\s|\S+\.go:\d+$")
_TESTIFY_LABEL = re.compile(r"\A\nError: +")
_MAX_FRAMES = 100
_MAX_MESSAGE_LINES = 12
_MAX_QUOTED_LINES = 15


class _Message(NamedTuple):
    text: str
    frames: tuple[Location, ...] = ()


def read(report: ReportFile) -> Evidence:
    events = Events(report)
    tests: list[TestCase] = []
    faults = _build_faults(events)
    for package, stories in events.packages.items():
        own = stories.pop("", Story())
        if not own.result:
            raise ValueError(f"it ends before the package {package} does")
        cases = _cases(package, stories, own)
        tests += cases
        if any(case.failed for case in cases) or any(map(_NOT_BUILT.match, own.lines)):
            continue
        if own.result == "fail":
            said = _crash(own.lines) or _Message("\n".join(own.lines[-_MAX_QUOTED_LINES:]))
            place = next((each for each in said.frames if not _is_library(each.path)), None)
            faults.append(Fault(f"{package} failed outside its tests: {said.text}", place))
    return Evidence(tests=tuple(tests), faults=tuple(faults))


def _build_faults(events: Events) -> list[Fault]:
    own_lines = (line for stories in events.packages.values() for line in stories[""].lines)
    unbuilt = [f[1] for f in map(_NOT_BUILT.match, (*own_lines, *events.build_output)) if f]
    if not unbuilt:
        return []
    errors = filter(None, map(_COMPILER_ERROR.match, events.build_output))
    cited = dict.fromkeys(Fault(e[3], Location(e[1], int(e[2])), rule="build") for e in errors)
    said = "\n".join([f"{unbuilt[0]} could not be built", *events.build_output[:_MAX_QUOTED_LINES]])
    return list(cited) or [Fault(said, rule="build")]


def _cases(package: str, stories: dict[str, Story], own: Story) -> list[TestCase]:
    """Return a package's cases. Subtests come before their parent, which fails for their sake."""
    unfinished = [story for story in stories.values() if not story.result]
    failed = [story for story in stories.values() if story.result == "fail"]
    crash = next(filter(None, (_crash(each.lines) for each in (own, *unfinished, *failed))), None)
    has_culprit = bool(failed) or any(not story.is_paused for story in unfinished)
    cases: list[TestCase] = []
    subtests: dict[str, list[TestCase]] = {}
    for name in sorted(stories, key=lambda name: -name.count("/")):
        story = stories[name]
        # Safe: the package fails. A benchmark has no result of its own unless it fails.
        never_began = story.is_paused and has_culprit
        if not story.result and (never_began or name.startswith("Benchmark")):
            continue
        cases.append(_with_subtests(_case(package, name, stories, crash), subtests.get(name, ())))
        parent = name.rpartition("/")[0]
        while parent and parent not in stories:
            parent = parent.rpartition("/")[0]
        subtests.setdefault(parent, []).append(cases[-1])
    return cases


def _case(package: str, name: str, stories: dict[str, Story], crash: _Message | None) -> TestCase:
    story, outermost = stories[name], stories.get(name.partition("/")[0], Story())
    case = TestCase(f"{package}.{name}", "passed", name, package, duration_s=story.seconds)
    if story.result == "pass":
        return case
    messages = list(_messages(package, story.lines))
    # `t.Log` prints just as `t.Error` does. What ends a test is the last that it says.
    said = messages[-1] if messages else _Message("\n".join(story.lines[:_MAX_MESSAGE_LINES]))
    if story.result == "skip":
        return replace(case, outcome="skipped", message=said.text)
    if not story.result:
        said = crash or _Message("the test process ended before this test did")
    # A subtest's panic is printed after its parent's result.
    own_crash = _crash(story.lines) or (None if messages else _crash(outermost.lines))
    listed = (f"{each.frames[0]}: " + each.text.replace("\n", "\n    ") for each in messages)
    said = own_crash or said
    return replace(
        case,
        outcome="failed" if story.result else "error",
        message=said.text.strip(),
        detail=traces.detail("\n".join(listed if messages and not own_crash else story.lines)),
        frames=said.frames,
    )


def _with_subtests(case: TestCase, subtests: Sequence[TestCase]) -> TestCase:
    failed = next((subtest for subtest in subtests if subtest.failed), None)
    if case.failed and failed:
        return replace(case, message=failed.message, frames=failed.frames, detail=failed.detail)
    if not case.failed and subtests and all(each.outcome == "skipped" for each in subtests):
        return replace(case, outcome="skipped", message="all its subtests were skipped")
    return case


def _messages(package: str, lines: Sequence[str]) -> Iterator[_Message]:
    for number, line in enumerate(lines):
        if not (found := _MESSAGE.fullmatch(line)) or line.startswith(" " * 8):
            continue
        text = [found[3]]
        for later in lines[number + 1 : number + 2 * _MAX_MESSAGE_LINES]:
            if not later.startswith(" " * 8):
                break
            text += [] if _REPETITION.match(later.strip()) else [later.strip().replace("\t", " ")]
        # Without -fullpath, a file has only its name.
        path = found[1] if "/" in found[1] or is_absolute(found[1]) else f"{package}/{found[1]}"
        kept = traces.message(_TESTIFY_LABEL.sub("", "\n".join(text)), "")
        yield _Message(kept, (Location(path, int(found[2])),))


def _crash(lines: Sequence[str]) -> _Message | None:
    """Return the message and the stack of a panic, a timeout, a fatal error or a data race."""
    for number, line in enumerate(lines):
        if _CRASH.match(line):
            # A timeout lists every goroutine, also those that only wait for another test.
            stacks = "\n".join(lines[number:]).split("\n\n")
            busy = "\n".join(each for each in stacks if not _WAITS_FOR_TEST.search(each))
            frames = filter(None, map(_FRAME.fullmatch, busy.split("\n")))
            stack = tuple(Location(frame[1], int(frame[2])) for frame in frames)
            return _Message(line.partition(" [recovered")[0], stack[:_MAX_FRAMES])
    return None


def _is_library(path: str) -> bool:
    return bool(
        re.search(r"/pkg/mod/|/vendor/|/(go[\d.]*|go-[\d.]+|libexec|x64)/src/[^.]+\.go", path)
    )
