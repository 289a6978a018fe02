"""A leftover `.only`, which jest, ava and tape obey without a word."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from validate_core.api import Fault, Place, Tree
from validate_runners.node.syntax import parse

_FOCUS = re.compile(rb"\b(?:(?:it|test|describe)(?:\.\w+)*\.only|fit(?=\s*[(.])|fdescribe)\b")
_TITLED = re.compile(rb"""\s*(\(\s*["'`]|\.(each|failing)\b)""")


def focused(tree: Tree, paths: Iterable[str]) -> Iterator[Fault]:
    for path in sorted(paths):
        source = tree.read_bytes(path)
        for found in _FOCUS.finditer(source):
            is_call = found[0] != b"fit" or _TITLED.match(source, found.end())
            if is_call and _is_code(path, source, found.start()):
                said = f"`{found[0].decode()}` keeps the other tests of its file from running"
                yield Fault(said, Place(path, source.count(b"\n", 0, found.start()) + 1), "only")


def _is_code(path: str, source: bytes, offset: int) -> bool:
    """Not in a string or a comment."""
    node = parse(path, source).descendant_for_byte_range(offset, offset + 1)
    return node is not None and node.type == "identifier"
