"""The events of `go test -json`, gathered by package and test."""

from __future__ import annotations

import json
import re
from collections import defaultdict
from dataclasses import dataclass, field

from validate_core.api import ReportFile, plain_text
from validate_plugins.readers.values import json_field, optional_number

_FRAMING = re.compile(r"\s*(?:=== (?:RUN|PAUSE|CONT|NAME|ATTR)|--- (PASS|FAIL|SKIP):) ")
_MAX_LINES = 2000


@dataclass
class Story:
    """What one test, or a package outside its tests, printed and how it ended."""

    #: "pass", "fail" or "skip". It is empty if there was no end.
    result: str = ""
    seconds: float = 0
    #: It waits for its turn among the parallel tests.
    is_paused: bool = False
    lines: list[str] = field(default_factory=list)
    _printed_result: bool = False
    _unfinished_line: str = ""

    def add_output(self, output: str) -> None:
        # A long line comes in several events.
        *lines, self._unfinished_line = (self._unfinished_line + output).split("\n")
        self._unfinished_line = self._unfinished_line[:_MAX_LINES]
        for line in map(plain_text, lines):
            if framing := _FRAMING.match(line):
                self._printed_result |= bool(framing[1])
            else:
                self.lines.append(line)
        if len(self.lines) > _MAX_LINES:
            del self.lines[_MAX_LINES // 4 : -_MAX_LINES // 2]

    def add_action(self, action: str, seconds: float, *, is_test: bool) -> None:
        if action in ("run", "pause", "cont"):
            self.is_paused = action == "pause"
        # Under -count=N a test ends N times, and one failure is enough.
        if self.result == "fail":
            return
        if action == "run":
            self.result, self._printed_result = "", False
        # If the process exits inside a test, go puts the package's result down to that test.
        elif action in ("pass", "fail", "skip") and (self._printed_result or not is_test):
            self.result, self.seconds = action, seconds


class Events:
    def __init__(self, report: ReportFile) -> None:
        #: By import path, and then by test name. The package's own story has the name "".
        self.packages: dict[str, dict[str, Story]] = defaultdict(lambda: defaultdict(Story))
        #: What the compiler said, and any other line that is no event.
        self.build_output: list[str] = []
        for number, line in enumerate(report.lines(), 1):
            if not line.startswith("{"):
                self.build_output.append(plain_text(line).rstrip())
                continue
            try:
                self._add(json.loads(line))
            except (ValueError, RecursionError) as error:
                cause = error.msg if isinstance(error, json.JSONDecodeError) else error
                raise report.error(f"not a valid gotest report: {cause}", number) from None

    def _add(self, event: dict[str, object]) -> None:
        action, output = json_field(event, "Action", ""), json_field(event, "Output", "")
        if action.startswith("build-"):
            self.build_output += plain_text(output).splitlines()
        elif action:
            name = json_field(event, "Test", "")
            story = self.packages[json_field(event, "Package", "")][name]
            story.add_output(output)
            story.add_action(action, optional_number(str(event.get("Elapsed"))), is_test=bool(name))
