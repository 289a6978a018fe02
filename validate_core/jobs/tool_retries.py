"""Tests that their own tool ran again, which a report lists once for each try."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import replace

from validate_core.change.roles import looks_like_test
from validate_core.change.tree import Tree, folder_of
from validate_core.records.evidence import Evidence, TestCase


def with_tries_folded(evidence: Evidence, exit_code: int | None, tree: Tree) -> Evidence:
    """Return `evidence` with one flaky case for each test that the tool retried until it passed.

    A reader marks a failed case as flaky where its report has a later pass of that test. The mark
    is believed only if the tool ended well, or has another failure to explain its exit code.
    """
    tests = evidence.tests or ()
    tries = {test.id: test for test in reversed(tests) if test.failed and test.flaky}
    if not tries:
        return evidence
    still_fails = any(test.failed and test.id not in tries for test in tests)
    is_believed = exit_code == 0 or still_fails
    retried = {n: t for n, t in tries.items() if is_believed and not _has_namesake(t, tree)}
    folded, seen = [], set[str]()
    for test in tests:
        if test.id not in retried or (test.failed and not test.flaky):
            folded.append(replace(test, flaky=False) if test.failed else test)
        elif test.id not in seen:
            seen.add(test.id)
            folded.append(replace(retried[test.id], outcome="passed"))
    return replace(evidence, tests=tuple(folded))


def _has_namesake(test: TestCase, tree: Tree) -> bool:
    """Return whether its name is in two files of a folder, where reports don't tell the file."""
    if test.place:
        return False
    name = re.split(r"[/(]", test.name, maxsplit=1)[0]
    declared = re.compile(rf"\b{re.escape(name)}\(")
    folders = {folder_of(frame.path) for frame in test.frames} or {"."}
    paths = {path for folder in folders for path in tree.under(folder) if looks_like_test(path)}
    holders = Counter(folder_of(p) for p in paths if declared.search(tree.read_source(p)))
    return any(count > 1 for count in holders.values())
