"""Places and messages in what Node and its tools print."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice
from urllib.parse import unquote

from validate_core.api import Job, Location, plain_text
from validate_runners.common.npm.packages import SUFFIXES
from validate_runners.node import syntax

_LONGEST_LINE = 1000
_MOST_MESSAGE_LINES = 14
_FILE = r"\.(?:[cm]?[jt]sx?|vue|svelte|json)"
_FRAME = re.compile(r"\s*(?:at|❯) (?:async )?(?:.*? \()?(.+?)(?:\?[^:]*)?:(\d+):\d+\)?(?: \{)?$")
# As Babel, tsc and Node itself point at a file that doesn't compile.
_POINTERS = (
    re.compile(rf"Error: (.+?{_FILE}): .*\((\d+):\d+\)"),
    re.compile(rf"^\s*(\S.*?{_FILE})\((\d+),\d+\): error"),
    re.compile(rf"(?:^|\s)((?:/|file:).+?{_FILE}):(\d+)$"),
    re.compile(rf"(?:^|[\s\[])([^\s\[(]+{_FILE}):(\d+):\d+"),
)
_LISTED = re.compile(r"\s+(?:[✖⚠]\s+)?(\d+):\d+\s")
_LOADER_SYNTAX_ERROR = re.compile(r"SyntaxError.*\n\s+at \S*(compile|wrapSafe|ModuleLoader)")
_THROWN = re.compile(r"^\W*\w*(Error|Exception)\b.*:", re.MULTILINE)


def frames(job: Job, text: str) -> tuple[Location, ...]:
    """Return the repository's locations that `text` points at, the likeliest cause first."""
    placed = (job.places.place(Location(_path(name), int(line))) for name, line in _mentions(text))
    found = tuple(dict.fromkeys(filter(None, placed)))
    changed = job.settings.changed or ()
    if _LOADER_SYNTAX_ERROR.search(text) and not any(place.path in changed for place in found):
        return (*_first_syntax_error(job), *found)
    return found


def message(text: str) -> str:
    """Return the error in `text`, without its stack or the source quoted around it."""
    text = plain_text(text)
    thrown = _THROWN.search(text)
    lines: list[str] = []
    for line in text[thrown.start() if thrown else 0 :].split("\n"):
        if lines and re.match(r"\s+at \S|\s*>? *\d+ \|", line):
            break
        if line.strip():
            lines.append(line.strip()[:_LONGEST_LINE])
    return "\n".join(lines[:_MOST_MESSAGE_LINES]).removeprefix("Error: ")


def _first_syntax_error(job: Job) -> list[Location]:
    """Look for a syntax error in the changed files, as Node's loader doesn't name the file."""
    changed = sorted(p for p in job.settings.changed or () if p.endswith(SUFFIXES))
    lines = (
        (path, syntax.first_error(path, job.settings.tree.read_bytes(path))) for path in changed
    )
    return list(islice((Location(path, line) for path, line in lines if line), 1))


def _mentions(text: str) -> Iterator[tuple[str, str]]:
    """Yield each file and line number in `text`."""
    above = ""
    for line in plain_text(text).split("\n"):
        line = line[:_LONGEST_LINE].rstrip()
        found = _FRAME.match(line) or next(filter(None, (p.search(line) for p in _POINTERS)), None)
        if found and len(found[2]) < 10:
            yield found[1], found[2]
        elif above and (listed := _LISTED.match(line)):
            # A linter's list: the file on a line of its own, then its findings.
            yield above, listed[1]
        elif re.search(rf"{_FILE}$", line):
            above = line.strip()


def _path(name: str) -> str:
    return unquote(name.removeprefix("file://")) if name.startswith("file://") else name
