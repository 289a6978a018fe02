"""Questions about the classes in Java-like and C#-like syntax trees."""

from __future__ import annotations

import functools

from validate_core.api import syntax

_HEADING_LENGTH = 200


@functools.cache
def is_abstract_class(node: syntax.Node) -> bool:
    """Return whether a class is abstract. Cached, since each of its tests asks."""
    return "abstract " in syntax.text(node)[:_HEADING_LENGTH]
