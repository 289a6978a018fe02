"""The runner of a profile's gates, which also says whose failure a failed gate is."""

from __future__ import annotations

import re
import shlex
from collections.abc import Mapping

from validate_core.api import Evidence, Fault, Job, Location, ProcessResult, Runner, lazy_imports

with lazy_imports():
    from validate_core.api import shell
    from validate_plugins.claims import environment, printed_counts

#: The `rule` of the error of a command whose tool is not on this machine.
TOOL_ABSENT = "tool-absent"
_BLOCKED, _FAILURE = "BLOCKED: ", " failure: "

# Every run loads this module, so its patterns are compiled only when they are used.
_NOT_FOUND = r"(?m): command not found$|: \d+: \S+: not found$|\] Error 127$"
_ENVIRONMENT = (
    r"ENOTFOUND|EAI_AGAIN|ENOSPC|No space left on device|Could not resolve host"
    r"|failure in name resolution|Network is unreachable|Cannot connect to the Docker daemon"
    r"|python[\d.]*: No module named"
)
_PROCESS = (
    r"(?m)[Mm]issing script|No rule to make target|no makefile found|can't open file"
    r"|bash: (-c: )?line \d+: (syntax error|unexpected EOF|.*No such file or directory)"
    r"|^(ba)?sh: .*(No such file|cannot open)|unrecognized arguments|file or directory not found"
)


class GateRunner(Runner):
    name = "builder-gate"
    options = ("gate", "type", "coverage")
    reads_change = False

    def run(self, job: Job) -> Evidence:
        command, options = job.check.command or "", job.check.options
        is_proprietary = options.get("type") == "requires-proprietary-tooling"
        env = environment.project_environment(job)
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
            if is_proprietary and (outcome.exit == 127 or re.search(_NOT_FOUND, output)):
                return blocked(output.rpartition("\n")[2] or "its tool was not found", outcome.exit)
            printed = printed_counts.parse_counts(outcome.lines())
            # The first step's test counts stand, and the last step's coverage.
            measures = printed | measures
            if "coverage_pct" in printed:
                measures["coverage_pct"] = printed["coverage_pct"]
            if outcome.exit:
                return _failed(job, outcome, f"exit {outcome.exit}", measures)
            wants_tests = options.get("gate") == "3"
            failure = printed_counts.contradiction_of_success(printed, wants_tests=wants_tests)
            if wants_tests and not failure:
                failure = printed_counts.ended_early(step, outcome.lines())
            if failure:
                return _failed(job, outcome, failure, measures)
        job.command, job.reproduce = command, job.from_root(command)
        counted = f"{measures['tests_passed']} passed" if "tests_passed" in measures else ""
        return Evidence(measures=measures, examined=counted)


def short_reason(fault: Fault) -> str:
    """Return the first line of a gate's fault for a table, without the status that opens it."""
    headline = fault.message.partition("\n")[0]
    if fault.rule == TOOL_ABSENT:
        return headline.removeprefix(_BLOCKED)
    return headline.rpartition(_FAILURE)[2]


def blocked(reason: str, exit_code: int = 0) -> Evidence:
    """No edit to the code can fix it, so it halts the run as an outage does."""
    fault = Fault(_BLOCKED + reason, rule=TOOL_ABSENT)
    return Evidence(exit=exit_code, errors=(fault,), cause="service")


def _absent_tool(job: Job, command: str, env: Mapping[str, str]) -> str | None:
    """Return the first program of `command` that is not installed, if its text shows one."""
    steps = [step for step in shell.parse(command).commands if step.words]
    if not steps:
        return "its tool"
    programs = [str(step.words[0]) for step in steps]
    blocks = {block.kind for step in steps for block in step.inside}
    is_conditional = bool(blocks - {"subshell", "group", "substitution"})
    if is_conditional or "PATH=" in command or "source" in programs or "." in programs:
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
        if re.search(_PROCESS, output):
            kind = "Process"
        elif outcome.exit in (126, 127) or re.search(_ENVIRONMENT, output):
            kind = "Environment"
    article = "an" if kind == "Environment" else "a"
    headline = f"{job.check.reason} is {article} {kind}{_FAILURE}{failure}"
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
