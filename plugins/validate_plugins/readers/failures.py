"""Describes failures for the readers of test reports."""

from __future__ import annotations

from dataclasses import replace

from validate_core.api import Fault, TestCase
from validate_plugins.readers import traces


def with_reason(
    case: TestCase, stated: str | None, trace: str, kind: str | None = None
) -> TestCase:
    """Return `case` with the reason that it failed or was skipped."""
    message = traces.message(stated, trace, kind)
    if not case.failed:
        return replace(case, message=message)
    frames = traces.frames(trace) or traces.frames(stated or "")
    message = message or "failed with no message"
    return replace(case, message=message, detail=traces.detail(trace), frames=frames)


def outside_tests(owner: str, stated: str | None, trace: str) -> Fault:
    """Return the fault for a failure outside any test, such as a fixture's or an import's."""
    message = traces.message(stated, trace) or "it failed with no message"
    own = (frame for frame in traces.frames(trace) if not _is_library(frame.path))
    return Fault(f"{owner} failed outside its tests: {message}", next(own, None))


def unlisted_failures(owner: str, claimed: float) -> Fault:
    """Return the fault for a summary that counts failures which the report doesn't list."""
    return Fault(f"the summary of {owner} counts {claimed:g} failed, but it lists no failed test")


def _is_library(path: str) -> bool:
    installed = ("node_modules", "site-packages", "/lib/python", "/vendor/")
    runtime = ("java/", "jdk/", "sun/", "org/junit/")
    return path.startswith(runtime) or any(part in path for part in installed)
