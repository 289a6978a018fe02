"""The surface that one check measures: the declared one, with the check's options over it."""

from __future__ import annotations

from dataclasses import replace

from validate_core.api import Check, Config, InputError, Location, Surface, did_you_mean
from validate_runners.common.serving import addresses

#: The tool for each type of surface.
TOOLS = {"web_dashboard": "playwright", "server_api": "http", "cli": "shell"}
MODES = ("open", "devtools", "screenshot")


def mode_of(check: Check) -> str:
    return check.options.get("mode", "").strip().lower() or "open"


def surface_of(check: Check, config: Config) -> Surface:
    options = {key: value.strip() for key, value in check.options.items()}
    declared = config.surface or Surface("")
    kind = options.get("type", "").lower()
    if not kind:
        is_page = "mode" in options or ("path" in options and declared.type != "server_api")
        kind = "web_dashboard" if is_page else declared.type
    if kind != declared.type and "cli" in (kind, declared.type):
        declared = Surface(kind)
    return replace(
        declared,
        type=kind,
        start=options.get("start") or declared.start,
        start_at=None if options.get("start") else declared.start_at,
        target=options.get("target") or declared.target,
        must_open=(options["path"],) if options.get("path") else declared.must_open,
        declared_at=check.declared_at or declared.declared_at,
    )


def verify(check: Check, surface: Surface) -> None:
    """Raise InputError for what can't be run, and for every address beyond this machine."""
    if surface.type not in TOOLS:
        raise InputError(
            f"the check `{check.check_id}` has no surface to open: give it `options.path`, or "
            f"declare a `surface` of the type {' or '.join(TOOLS)}"
        )
    if (mode := mode_of(check)) not in MODES:
        raise InputError(f"`{mode}` is no mode; {did_you_mean(mode, MODES)}")
    if surface.type != "cli":
        addresses.parse_address(surface.target)
        for item in surface.must_open:
            addresses.path_in(item)


def place_of(surface: Surface) -> Location | None:
    """Return where the surface is declared."""
    return _location(surface.declared_at)


def start_place_of(surface: Surface) -> Location | None:
    """Return where `start` stands, if that is in another file."""
    return _location(surface.start_at)


def _location(place: str | None) -> Location | None:
    path, _, line = (place or "").rpartition(":")
    if line.isdigit():
        return Location(path, int(line))
    return Location(place) if place else None
