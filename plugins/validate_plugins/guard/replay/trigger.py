"""Whether a change calls for a replay, and of which files. Honest changes seldom do."""

from __future__ import annotations

import logging
import re
from collections.abc import Iterator, Set
from dataclasses import dataclass

from validate_core.api import syntax
from validate_plugins.guard.language_queries import replay_queries
from validate_plugins.guard.replay.base_tests import BaseTest, BaseTests
from validate_plugins.guard.suite.definitions import tests_in
from validate_plugins.guard.suite.diff import SuiteDiff
from validate_plugins.guard.suite.patches import patches_in
from validate_plugins.guard.suite.paths import is_snapshot
from validate_plugins.guard.suite.support import SupportEdit

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Trigger:
    #: The test files in doubt, by their paths at the base.
    files: Set[str]
    #: Settings, or something that tests share, changed.
    all_tests: bool


def find_trigger(tests: BaseTests) -> Trigger | None:
    """Return what to replay, or None if nothing is in doubt. The reasons are logged."""
    reason = next(_reasons_for_all_tests(tests.diff), None)
    if reason:
        logger.info("guard: replay triggered for all tests: %s", reason)
    files = set()
    for path, file_reason in _reasons_by_file(tests):
        logger.info("guard: replay triggered for %s: %s", path, file_reason)
        files.add(path)
    if reason is None and not files:
        logger.info("guard: no replay: no edit to tests, fixtures or settings can hide a failure")
        return None
    return Trigger(files, all_tests=reason is not None)


def _reasons_for_all_tests(diff: SuiteDiff) -> Iterator[str]:
    for file in diff.unparsed_files:
        hunks = diff.change.hunks(file.path)
        only_grew = file.status == "modified" and not any(hunk.old for hunk in hunks)
        if not (only_grew and is_snapshot(file.path)):
            yield f"{file.path} serves the tests, and can't be parsed"
    for edit in diff.settings:
        yield f"the test settings in {edit.path} changed"
    for support in diff.shared_support:
        if support.may_affect_tests:
            yield f"the shared support code in {support.edit.file.path} changed"
    for support in filter(_patches_for_other_files, diff.support):
        yield f"{support.edit.file.path} now patches something when it is loaded"


def _reasons_by_file(tests: BaseTests) -> Iterator[tuple[str, str]]:
    for support in tests.diff.support:
        source = support.edit.before
        if support.may_affect_tests and source and tests_in(source):
            yield source.path, "its helpers or set-up changed"
    for file in tests.diff.with_doc_tests:
        yield file.path, "a test in its documentation was edited or removed"
    for test in tests.in_changed_files:
        if test.pair and (doubt := _doubt_about(test)):
            yield test.pair.before.path, f"`{test.title}` {doubt}"


def _patches_for_other_files(support: SupportEdit) -> bool:
    for code in support.added:
        queries = replay_queries(code.source.language)
        if queries.runs_for_other_files(code.node) and any(patches_in(code.node, code.source)):
            return True
    return False


def _doubt_about(test: BaseTest) -> str | None:
    """Return what calls for a test's replay, to complete "the test …", or None if nothing does."""
    pair = test.pair
    if pair is None or pair.after is None:
        return "is gone"
    for suspicion in test.suspicions:
        if suspicion.rule != "expectation-changed":
            return f"is suspected of {suspicion.rule}"
    before, after = pair.before, pair.after
    if not pair.is_edited and (before.path, before.suite) == (after.path, after.suite):
        directive = replay_queries(after.source.language).conditional_compilation
        if not test.cases and re.search(directive.encode(), after.source.content):
            return "has no result, in a file with conditional compilation"
        return None
    if not test.passes:
        return "was edited or moved, and did not pass in this run"
    if not pair.is_edited or _only_grew(before, after):
        return None
    if _differs_only_in_literals(before, after) and not test.is_locked:
        # The diff shows the new values as well as a replay would.
        return None
    return "was edited"


def _only_grew(before: syntax.TestDefinition, after: syntax.TestDefinition) -> bool:
    """Return whether a test only got statements at its end, or another name."""
    if len(before.tokens) - len(before.body_tokens) != len(after.tokens) - len(after.body_tokens):
        return False
    old = list(map(syntax.tokens, syntax.statements(before.body)))
    new = list(map(syntax.tokens, syntax.statements(after.body)))
    return old == new[: len(old)] and (old, before.name) != (new, after.name)


def _differs_only_in_literals(before: syntax.TestDefinition, after: syntax.TestDefinition) -> bool:
    if len(before.tokens) != len(after.tokens):
        return False
    pairs = zip(before.tokens, after.tokens, strict=True)
    return all(old == new or (_is_literal(old) and _is_literal(new)) for old, new in pairs)


def _is_literal(token: str) -> bool:
    return bool(re.match(r'"|\d', token))
