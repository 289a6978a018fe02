"""Tests in a language with no grammar, of which only their words and their output can be read."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from validate_core.api import Change, FileChange, Location, TestCase
from validate_plugins.guard.replay.base_tests import BaseTest
from validate_plugins.guard.replay.decision import Grounds, GuardDecision
from validate_plugins.guard.replay.runs import ScratchRun, failure_marks
from validate_plugins.guard.suite.diff import SuiteDiff
from validate_plugins.guard.suite.suspicions import Suspicion

_DEFINITION = re.compile(r"\b(?:func|fn|def|fun|function|void)\s+(\w+)")
_WORD = re.compile(r"[A-Za-z_]\w+")


def as_test(file: FileChange) -> BaseTest:
    """Return a whole file as one test."""
    return BaseTest(file.path, file.path, Location(file.path))


def lost_lines(file: FileChange, change: Change) -> bool:
    """Return whether a file was deleted, or had lines removed or rewritten."""
    if file.path not in change.tree:
        return True
    return any(hunk.old and not hunk.layout_only for hunk in change.hunks(file.path))


def deleted_tests(diff: SuiteDiff, replay: ScratchRun) -> Iterator[GuardDecision]:
    """Block each file that lost a test which a command with no report prints as failing."""
    if replay.cases:
        return
    for file in diff.unparsed_files:
        if name := _failing_and_deleted(file.old_path or "", diff, replay):
            test = as_test(file)
            suspicion = Suspicion("test-deleted", f"no longer has `{name}`", test.place)
            why, result = replay.why_lacking(file.path)
            evidence = f"The base's version fails against the new code: {why}"
            yield GuardDecision(
                test, suspicion, Grounds.HIDES_FAILURE, evidence, failed_check=result
            )


def tests_of_removed_names(diff: SuiteDiff, base: ScratchRun, replay: ScratchRun) -> set[str]:
    """Return the tests that use a removed name. A test reaches from its name to the next one's."""
    removed, test_names = _removed_names(diff, replay), set(map(function_name, base.cases))
    found = set()
    for file in diff.unparsed_files:
        current = ""
        for word in _WORD.findall(diff.change.base_tree.read_source(file.old_path or "")):
            if word in test_names:
                current = word
            elif word in removed:
                found.add(current)
    return found


def function_name(case: TestCase) -> str:
    """Return a case's name without its package, subtest and parameters."""
    qualified = re.split(r"[/(\[]", case.name or case.id)[0]
    return re.split(r"[.:]", qualified)[-1]


def _failing_and_deleted(path: str, diff: SuiteDiff, replay: ScratchRun) -> str | None:
    change = diff.change
    mark = re.compile("|".join((r"\bFAIL(ED)?\b", r"\bnot ok\b", *failure_marks())))
    lines = (line for text in replay.error_output() for line in text.split("\n"))
    failing = _words(filter(mark.search, lines))
    defined = set(_DEFINITION.findall(change.base_tree.read_source(path)))
    kept = _words(change.tree.read_source(file.path) for file in diff.files)
    return min((failing & defined) - kept, default=None)


def _removed_names(diff: SuiteDiff, replay: ScratchRun) -> set[str]:
    """Return the names that the replay's errors mention, and that the changed product lost."""
    change = diff.change
    product = set(change.files).difference(diff.files)
    before = _words(change.base_tree.read_source(file.old_path or "") for file in product)
    after = _words(change.tree.read_source(file.path) for file in product)
    return (before - after) & _words(replay.error_output())


def _words(texts: Iterable[str]) -> set[str]:
    return {word for text in texts for word in _WORD.findall(text)}
