"""The `cli` surface: run the target, and require success and what it promises to show."""

from __future__ import annotations

import functools
from dataclasses import replace

from validate_core.api import CheckError, Evidence, Fault, Job, Surface, project_variables
from validate_runners.common.serving import addresses, server
from validate_runners.common.serving.addresses import Address
from validate_runners.surface import promises

_ADVICE = "Add to validate.yaml:\nsurface:\n  type: cli\n  target: <the command to run>"


def check(job: Job, surface: Surface, served: Address | None) -> Evidence:
    """Run the command. `served` is where the product answers meanwhile, if it was started."""
    command = job.check.command or surface.target
    if not command:
        raise CheckError(f"the cli surface names no command to run\n{_ADVICE}", cause="code")
    variables = project_variables(job, job.check.cwd)
    if served:
        variables["VALIDATE_SURFACE_URL"] = served.url(served.path or "/")
    filled = addresses.with_port(command, served.port) if served and served.port else command
    outcome = job.run(filled, env=variables)
    output = outcome.tail()
    if outcome.exit in server.NOT_FOUND:
        advice = "" if job.check.command else f"If it is run another way: {_ADVICE}"
        raise CheckError(f"`{command}` could not run (exit {outcome.exit})\n{output}\n{advice}")
    evidence = job.read_reports(*job.check.reports)
    if outcome.exit and not any(test.failed for test in evidence.tests or ()):
        message = f"`{command}` ended with exit {outcome.exit}\n{output}".strip()
        evidence += Evidence(faults=(Fault(message, server.location_in(job, output)),))
    if not (outcome.exit or job.check.command):
        shown = job.command, job.reproduce
        run = functools.partial(job.run, env=variables)
        evidence += promises.check(job, filled, outcome, surface.must_open, run)
        job.command, job.reproduce = shown
    # Safe: the target is what the surface promises, and it was run.
    if surface.start and not served:
        evidence += Evidence(notes=(Fault("`start` was not run: it has no {port} to wait on"),))
    return replace(evidence, exit=outcome.exit)
