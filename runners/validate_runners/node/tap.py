"""The TAP that ava and tape print, as journal rows."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Mapping
from typing import Any

_POINT = re.compile(r"(not )?ok \d+ ?(?:- )?(.*?)(?: # (SKIP|TODO)\b.*)?$", re.IGNORECASE)
_PLAN = re.compile(r"1\.\.(\d+)$")
_ASSERTION = re.compile(r"^assertion: t(\.\w+\()", re.MULTILINE)
_NEXT_TEST = re.compile(r"^\s*(?:test|serial|it)[.(]", re.MULTILINE)


def rows(text: str, framework: str, sources: Mapping[str, str]) -> list[Mapping[str, Any]]:
    """Return the journal rows for TAP output.

    TAP names no files, so titles are looked up in `sources`, the text of each test file.
    """
    found: list[dict[str, Any]] = []
    heading, planned = "", None
    for line in text.split("\n"):
        if point := _POINT.match(line):
            title = heading if framework == "tape" and heading else point[2].split(" › ")[-1]
            titles = [heading, point[2]] if title == heading else [title]
            file = _file_of(title, point[2].split(" › ")[:-1], sources)
            outcome = _outcome(passed=not point[1], directive=point[3])
            found.append({"kind": "test", "file": file, "titles": titles, "outcome": outcome})
        elif plan := _PLAN.match(line):
            planned = int(plan[1])
        elif line.startswith("# "):
            heading = line[2:]
        elif found and line.startswith("  ") and found[-1]["outcome"] == "failed":
            found[-1]["stack"] = found[-1].get("stack", "") + line + "\n"
    for row in found:
        if "stack" in row:
            row["message"], row["stack"] = _message_and_stack(row["stack"])
            if framework == "ava" and row["file"]:
                row["stack"] += _assertion_frame(row, sources[row["file"]])
    if planned == len(found):
        found.append({"kind": "end"})
    return list(found)


def _outcome(*, passed: bool, directive: str | None) -> str:
    if directive:
        return "skipped" if passed or directive.upper() == "SKIP" else "expected-failure"
    return "passed" if passed else "failed"


def _file_of(title: str, prefix: list[str], sources: Mapping[str, str]) -> str | None:
    """Return the file that holds `title`. ava's `prefix` has parts of its path."""
    near = [path for path in sources if all(part in path for part in prefix)]
    holding = [path for path in near if title in sources[path]] or near
    return min(holding, key=len) if len(holding) == 1 or (holding and prefix) else None


def _assertion_frame(row: Mapping[str, Any], source: str) -> str:
    """Return a frame for the failed assertion, if the test has only one of its kind.

    ava prints one frame, which for an assertion is in ava itself.
    """
    assertion = _ASSERTION.search(row["message"])
    title = re.search(rf"""['"`]{re.escape(row["titles"][-1])}['"`]""", source)
    if not (assertion and title):
        return ""
    following = _NEXT_TEST.search(source, title.end())
    end = following.start() if following else len(source)
    calls = list(re.compile(rf"\bt{re.escape(assertion[1])}").finditer(source, title.end(), end))
    if len(calls) != 1:
        return ""
    line = source.count("\n", 0, calls[0].start()) + 1
    return f"\nat {row['file']}:{line}:1"


def _message_and_stack(block: str) -> tuple[str, str]:
    """Split the YAML block that follows a failed test."""
    lines = [line for line in textwrap.dedent(block).split("\n") if line.strip(" -.")]
    end = next((i for i, s in enumerate(lines) if re.match(r" {0,2}(at|stack):", s)), len(lines))
    frames = (re.sub(r"^\s*(at:? )?(>-|\|-)?", "at ", line).strip("'") for line in lines[end:])
    message = "\n".join(line.strip() for line in lines[:end])
    return message, "\n".join(frames).replace("at (", "at f (")
