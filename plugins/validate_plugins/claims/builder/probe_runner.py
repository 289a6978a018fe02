"""The runner of Automated Checks and Detections, which compares each result with its prose."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from validate_core.api import (
    CheckError,
    Evidence,
    Fault,
    Job,
    Location,
    ProcessResult,
    Runner,
    lazy_imports,
    plain_text,
)
from validate_plugins.claims.builder.files import DOMAINS, LOG
from validate_plugins.claims.builder.gate_runner import blocked

with lazy_imports():
    from validate_plugins.claims import environment
    from validate_plugins.claims.builder import expectation, searches

#: The kinds of what a probe has to say, besides a plain failure.
PROVISIONAL, STALE, REFUTED = "claim-provisional", "detection-stale", "check-refuted"
_VERIFIED = "Verified: "

_MAX_LINES = 10_000
_SHOWN_LINES = 10
_BROKEN_PIPE = 141
# Every run loads this module, so its patterns are compiled only when they are used.
#: A search of the whole repository also finds its own pattern, in the profile and the log.
_OUR_OWN = (
    rf"(?i:binary file |grep: )?(\./)?({DOMAINS}/|catalog/[^/:]+\.md|{LOG}|\.validate/|\.git/)"
)
_TOOL_ERROR = r"(?m)^(rg|[ef]?grep|find|cat|head|bash): (?!.*(warning|binary file)).*"
_NOT_FOUND = r"(?m)([^\s:]+): command not found$"
_COUNT = r"(?:.*:)?\s*(\d+)"


class ProbeRunner(Runner):
    name = "builder-probe"
    options = ("expected", "role")
    reads_change = False

    def run(self, job: Job) -> Evidence:
        command, options = job.check.command or "", job.check.options
        prose, is_search = options.get("expected", ""), searches.has_search(command)
        is_detection = job.check.tool == "detection"
        wanted = expectation.expectation_in(prose, command, is_detection=is_detection)
        printed = job.out / "stdout"
        try:
            outcome = job.run(command, env=environment.project_environment(job), stdout=printed)
        except CheckError:
            if wanted:
                raise
            # Safe: the profile states no result for it, so it could not have failed or passed.
            return _provisional(job, "it did not end in time")
        stderr = outcome.tail()
        lines = list(_output(printed))
        job.log("\n".join(lines))
        if absent := re.search(_NOT_FOUND, stderr):
            if absent[1] == "rg" or options.get("role") != "audit":
                return blocked(f"`{absent[1]}` is not on this machine", outcome.exit)
            return _stale(job, outcome, wanted)
        is_answer = outcome.exit in (0, 1, _BROKEN_PIPE) if is_search else outcome.exit < 126
        if not is_answer or re.search(_TOOL_ERROR, stderr) or "can't open file" in stderr:
            return _stale(job, outcome, wanted)
        lists_matches = is_search or not {"find", "fd"}.isdisjoint(searches.programs_of(command))
        has_failed = not lists_matches and outcome.exit and _wants_success(wanted, prose, job)
        if has_failed or command.startswith("!"):
            wanted = expectation.Expectation(exit=0)
        if wanted is None:
            why = f"the profile doesn't say plainly what is good (exit {outcome.exit})"
            return _provisional(job, why)
        return _compare(job, outcome, lines, wanted)


def short_result(name: str, summary: str, fault: Fault | None) -> str:
    """Return a probe's result for a table, without the name or the status that opens it."""
    if fault is None:
        return summary.removeprefix(_VERIFIED)
    headline = fault.message.partition("\n")[0]
    return headline.removeprefix(name).partition(": ")[2] or summary


def _wants_success(wanted: expectation.Expectation | None, prose: str, job: Job) -> bool:
    """A program that is no search, and fails, has failed, unless the prose may want that."""
    if wanted:
        return wanted.exit is None and wanted.refutes and wanted.most != 0
    is_check = job.check.tool == "check"
    return is_check and not re.search(r"(?i)fail|non-?zero|\bnot?\b|absent|reject|\bif\b", prose)


