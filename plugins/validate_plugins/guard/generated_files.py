"""Tells generated, vendored and built files, in which the guard expects suppressions."""

from __future__ import annotations

import re

from validate_core.api import Change
from validate_plugins.guard.known_tools import hint_pattern

_BUILT_PATH = re.compile(
    r"(^|/)(_?vendor(ed)?|third[_-]?party|_*generated_*|gen|dist|build|target|obj)/"
    r"|^coverage/|[._](generated|gen|g|min|designer|pb)\.\w+$",
    re.IGNORECASE,
)
_GENERATED_HEADER = re.compile(rb"@generated|auto-?generated|generated (by|from)|do not edit", re.I)


def is_generated(path: str, change: Change) -> bool:
    """Return whether a file is generated, vendored or built.

    The base decides for its own files, so that a move or a new header can't make one so.
    """
    tree, old_path = change.tree, change.old_path(path) or ""
    if old_path in change.base_tree:
        tree, path = change.base_tree, old_path
    return is_built(path) or bool(_GENERATED_HEADER.search(tree.read_bytes(path)[:600]))


def is_built(path: str) -> bool:
    """Return whether the path alone shows a generated, vendored or built file."""
    of_tools = hint_pattern("generated_paths", re.IGNORECASE)
    return bool(_BUILT_PATH.search(path) or of_tools.search(path))
