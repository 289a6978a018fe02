"""Running one surface check. Whatever goes wrong in it becomes a finding of the surface."""

from __future__ import annotations

from dataclasses import replace

from validate_core.api import CheckError, Evidence, Fault, Job, Location, Surface
from validate_runners.common.browser import driver
from validate_runners.common.serving import addresses, server
from validate_runners.common.serving.server import ProductServer, StartError
from validate_runners.surface import endpoints, pages, program
from validate_runners.surface.settings import place_of, start_place_of, surface_of


def run(job: Job) -> Evidence:
    surface = surface_of(job.check, job.settings.config)
    try:
        evidence = _probe(job, surface)
    except StartError as error:
        place = error.place or start_place_of(surface)
        evidence = Evidence(faults=(Fault(str(error), place, "start"),))
    except CheckError as error:
        evidence = Evidence(errors=(Fault(str(error)),), cause=error.cause)
    declared = place_of(surface)
    has_failed = any(fault.kind != "unchecked" for fault in evidence.faults)
    return replace(
        evidence,
        exit=evidence.exit or int(has_failed),
        faults=_with_defaults("surface-failed", evidence.faults, declared),
        errors=_with_defaults("surface-unmeasured", evidence.errors, declared),
    )


def _with_defaults(
    kind: str, faults: tuple[Fault, ...], declared: Location | None
) -> tuple[Fault, ...]:
    """Give each fault that lacks them `kind`, and the place where the surface is declared."""
    return tuple(replace(f, kind=f.kind or kind, place=f.place or declared) for f in faults)


def _probe(job: Job, surface: Surface) -> Evidence:
    job.install()
    if surface.type == "cli" and not addresses.takes_port(surface.start or ""):
        return program.check(job, surface, None)
    start = server.start_command(job, surface)
    if job.check.tool == "playwright":
        driver.require(job)
    served = replace(surface, target=None) if surface.type == "cli" else surface
    with server.serving(job, start, served) as product:
        if job.check.command or surface.type == "cli":
            return program.check(job, surface, product.target)
        command = job.command
        probe = pages.check if surface.type == "web_dashboard" else endpoints.check
        evidence = probe(job, surface, product)
        job.command, job.reproduce = command, f"validate run --only {job.check.check_id}"
        return evidence + _crash(job, product)


def _crash(job: Job, product: ProductServer) -> Evidence:
    if not (exit_code := product.running.wait(0)):
        return Evidence()
    output = product.running.output.tail()
    message = f"the product ended with exit {exit_code} while it was being checked\n{output}"
    return Evidence(faults=(Fault(message, server.location_in(job, output), "crash"),))
