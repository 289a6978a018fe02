"""Why a build failed. Compilers write no report, so this much is read from the log."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from urllib.parse import unquote

from validate_core.api import Evidence, Fault, Job, Location, ProcessResult

_SOURCE = r"(?P<path>\S.*?\.(?:java|kts?|groovy|scala))"
_ERRORS = [
    re.compile(pattern)
    for pattern in (
        rf"\[(?P<level>ERROR|WARNING)\] {_SOURCE}:\[(?P<line>\d+)(?:,\d+)?\] (?P<message>.*)",
        rf"(?:\[\w+\] )?{_SOURCE}:(?P<line>\d+): (?P<level>error|warning): (?P<message>.*)",
        rf"(?P<level>e:|\[ERROR\]) {_SOURCE}:(?P<line>\d+):(?:\d+)?:? (?P<message>.*)",
        rf"(?P<level>e:|\[ERROR\]) {_SOURCE}: \((?P<line>\d+), \d+\):? (?P<message>.*)",
        rf"(?P<level>){_SOURCE}: (?P<line>\d+): (?P<message>.*)",
    )
]
_DETAIL = re.compile(r"(?:\[ERROR\])?\s+((?:symbol|location|required|found|reason) ?:.*)")
_OUTAGE = re.compile(
    r"(Could not transfer|failed to transfer|Could not (GET|HEAD|get resource)).*"
    r"(timed out|Connection re|nknown ?[hH]ost|not known|name resolution|code:? 5\d\d|: 5\d\d|429)",
    re.DOTALL,
)
_ENVIRONMENT_ERRORS = re.compile(
    r"release version \d+ not supported|invalid (target|source) release|JAVA_HOME|No compiler is"
    r"|Unsupported class file major|more recent version of the Java Runtime|Cannot find a Java inst"
    r"|No toolchain found|requires Maven version|Require(Java|Maven)Version"
    r"|requires (at least )?JVM"
    r"|Could not transfer|offline mode|SDK location not found|No space left"
    r"|Timeout waiting to (connect|lock)|Unable to start the daemon|daemon disappeared"
)
_MAX_LINE_LENGTH = 600


def compile_errors(job: Job, lines: Sequence[str]) -> list[Fault]:
    """Return each compile error once, though both build tools repeat them in their summaries."""
    strict = any("-Werror specified" in line for line in lines)
    faults: dict[tuple[Location, str], Fault] = {}
    last = None
    for line in lines:
        found = next(filter(None, (p.match(line.strip()[:2000]) for p in _ERRORS)), None)
        if found:
            last = None
            printed = found["path"]
            printed = unquote(printed[len("file://") :]) if "file://" in printed else printed
            place = Location(job.places.path(printed) or printed, int(found["line"]))
            key = (place, found["message"].strip())
            if key not in faults and (strict or found["level"].lower() != "warning"):
                faults[key] = Fault(key[1], place, rule="compile-error")
                last = key
        elif last and (detail := _DETAIL.match(line)):
            message = " ".join(detail[1].split())
            faults[last] = replace(faults[last], message=f"{faults[last].message}; {message}")
    return list(faults.values())


def failure(message: str, place: Location | None) -> Evidence:
    """Classify a failed build step as a fault of the code, the machine or a remote repository."""
    fault = Fault(
        "\n".join(line[:_MAX_LINE_LENGTH] for line in message.strip().split("\n")[:12]), place
    )
    if _OUTAGE.search(message):
        return Evidence(errors=(fault,), cause="service")
    if _ENVIRONMENT_ERRORS.search(message):
        return Evidence(errors=(fault,), cause="environment")
    return Evidence(faults=(fault,))


def never_started(outcome: ProcessResult) -> Evidence:
    message = f"the build did not start (exit {outcome.exit})\n{outcome.tail()}"
    return Evidence(errors=(Fault(message),), cause="environment")


def blocks(lines: Sequence[str], start: re.Pattern[str], end: re.Pattern[str]) -> Iterator[str]:
    """Yield the text from each line that matches `start` up to the next `start` or `end`."""
    block: list[str] = []
    for line in (*lines, None):
        if block and (line is None or start.match(line) or end.match(line)):
            yield "\n".join(block)
            block = []
        if line is not None and (block or start.match(line)):
            block.append(line)
