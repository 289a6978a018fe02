"""Where to cite a change to the rules."""

from __future__ import annotations

import re

from validate_core.api import GuardContext, Location

ASK_A_PERSON = "Put it back and meet it, or have a person accept the difference."


def parse_location(location: str) -> Location:
    """Return the `Location` for "path:line", or for a bare path."""
    path, _, line = location.rpartition(":")
    return Location(path, int(line)) if path and line.isdigit() else Location(location)


def config_location(context: GuardContext, key: str) -> Location:
    """Return the line of `validate.yaml` that sets `key`, now or else at the base."""
    change, places = context.change, []
    for tree in (change.tree, change.base_tree):
        if path := tree.find_typed("validate.yaml", "validate.yml"):
            content = tree.read_typed(path)
            if match := re.search(rf"^[ \t\"']*{key}[\"']?\s*:", content, re.MULTILINE):
                return Location(path, content.count("\n", 0, match.start()) + 1)
            places.append(Location(path, 1))
    return next(iter(places), Location("validate.yaml"))
