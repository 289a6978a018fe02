"""The event stream of `go test -json`, gathered by package and test."""

from __future__ import annotations

import json
import re
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from validate_core.api import Job, plain_text

_FRAMING = re.compile(r"\s*(?:=== (?:RUN|PAUSE|CONT|NAME)|--- (PASS|FAIL|SKIP):) ")
_MOST_LINES = 2_000


@dataclass
class TestOutput:
    """What one test, or a package outside its tests, printed and how it ended."""

    #: "pass", "fail" or "skip"; empty if it never ended.
    result: str = ""
    seconds: float = 0
    lines: list[str] = field(default_factory=list)
    #: The test binary itself printed a result.
    printed_result: bool = False

    def add_line(self, text: str) -> None:
        if framing := _FRAMING.match(text):
            self.printed_result |= bool(framing[1])
        else:
            self.lines.append(text)
            if len(self.lines) > _MOST_LINES:
                del self.lines[_MOST_LINES // 4 : _MOST_LINES // 2]


class EventLog:
    def __init__(self) -> None:
        #: By import path, then by test name. The package's own story has the name "".
        self.outputs: dict[str, dict[str, TestOutput]] = defaultdict(
            lambda: defaultdict(TestOutput)
        )
        self.build_output: list[str] = []

    def read(self, stream: Path, job: Job) -> None:
        """Take in one run, and put in the log what `go test -v` would have printed."""
        said: list[str] = []
        with stream.open(encoding="utf-8", errors="replace") as lines:
            for line in lines:
                said += self._add_event(line)
                if len(said) > _MOST_LINES:
                    job.log("\n".join(said))
                    said.clear()
        job.log("\n".join(said))

    def _add_event(self, line: str) -> list[str]:
        try:
            event = json.loads(line)
            action = event["Action"]
        except (ValueError, TypeError, KeyError):
            # Safe: a declared test with no result is an error.
            event, action = {"Output": line}, "build-output"
        said = plain_text(event.get("Output", "")).splitlines()
        if action.startswith("build-"):
            self.build_output += said
            return said
        output = self.outputs[event.get("Package", "")][event.get("Test", "")]
        # If the process exits inside a test, go puts the package's result down to that test.
        ended = action in ("pass", "fail", "skip") and (
            output.printed_result or "Test" not in event
        )
        # Under -count=N a test ends N times, and one failure is enough.
        if ended and output.result != "fail":
            output.result, output.seconds = action, event.get("Elapsed", 0)
        for text in said:
            output.add_line(text)
        return said
