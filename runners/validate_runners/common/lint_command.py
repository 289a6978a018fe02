"""A declared command that writes a report in any known format."""

from __future__ import annotations

import posixpath
import re
import shlex
from collections.abc import Iterator
from dataclasses import replace

from validate_core.api import Check, CheckError, Evidence, Fault, Job, MissingTool
from validate_runners.common.programs import stamp

# A report that is cut short, or mixed with other output, must not pass as plain text.
_REPORT_OPENING = re.compile(
    r"""^\s*<(\?xml|checkstyle|pmd|BugCollection|testsuite)|"(runs|filePath)"\s*:"""
    r"""|"\$schema"\s*:\s*"[^"]*sarif""",
    re.MULTILINE,
)


def program(check: Check) -> str:
    """The name of the tool that the command starts."""
    words = (word for word in (check.command or "").split() if not re.match(r"\w+=", word))
    return posixpath.basename(next(iter(check.tool_bins or words), "command"))


def run(job: Job) -> Evidence:
    return job.run_declared() if job.check.reports else _read_standard_output(job)


def cache_key(job: Job) -> str | None:
    """Only `inputs` can say what a command depends on."""
    if not job.check.inputs:
        return None
    return stamp(job.which(*job.check.tool_bins or [program(job.check)]))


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
        said = f"{outcome.tail()}\n{printed.tail()}".strip("\n")
        return Evidence(exit=outcome.exit, faults=(Fault(said or f"exit {outcome.exit}"),))
    return Evidence()
