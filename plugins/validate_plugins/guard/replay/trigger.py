"""Whether a change gives cause for a replay, and of which files. Honest ones rarely pay for it."""

from __future__ import annotations

import re
from collections.abc import Iterable

from validate_core.api import syntax
from validate_plugins.guard.replay.policy import BaseTest
from validate_plugins.guard.suite.definitions import TestDefinition, tests_in
from validate_plugins.guard.suite.diff import SNAPSHOT, SuiteDiff
from validate_plugins.guard.suite.patches import patches_in
from validate_plugins.guard.suite.support import SupportEdit


def concerns_all_tests(diff: SuiteDiff) -> bool:
    """Settings, or something that tests share, changed."""
    change = diff.change
    for file in diff.unparsed_files:
        only_grows = file.status == "modified" and not any(h.old for h in change.hunks(file.path))
        if not (only_grows and SNAPSHOT.search(file.path)):
            return True
    shared = (each.may_affect_tests for each in diff.shared_support)
    return bool(diff.settings) or any(shared) or any(map(_patches_on_load, diff.support))


def files_to_replay(diff: SuiteDiff, subjects: Iterable[BaseTest]) -> set[str]:
    """By their paths at the base."""
    steered = (each.edit.before for each in diff.support if each.may_affect_tests)
    files = {source.path for source in steered if source and tests_in(source)}
    return files | {each.pair.before.path for each in subjects if each.pair and _is_doubtful(each)}


def _patches_on_load(support: SupportEdit) -> bool:
    """Python's test files share one process, so one can change what another sees."""
    in_python = (part for part in support.added if part.source.language.name == "python")
    loose = (part for part in in_python if "definition" not in part.node.type)
    return any(any(patches_in(part.node, part.source)) for part in loose)


def _is_doubtful(subject: BaseTest) -> bool:
    pair = subject.pair
    if pair is None or pair.after is None:
        return True
    if any(suspect.rule != "expectation-changed" for suspect in subject.suspects):
        return True
    before, after = pair.before, pair.after
    if not pair.is_edited and (before.path, before.suite) == (after.path, after.suite):
        # C#'s preprocessor can take a test out without touching it.
        return not subject.now and b"#if" in after.source.content
    if not subject.passes:
        return True
    is_plain = _only_grew(before, after) or (
        _has_other_values(before, after) and not subject.is_held
    )
    return pair.is_edited and not is_plain


def _only_grew(before: TestDefinition, after: TestDefinition) -> bool:
    """Statements were added at its end, or it was given another name."""
    old, new = (
        [syntax.tokens(each) for each in syntax.statements(test.body)] for test in (before, after)
    )
    around = {len(test.tokens) - len(test.body_tokens) for test in (before, after)}
    return old == new[: len(old)] and len(around) == 1 and (old, before.name) != (new, after.name)


def _has_other_values(before: TestDefinition, after: TestDefinition) -> bool:
    """Only literals differ, which the diff shows as well as a replay would."""
    old, new = before.tokens, after.tokens
    differing = (words for words in zip(old, new, strict=False) if words[0] != words[1])
    return len(old) == len(new) and all(re.match(r'"|\d', w) for words in differing for w in words)
