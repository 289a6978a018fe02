"""Runs a check's own `command`, which writes a report in any known format."""

from __future__ import annotations

import posixpath
import re
import shlex
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from validate_core.api import (
    Check,
    CheckError,
    Diagnostic,
    Evidence,
    Fault,
    Job,
    MissingTool,
    ProcessResult,
    programs,
    shell,
)

# A report that is cut short, or mixed with other output, must not pass as plain text.
_REPORT_OPENING = re.compile(
    r"""^\s*<(\?xml|checkstyle|pmd|BugCollection|testsuite)|"(runs|filePath)"\s*:"""
    r"""|"\$schema"\s*:\s*"[^"]*sarif""",
    re.MULTILINE,
)
#: What make, npm and the like add to standard error when the command that they ran fails.
_RUNNER_ECHO = re.compile(
    r"\s*$|g?make(\[\d+\])?: |npm (ERR!|error) |\s*ELIFECYCLE|error Command f"
)


def program(check: Check) -> str:
    """Return the name of the first program that the command starts."""
    if check.tool_bins:
        return posixpath.basename(check.tool_bins[0])
    names = (command.program for command in shell.parse(check.command or "").commands)
    return str(next(filter(None, names), "command"))


def run(job: Job) -> Evidence:
    """Run the command, and read its `reports`, or else its standard output."""
    if not job.check.reports:
        return _read_standard_output(job)
    stale = job.existing(job.check.reports)
    evidence = job.run_declared()
    if evidence.errors and not evidence.exit and _wrote_only_empty_text(job, stale):
        return Evidence(diagnostics=())
    return evidence


def cache_key(job: Job) -> str | None:
    """Return None without `inputs`, as nothing else says what a command depends on."""
    if not job.check.inputs:
        return None
    return programs.file_signature(job.which(*job.check.tool_bins or [program(job.check)]))


def missing_tools(job: Job) -> Iterator[MissingTool]:
    names = job.check.tool_bins
    if names and not job.which(*names):
        yield MissingTool(names[0], job.check.install or f"install {names[0]}")


def _wrote_only_empty_text(job: Job, stale: Mapping[Path, object]) -> bool:
    """A clean linter prints nothing. Only the name can tell that from XML or JSON that is lost."""
    written = [job.existing([pattern]) for pattern in job.check.reports]
    return all(written) and all(
        path.suffix == ".txt" and not path.stat().st_size and stale.get(path) != state
        for files in written
        for path, state in files.items()
    )


def _read_standard_output(job: Job) -> Evidence:
    command = job.check.command or ""
    if job.check.tool_bins:
        command = command.replace("{tool}", shlex.quote(job.find_tool()))
    output = job.out.with_name("stdout")
    outcome = job.run(command, stdout=output)
    if outcome.exit in (126, 127):
        raise CheckError(f"the command could not run (exit {outcome.exit})\n{outcome.tail()}")
    report = job.read_reports(output)
    with output.open(encoding="utf-8-sig", errors="replace") as text:
        opening = text.read(2000)
    has_report = report.diagnostics is not None or report.tests is not None
    if has_report and not _may_be_a_log(job, outcome, report, opening):
        return Evidence(exit=outcome.exit) + report

    # Safe: it is no report, so the exit code is all that there is. The output belongs in the log.
    printed = outcome.onward()
    with output.open(encoding="utf-8-sig", errors="replace") as text:
        while line := text.readline(64_000):
            job.log(line.rstrip("\n"))
    if not has_report and _REPORT_OPENING.search(opening):
        return replace(report, exit=outcome.exit)
    if not outcome.exit:
        return Evidence()
    message = f"{outcome.tail()}\n{printed.tail()}".strip("\n")
    cited = tuple(each for each in report.diagnostics or () if _is_in_tree(job, each))
    fault = Fault(message or f"exit {outcome.exit}")
    return Evidence(exit=outcome.exit, diagnostics=cited or None, faults=(fault,))


def _may_be_a_log(job: Job, outcome: ProcessResult, report: Evidence, opening: str) -> bool:
    """Return whether text that a reader took for a report may only look like one."""
    if opening.lstrip().startswith(("<", "{", "[")) or "\0" in opening:
        return False
    if report.tests is not None:
        has_no_results = bool(report.errors or not report.tests)
        return has_no_results and "TAP version" not in opening
    # Old findings must not excuse a failure that the rest of the output tells of.
    says_more = report.notes or any(not _RUNNER_ECHO.match(line) for line in outcome.lines())
    found = report.diagnostics or ()
    is_cited = any(each.severity != "note" for each in found)
    is_cited = is_cited and all(_is_in_tree(job, each) for each in found)
    return not (outcome.exit and is_cited) or bool(says_more)


def _is_in_tree(job: Job, found: Diagnostic) -> bool:
    return found.place is not None and found.place.path in job.settings.tree
