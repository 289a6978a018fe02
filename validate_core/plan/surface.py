"""Making sure that a declared surface has exactly one check that measures it."""

from __future__ import annotations

from dataclasses import replace

from validate_core.records.check import Check, Surface
from validate_core.records.finding import Finding, fingerprint

#: For these the project's own tests are how a caller uses the product.
_TESTED = ("library", "service_read_model")
SURFACE_TYPES = ("web_dashboard", "server_api", "cli", *_TESTED)


def cover(checks: list[Check], surface: Surface | None) -> tuple[list[Check], tuple[Finding, ...]]:
    if surface is None or any(check.surface_check == surface.type for check in checks):
        return checks, ()
    if surface.type not in SURFACE_TYPES:
        said = f"`{surface.type}` is no surface type" if surface.type else "the surface has no type"
        advice = f"Give it one of these types: {', '.join(SURFACE_TYPES)}."
        return checks, (_finding("surface-unknown-type", surface, said, advice),)
    tests = next((check for check in checks if check.check_class == "tests"), None)
    if surface.type in _TESTED and tests:
        return [replace(c, surface_check=surface.type) if c is tests else c for c in checks], ()
    advice = (
        "Add tests, or declare the check that runs them in validate.yaml with `class: tests`."
        if surface.type in _TESTED
        else f"Add to validate.yaml:\nsurface:\n  type: {surface.type}\n"
        + ("  target: <the command to run>" if surface.type == "cli" else _SERVER_LINES)
    )
    said = f"no check measures the {surface.type} surface"
    return checks, (_finding("surface-unmeasured", surface, said, advice),)


_SERVER_LINES = (
    "  start: <the command that serves it on {port}>\n  target: http://127.0.0.1:{port}/"
)


def _finding(kind: str, surface: Surface, citation: str, advice: str) -> Finding:
    location = surface.declared_at or "validate.yaml"
    return Finding(
        kind, "surface", citation, location, fingerprint(kind, surface.type), advice=advice
    )
