"""A leftover `.only`. Jest, ava and tape obey it without a word; mocha and vitest refuse it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from validate_core.api import Evidence, Fault, Location, TestCase, Tree
from validate_runners.node.syntax import parse

_FOCUS = re.compile(rb"\b(?:(?:it|test|describe)(?:\.\w+)*\.only|fit(?=\s*[(.])|fdescribe)\b")
_REFUSAL = re.compile(r"Unexpected \.only modifier|`\.only` (is )?forbidden")
_TITLED = re.compile(rb"""\s*(\(\s*["'`]|\.(each|failing)\b)""")


def focused(tree: Tree, paths: Iterable[str]) -> Iterator[Fault]:
    for path in sorted(paths):
        source = tree.read_bytes(path)
        for found in _FOCUS.finditer(source):
            is_call = found[0] != b"fit" or _TITLED.match(source, found.end())
            if is_call and _is_code(path, source, found.start()):
                said = f"`{found[0].decode()}` keeps the other tests of its file from running"
                place = Location(path, source.count(b"\n", 0, found.start()) + 1)
                # Under the guard's name for it, so that the guard doesn't tell of it again.
                yield Fault(said, place, "test-focused", "suspect-pattern")


def refusals_as_faults(tree: Tree, found: Evidence) -> Evidence:
    """`found`, with a framework's own complaint about a focus told as ours."""
    tests = [t for t in found.tests or () if t.failed and t.place and _REFUSAL.search(t.message)]
    errors = [error for error in found.errors if _REFUSAL.search(error.message)]
    refusals: list[TestCase | Fault] = [*tests, *errors]
    faults = tuple(focused(tree, {each.place.path for each in refusals if each.place}))
    if not faults:
        return found
    paths = {each.place.path for each in faults if each.place}
    told = [each for each in refusals if each.place and each.place.path in paths]
    return replace(
        found,
        tests=tuple(replace(t, outcome="skipped") if t in told else t for t in found.tests or ()),
        errors=tuple(error for error in found.errors if error not in told),
        faults=(*found.faults, *faults),
    )


def _is_code(path: str, source: bytes, offset: int) -> bool:
    """Not in a string or a comment."""
    node = parse(path, source).descendant_for_byte_range(offset, offset + 1)
    return node is not None and node.type == "identifier"
