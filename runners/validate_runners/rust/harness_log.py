"""Reads what `cargo test` prints. On stable Rust, the test harness has no other report."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

_RUNNING = re.compile(r"(?:^| {3}) *Running (?:.* \((?P<new>.+)\)|(?P<old>\S+))$")
_DOC_TESTS = re.compile(r" {3}Doc-tests (\S+)$")
_START = re.compile(r"running (\d+) tests?$")
_RESULT = re.compile(r"(?<!\w)test (\S.*?)( - (?:should panic|compile(?: fail)?))? \.\.\. ?(.*)")
_OUTPUT = re.compile(r"---- (.+) stdout ----")
_SUMMARY = re.compile(r"test result: (?:ok|FAILED)\. ")
_TARGET_FAILED = re.compile(r"error: (?:doc)?test failed")
_MAX_LINES = 400


@dataclass
class Program:
    """The run of one test program, or of one crate's documentation tests."""

    #: The program's file name, or the crate's name.
    name: str
    is_doc: bool
    #: How many tests it announced, and how many of its runs have no summary.
    announced: int | None = None
    unfinished: int = 0
    has_failed: bool = False
    #: By test, what followed its name: "ok", "FAILED", "ignored, why", or a child's output.
    results: dict[str, str] = field(default_factory=dict)
    #: What each failed test printed, and under "" all that belongs to no test.
    outputs: dict[str, list[str]] = field(default_factory=lambda: {"": []})
    #: The test whose output is being printed. None outside the list of failures.
    _quoting: str | None = None

    def add(self, line: str) -> None:
        if _SUMMARY.match(line):
            self.unfinished, self._quoting = self.unfinished - 1, None
        elif line == "failures:":
            self._quoting = ""
        elif self._quoting is not None:
            self._add_failure(line, self._quoting)
        elif found := _START.search(line):
            self.announced, self.unfinished = (
                (self.announced or 0) + int(found[1]),
                self.unfinished + 1,
            )
        elif self.unfinished > 0 and (found := _RESULT.search(line)):
            is_only_compiled = found[2] == " - compile" and found[3] == "ok"
            self.results[found[1]] = (
                "ignored, it is only compiled" if is_only_compiled else found[3]
            )
        else:
            self.has_failed |= bool(_TARGET_FAILED.search(line))
            self.outputs[""].append(line)
            del self.outputs[""][:-_MAX_LINES]

    def _add_failure(self, line: str, test: str) -> None:
        if found := _OUTPUT.fullmatch(line):
            self._quoting = found[1]
        elif test:
            output = self.outputs.setdefault(test, [])
            output.append(line)
            del output[:-_MAX_LINES]
        elif line.startswith("    "):
            # This list is printed last, so no child process has written into it.
            self.results[line.strip()] = "FAILED"


def programs_in(lines: Iterable[str], executables: Iterable[str]) -> list[Program]:
    """Return the runs in a log. The file names of `executables` tell Cargo's lines from others."""
    waiting, found = set(executables), list[Program]()
    for line in lines:
        running = _RUNNING.search(line)
        name = (running["new"] or running["old"]).rpartition("/")[2] if running else ""
        if name in waiting:
            waiting.remove(name)
            found.append(Program(name, is_doc=False))
        elif doc_tests := _DOC_TESTS.search(line):
            found.append(Program(doc_tests[1], is_doc=True))
        elif found:
            found[-1].add(line)
    return found
