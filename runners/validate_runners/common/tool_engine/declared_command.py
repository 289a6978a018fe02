"""Runs a check's own `command`, which writes a report in any known format."""

from __future__ import annotations

import posixpath
import re
import shlex
from collections.abc import Iterator
from dataclasses import replace

from validate_core.api import Check, CheckError, Evidence, Fault, Job, MissingTool, programs, shell

# A report that is cut short, or mixed with other output, must not pass as plain text.
_REPORT_OPENING = re.compile(
    r"""^\s*<(\?xml|checkstyle|pmd|BugCollection|testsuite)|"(runs|filePath)"\s*:"""
    r"""|"\$schema"\s*:\s*"[^"]*sarif""",
    re.MULTILINE,
)


def program(check: Check) -> str:
    """Return the name of the first program that the command starts."""
    if check.tool_bins:
        return posixpath.basename(check.tool_bins[0])
    names = (command.program for command in shell.parse(check.command or "").commands)
    return str(next(filter(None, names), "command"))


def run(job: Job) -> Evidence:
    """Run the command, and read its `reports`, or else its standard output."""
    return job.run_declared() if job.check.reports else _read_standard_output(job)


def cache_key(job: Job) -> str | None:
    """Return None without `inputs`, as nothing else says what a command depends on."""
    if not job.check.inputs:
        return None
    return programs.file_signature(job.which(*job.check.tool_bins or [program(job.check)]))


def missing_tools(job: Job) -> Iterator[MissingTool]:
    names = job.check.tool_bins
    if names and not job.which(*names):
        yield MissingTool(names[0], job.check.install or f"install {names[0]}")


def _read_standard_output(job: Job) -> Evidence:
    command = job.check.command or ""
    if job.check.tool_bins:
        command = command.replace("{tool}", shlex.quote(job.find_tool()))
    output = job.out.with_name("stdout")
    outcome = job.run(command, stdout=output)
    if outcome.exit in (126, 127):
        raise CheckError(f"the command could not run (exit {outcome.exit})\n{outcome.tail()}")
    report = job.read_reports(output)
    if report.diagnostics is not None or report.tests is not None:
        return Evidence(exit=outcome.exit) + report

    # Safe: it is no report, so the exit code is all that there is. The output belongs in the log.
    printed = outcome.onward()
    with output.open(encoding="utf-8-sig", errors="replace") as text:
        opening = text.read(2000)
        text.seek(0)
        while line := text.readline(64_000):
            job.log(line.rstrip("\n"))
    if _REPORT_OPENING.search(opening):
        return replace(report, exit=outcome.exit)
    if outcome.exit:
        message = f"{outcome.tail()}\n{printed.tail()}".strip("\n")
        return Evidence(exit=outcome.exit, faults=(Fault(message or f"exit {outcome.exit}"),))
    return Evidence()
