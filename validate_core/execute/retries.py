"""Folding a re-run into the run before it, whether we made it or the tool did."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import replace
from typing import TYPE_CHECKING

from validate_core.change.roles import looks_like_test
from validate_core.change.tree import Tree, folder_of
from validate_core.records.evidence import Evidence, Fault, TestCase

if TYPE_CHECKING:
    from validate_core.execute.attempt import Attempt


def worth_retrying(attempt: Attempt) -> bool:
    evidence = attempt.evidence
    if evidence.errors or evidence.diagnostics:
        return False
    return any(test.failed for test in evidence.tests) if evidence.tests else bool(evidence.exit)


def after_retry(first: Attempt, second: Attempt) -> Attempt:
    """The whole check is run again: a test that passes alone may still fail in its order."""
    before, now = first.evidence, second.evidence
    if now.errors:
        # Safe: the first run's failure stands.
        return first
    if not before.tests:
        # Safe: the team asked for `retries`, and the whole command has now passed.
        note = Fault(f"passed only when run again; at first: exit {before.exit}\n{first.tail}")
        return (
            second if now.exit else replace(second, evidence=replace(now, notes=(*now.notes, note)))
        )
    earlier = {test.id: test for test in before.tests}
    failed = {test.id for test in before.tests if test.failed}
    # Counted, since of two tests with one name the one that failed may not have run again.
    ran_before, ran_now = _times_run(before), _times_run(now)
    if any(ran_now[name] < ran_before[name] for name in failed):
        return first
    tests = []
    for test in now.tests or ():
        was = earlier.get(test.id, test)
        if test.failed and was.outcome == "passed" and test.id not in failed:
            test = replace(test, outcome="passed", flaky=True)
        elif test.outcome == "passed" and (test.id in failed or was.flaky):
            test = replace(test, flaky=True, message=was.message, frames=was.frames)
        tests.append(test)
    excused = any(test.failed for test in now.tests or ()) and not any(t.failed for t in tests)
    return replace(
        second, evidence=replace(now, tests=tuple(tests), exit=0 if excused else now.exit)
    )


def with_tries_folded(evidence: Evidence, exit_code: int | None, tree: Tree) -> Evidence:
    """`evidence` with one flaky case for each test that the tool retried until it passed.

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


def _times_run(evidence: Evidence) -> Counter[str]:
    return Counter(t.id for t in evidence.tests or () if t.failed or t.outcome == "passed")


def _has_namesake(test: TestCase, tree: Tree) -> bool:
    """Whether two files of a folder have a test of its name, where reports don't tell the file."""
    if test.place:
        return False
    name = re.split(r"[/(]", test.name, maxsplit=1)[0]
    declared = re.compile(rf"\b{re.escape(name)}\(")
    folders = {folder_of(frame.path) for frame in test.frames} or {"."}
    paths = {path for folder in folders for path in tree.under(folder) if looks_like_test(path)}
    holders = Counter(folder_of(p) for p in paths if declared.search(tree.read_source(p)))
    return any(count > 1 for count in holders.values())
