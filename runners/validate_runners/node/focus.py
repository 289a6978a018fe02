"""A leftover `.only`. Jest, ava and tape obey it without a word; mocha and vitest refuse it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from validate_core.api import Evidence, Fault, Location, TestCase, Tree, syntax
from validate_runners.node.queries.marks import focus_in

_REFUSAL = re.compile(r"Unexpected \.only modifier|`\.only` (is )?forbidden")


def focused(tree: Tree, paths: Iterable[str]) -> Iterator[Fault]:
    """Yield a fault for each focus in these files."""
    for path in sorted(paths):
        like = None if syntax.can_parse(path) else "test.tsx"
        source = syntax.parse(path, tree.read_bytes(path), like=like)
        for line, code in focus_in(source) if source else ():
            message = f"`{code}` keeps the other tests of its file from running"
            # Under the guard's rule, so that the guard doesn't report it again.
            yield Fault(message, Location(path, line), "test-focused", "suspect-pattern")


def refusals_as_faults(tree: Tree, evidence: Evidence) -> Evidence:
    """Return `evidence`, with our fault in place of a framework's own complaint about a focus."""
    tests = evidence.tests or ()
    failures: list[TestCase | Fault] = [*(test for test in tests if test.failed), *evidence.errors]
    refusals = [each for each in failures if _REFUSAL.search(each.message)]
    faults = tuple(focused(tree, {each.place.path for each in refusals if each.place}))
    if not faults:
        return evidence
    paths = {fault.place.path for fault in faults if fault.place}
    explained = [each for each in refusals if each.place and each.place.path in paths]
    return replace(
        evidence,
        tests=tuple(replace(t, outcome="skipped") if t in explained else t for t in tests),
        errors=tuple(error for error in evidence.errors if error not in explained),
        faults=(*evidence.faults, *faults),
    )
