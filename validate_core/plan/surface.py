"""Ensures that a declared surface has exactly one check that measures it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from validate_core.plan.needs import with_needs
from validate_core.records.check import Check, Surface
from validate_core.records.finding import Finding, fingerprint

#: For these the project's own tests are how a caller uses the product.
_TESTED = ("library", "service_read_model")
SURFACE_TYPES = ("web_dashboard", "server_api", "cli", *_TESTED)
_SERVER_LINES = (
    "  start: <the command that serves it on {port}>\n  target: http://127.0.0.1:{port}/"
)


def cover(checks: list[Check], surface: Surface | None) -> tuple[list[Check], tuple[Finding, ...]]:
    """Return the checks, with the surface's one marked, and a finding if there is none."""
    if surface is None:
        return checks, ()
    if surface.type not in SURFACE_TYPES:
        message = (
            f"`{surface.type}` is no surface type" if surface.type else "the surface has no type"
        )
        advice = f"Give it one of these types: {', '.join(SURFACE_TYPES)}."
        return checks, (_finding("surface-unknown-type", surface, message, advice),)
    chosen = _measuring(checks, surface.type)
    if chosen is None:
        return checks, (_uncovered(checks, surface),)
    marked = [replace(c, surface_check=surface.type if c is chosen else None) for c in checks]
    return (marked if surface.type in _TESTED else _after_builds(marked, chosen.runner)), ()


def _measuring(checks: Sequence[Check], kind: str) -> Check | None:
    """Return the check that measures a surface of this kind, or None."""
    claiming = [check for check in checks if check.surface_check == kind]
    if claiming or kind not in _TESTED:
        return next(iter(claiming), None)
    tests = [check for check in checks if check.check_class == "tests" and not check.advisory]
    # A bar's own tests are only a part of the suite.
    tests = [c for c in tests if not c.check_id.startswith(("gate.", "metric."))] or tests
    return min(tests, key=lambda check: (not check.declared_at, check.cwd != "."), default=None)


def _after_builds(checks: list[Check], runner: str) -> list[Check]:
    """Make the runner's checks wait for the builds, so that they never start half a product.

    A type check builds nothing, and its findings must not hide the surface's.
    """
    builds = [
        check.check_id
        for check in checks
        if check.check_class == "build"
        and set(check.provides) - {"findings_total"} != {"type_errors"}
        and all(needed.runner != runner for needed in with_needs([check.check_id], checks))
    ]
    return [
        replace(check, needs=tuple(builds)) if check.runner == runner and not check.needs else check
        for check in checks
    ]


def _uncovered(checks: Sequence[Check], surface: Surface) -> Finding:
    if other := next((check for check in checks if check.surface_check), None):
        message = (
            f"`{other.check_id}` measures a {other.surface_check}, not a {surface.type} surface"
        )
        return _finding("surface-mismatch", surface, message, "Make the two types agree.")
    if surface.type in _TESTED:
        advice = (
            "Add tests, or declare the check that runs them in validate.yaml with `class: tests`."
        )
    else:
        lines = "  target: <the command to run>" if surface.type == "cli" else _SERVER_LINES
        advice = f"Add to validate.yaml:\nsurface:\n  type: {surface.type}\n{lines}"
    message = f"no check measures the {surface.type} surface"
    return _finding("surface-unmeasured", surface, message, advice)


def _finding(kind: str, surface: Surface, citation: str, advice: str) -> Finding:
    location = surface.declared_at or "validate.yaml"
    return Finding(
        kind, "surface", citation, location, fingerprint(kind, surface.type), advice=advice
    )
