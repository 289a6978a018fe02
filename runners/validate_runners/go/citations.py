"""What the source adds to a report: where a test is, and which of its messages was the failure."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from validate_core.api import Job, Location, TestCase
from validate_runners.go.declared_tests import DeclaredTests
from validate_runners.go.toolchain import GoCommand

# The reader gives each message in a test's `detail` in this form.
_MESSAGE = re.compile(r"^(\S.*?\.go):(\d+): (.*(?:\n    .*)*)", re.MULTILINE)
_LOGS = re.compile(r"\.Logf?\(")
_FAILS = re.compile(r"\.(Error|Fatal)f?\([^)]|\.Fail(Now)?\(")


def cited(go: GoCommand, cases: Iterable[TestCase], declared: DeclaredTests) -> Iterator[TestCase]:
    """Yield the cases of one package with their places, and each failure with its command."""
    for case in cases:
        case = replace(case, place=declared.place_of(case.name))
        if case.failed:
            only = "/".join(f"^{re.escape(part)}$" for part in case.name.split("/"))
            words = ("test", "-count=1", case.suite, f"-run={only}")
            flags = (flag for flag in go.arguments.flags if not flag.startswith("-run="))
            case = replace(_at_first_failure(go.job, case), reproduce=go.reproduce(*words, *flags))
        yield case


def _at_first_failure(job: Job, case: TestCase) -> TestCase:
    """Return the case at its first message that is no log: `t.Log` prints as `t.Error` does."""
    messages = [
        (job.places.place(Location(path, int(line))), text.replace("\n    ", "\n").strip())
        for path, line, text in _MESSAGE.findall(case.detail)
    ]
    if case.message not in (text for _, text in messages):
        # It crashed, and its stack says where.
        return case
    for place, text in messages:
        if place and not _only_logs(job, place):
            return replace(case, message=text, frames=(place,))
    return case


def _only_logs(job: Job, place: Location) -> bool:
    lines, number = job.settings.tree.read_source(place.path).split("\n"), place.line or 1
    code = "".join(lines[number - 1 : number])
    return bool(_LOGS.search(code)) and not _FAILS.search(code)