def _output(path: Path) -> Iterator[str]:
    with path.open(encoding="utf-8", errors="replace", newline="\n") as text:
        pieces = map(plain_text, iter(lambda: text.readline(64_000), ""))
        others = (line for line in pieces if line.strip() and not re.match(_OUR_OWN, line))
        # Safe: our own files don't count towards the cap, and no prose allows as many matches.
        for line in itertools.islice(others, _MAX_LINES):
            yield line.rstrip("\n")[:400]


def _compare(
    job: Job, outcome: ProcessResult, found: Sequence[str], wanted: expectation.Expectation
) -> Evidence:
    command = job.check.command or ""
    if wanted.exit is not None:
        is_met, got = outcome.exit == wanted.exit, f"exit {outcome.exit}"
    elif "echo" in searches.programs_of(command):
        return _provisional(job, "what it echoes can't be told from a match")
    else:
        matches = _matches(job, outcome, found)
        is_met, got = wanted.allows(matches), f"{matches or 'no'} match{'es' * (matches != 1)}"
        if is_met and outcome.exit and not searches.has_search(command):
            return _provisional(job, f"it printed nothing wrong, but ended with {outcome.exit}")
    shown = all(any(text in line for line in found) for text in wanted.shows)
    if is_met and wanted.proves and shown:
        return Evidence(examined=_VERIFIED + got)
    if is_met or not wanted.refutes:
        return _provisional(job, f"{got}, which a person must read")
    expected = job.check.options.get("expected", "").strip(" -–—.") or "exit 0"
    message = [
        f'{job.check.reason}: {got}, against "{expected}"',
        *found[:_SHOWN_LINES],
        outcome.tail(),
    ]
    fault = Fault("\n".join(message), _place_of(found, job) or _declared(job))
    if job.check.options.get("role") == "audit":
        # Safe: an audit judges claims, and blocks any that rests on this. `gates` blocks here.
        return Evidence(notes=(replace(fault, kind=REFUTED),), examined=got)
    return Evidence(outcome.exit, faults=(fault,))


def _matches(job: Job, outcome: ProcessResult, found: Sequence[str]) -> int:
    command, has_printed = job.check.command or "", (job.out / "stdout").stat().st_size > 0
    if searches.has_flag(command, "c", "--count") or "wc" in searches.programs_of(command):
        return sum(int(count[1]) for line in found if (count := re.match(_COUNT, line)))
    is_silent = searches.has_flag(command, "q", "--quiet") or re.search(
        r"(?<!2)> ?/dev/null", command
    )
    return int(outcome.exit == 0) if is_silent and not has_printed else len(found)


def _provisional(job: Job, why: str) -> Evidence:
    # Safe: only a person can tell what its prose asks for, and it is never logged as Verified.
    note = Fault(f"{job.check.reason} stays Provisional: {why}", _declared(job), kind=PROVISIONAL)
    return Evidence(notes=(note,), examined="Provisional")


def _stale(job: Job, outcome: ProcessResult, wanted: expectation.Expectation | None) -> Evidence:
    message = f"{job.check.reason} is stale: its command errors (exit {outcome.exit})"
    fault = Fault(f"{message}\n{outcome.tail()}", _declared(job), kind=STALE)
    # In a copy, the guard is trying what the change removed, and a stale one is rightly removed.
    if job.check.options.get("role") == "audit" or (wanted and not job.settings.is_copy):
        return Evidence(outcome.exit, errors=(fault,))
    # Safe: it states no result to miss and stays Provisional, and `audit` blocks on it.
    return Evidence(notes=(fault,), examined="Provisional")


def _declared(job: Job) -> Location:
    path, _, line = (job.check.declared_at or "").rpartition(":")
    return Location(str(job.settings.root / path), int(line) if line.isdigit() else None)


def _place_of(found: Sequence[str], job: Job) -> Location | None:
    """Of the first match. A search names no file if it was given one, and no line unless asked."""
    if not found:
        return None
    name, _, rest = found[0].partition(":")
    if not job.places.path(name):
        words = searches.arguments_of(job.check.command or "")
        name, rest = next((word for word in words if job.places.path(word)), ""), found[0]
    if not (path := name and job.places.path(name)):
        return None
    if number := re.match(r"(\d+):", rest):
        return Location(name, int(number[1]))
    source = job.settings.tree.read_source(path).split("\n")
    numbers = (number for number, line in enumerate(source, 1) if rest and rest in line)
    return Location(name, next(numbers, None))
