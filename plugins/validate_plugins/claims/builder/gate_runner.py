"""Running one gate, and saying whose failure it is."""

from __future__ import annotations

import re
import shlex
from collections.abc import Mapping

from validate_core.api import Evidence, Fault, Job, Location, ProcessResult
from validate_plugins.claims.builder.searches import programs_of
from validate_plugins.claims.environment import project_environment
from validate_plugins.claims.printed_counts import (
    contradiction_of_success,
    ended_early,
    parse_counts,
)

#: The `rule` of the error of a command whose tool is not on this machine.
TOOL_ABSENT = "tool-absent"

_NOT_FOUND = re.compile(r"(?m): command not found$|: \d+: \S+: not found$|\] Error 127$")
_ENVIRONMENT = re.compile(
    r"ENOTFOUND|EAI_AGAIN|ENOSPC|No space left on device|Could not resolve host"
    r"|failure in name resolution|Network is unreachable|Cannot connect to the Docker daemon"
    r"|python[\d.]*: No module named"
)
_PROCESS = re.compile(
    r"[Mm]issing script|No rule to make target|no makefile found|can't open file"
    r"|bash: (-c: )?line \d+: (syntax error|unexpected EOF|.*No such file or directory)"
    r"|^(ba)?sh: .*(No such file|cannot open)|unrecognized arguments|file or directory not found",
    re.MULTILINE,
)


def run_gate(job: Job) -> Evidence:
    command, options = job.check.command or "", job.check.options
    is_proprietary = options.get("type") == "requires-proprietary-tooling"
    env = project_environment(job)
    if is_proprietary and (absent := _absent_tool(job, command, env)):
        return blocked(f"{absent} is not on this machine")
    cwd = job.cwd
    if options.get("gate") == "4":
        job.env.update(env)
        cwd, env = job.clean_copy() / job.check.cwd, {}
    measures: dict[str, float] = {}
    for step in filter(None, (command, options.get("coverage"))):
        outcome = job.run(step, cwd=cwd, env=env)
        job.reproduce = job.from_root(step)
        output = outcome.tail()
        if is_proprietary and (outcome.exit == 127 or _NOT_FOUND.search(output)):
            return blocked(output.rpartition("\n")[2] or "its tool was not found", outcome.exit)
        printed = parse_counts(outcome.lines())
        measures = printed | measures | {n: v for n, v in printed.items() if n == "coverage_pct"}
        contradiction = contradiction_of_success(printed, wants_tests=options.get("gate") == "3")
        contradiction = contradiction or ended_early(step, outcome.lines())
        if failure := f"exit {outcome.exit}" if outcome.exit else contradiction:
            return _failed(job, outcome, failure, measures)
    job.command, job.reproduce = command, job.from_root(command)
    counted = f"{measures['tests_passed']} passed" if "tests_passed" in measures else ""
    return Evidence(measures=measures, examined=counted)


def blocked(reason: str, exit_code: int = 0) -> Evidence:
    """No edit to the code can mend it, so it halts the run as an outage does."""
    fault = Fault(f"BLOCKED: {reason}", rule=TOOL_ABSENT)
    return Evidence(exit=exit_code, errors=(fault,), cause="service")


def _absent_tool(job: Job, command: str, env: Mapping[str, str]) -> str | None:
    programs = list(programs_of(command))
    if not programs:
        return "its tool"
    if "PATH=" in command or not {"source", ".", "for", "case"}.isdisjoint(programs):
        return None  # Only running it will tell.
    for name in filter(re.compile(r"[A-Za-z][\w.+-]*").fullmatch, programs):
        if job.ask(["bash", "-c", f"type -- {shlex.quote(name)}"], env=env).exit:
            return f"`{name}`"
    return None


def _failed(
    job: Job, outcome: ProcessResult, failure: str, measures: Mapping[str, float]
) -> Evidence:
    output, kind = outcome.tail(), "Product"
    if not measures.get("tests_failed"):
        if _PROCESS.search(output):
            kind = "Process"
        elif outcome.exit in (126, 127) or _ENVIRONMENT.search(output):
            kind = "Environment"
    article = "an" if kind == "Environment" else "a"
    headline = f"{job.check.reason} is {article} {kind} failure: {failure}"
    fault = Fault(f"{headline}\n{output}", _last_place(job, outcome.tail(60)), rule=kind)
    if kind == "Environment":
        return Evidence(outcome.exit, errors=(fault,), cause="environment")
    return Evidence(outcome.exit, faults=(fault,), measures=measures)


def _last_place(job: Job, output: str) -> Location | None:
    copy = f"{job.out.parent}/copy/{job.settings.origin.name}"
    text = output.replace(copy, str(job.settings.root))
    for name, line in reversed(re.findall(r'(?<![\w./-])([\w./-]+)(?::|", line )(\d+)', text)):
        if job.places.path(name):
            return Location(name, int(line))
    return None
