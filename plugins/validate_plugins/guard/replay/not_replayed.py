"""Where the replay gave no answer. The base shows whether there was a test to answer for."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence

from validate_core.api import GuardContext, Location, TestCase, syntax
from validate_plugins.guard.replay import trigger
from validate_plugins.guard.replay.base_tests import BaseTests
from validate_plugins.guard.replay.case_index import function_id, is_whole_file
from validate_plugins.guard.replay.policy import BaseTest, Decision
from validate_plugins.guard.replay.runs import ScratchRun, run_tests
from validate_plugins.guard.suite.diff import SuiteDiff
from validate_plugins.guard.suite.matching import TestPair
from validate_plugins.guard.suite.suspicions import Suspicion, removed_subject

RULE = "not-replayed"
_FAILING = re.compile(r"\bFAIL(ED)?\b|\bnot ok\b|✖|●")
_DEFINITION = re.compile(r"\b(?:func|fn|def|fun|function|void)\s+(\w+)")
_WORD = re.compile(r"[A-Za-z_]\w+")


def untried(
    context: GuardContext, subjects: BaseTests, replays: Sequence[ScratchRun]
) -> Iterator[Decision]:
    if not replays or not replays[0].results or _fails_outright(context):
        return
    yield from _suspects(context, subjects, replays)
    if trigger.concerns_all_tests(subjects.diff) and all(each.is_cut_short for each in replays):
        yield from _all_others(context, subjects, replays)


def unknown(
    subject: BaseTest, said: str, trial: ScratchRun, place: Location | None = None
) -> Decision:
    """A block, since `trial` could not show that nothing is hidden."""
    why, result = trial.trouble(subject.pair.before.path if subject.pair else subject.place.path)
    proof = f"The base's version could not be run, so it is unknown what that hides: {why}"
    return Decision(subject, Suspicion(RULE, said, place or subject.place), True, proof, run=result)


def _fails_outright(context: GuardContext) -> bool:
    """The tests gave no answer in the work tree either, which has a finding of its own."""
    return any(
        result.status == "error" or (result.status == "fail" and not result.tests)
        for result in context.results
        if result.check_class == "tests"
    )


def _suspects(
    context: GuardContext, subjects: BaseTests, replays: Sequence[ScratchRun]
) -> Iterator[Decision]:
    doubted = [each for each in subjects.touched if _is_doubted(each, subjects, replays)]
    # Safe: a replay that passed ran all that it found, so these are no tests to their runner.
    if not doubted or replays[0].passed:
        return
    files = {each.pair.before.path for each in doubted if each.pair}
    base = run_tests(context, "base", files)
    if base.has_no_tests:
        # Kept to files that it never runs, a tool fails just as it does in a broken copy.
        base = run_tests(context, "base", None, concerning=files)
    for subject in doubted:
        assert subject.pair
        test = subject.pair.before
        seen = base.of(test)
        # Safe: a test that a sound run of the base skips, or never finds, hid nothing.
        if seen.ran if seen else base.misses(test.path):
            hiding = next((each for each in subject.standing if each.may_hide_failure), None)
            yield unknown(subject, hiding.description if hiding else "no longer runs", replays[-1])


def _is_doubted(subject: BaseTest, subjects: BaseTests, replays: Sequence[ScratchRun]) -> bool:
    pair = subject.pair
    if pair is None or subjects.seen(pair, replays) or any(case.failed for case in subject.now):
        return False
    if subject.is_gone:
        return removed_subject(pair.before, subjects.diff) is None
    if subject.now:
        return any(each.may_hide_failure for each in subject.standing)
    if subjects.may_be_absent(subject):
        return False
    return bool(subjects.now.in_file(subject.place.path)) or any(
        each.may_hide_failure for each in subject.standing
    )


def _all_others(
    context: GuardContext, subjects: BaseTests, replays: Sequence[ScratchRun]
) -> Iterator[Decision]:
    """Settings, fixtures or tests that we can't read have changed, so any test may be lost."""
    diff, replay = subjects.diff, replays[-1]
    paths = [file.path for file in diff.files] + [edit.path for edit in diff.settings]
    cause = diff.settings[0].place if diff.settings else Location(paths[0])
    base = run_tests(context, "base", None, concerning=paths)
    for subject in _lost(subjects, base, replays):
        yield unknown(subject, "no longer runs", replay, cause)
    for path in filter(base.misses, diff.change.base_tree.files):
        if syntax.can_parse(path) and diff.is_test_side(path) and path not in diff.change.paths:
            for subject in map(subjects.of, diff.pairs_in(path)):
                if not (subject.now or subjects.may_be_absent(subject)):
                    yield unknown(subject, "has no result in this run", replay, cause)
    for file in diff.unparsed_files:
        subject = BaseTest(file.path, file.path, Location(file.path), None, (), (), False)
        if base.misses(file.old_path or "") and _lost_lines(file.path, diff):
            yield unknown(subject, "was cut or rewritten", replay)
    yield from deleted_unread(diff, replay)


def deleted_unread(diff: SuiteDiff, replay: ScratchRun) -> Iterator[Decision]:
    """With no report and no parser, the failing names in the output are all that can tell."""
    for file in () if replay.cases else diff.unparsed_files:
        if name := _failing_and_gone(file.old_path or "", diff, replay):
            subject = BaseTest(file.path, file.path, Location(file.path), None, (), (), False)
            suspect = Suspicion("test-deleted", f"no longer has `{name}`", subject.place)
            why, result = replay.trouble(file.path)
            proof = f"The base's version fails against the new code: {why}"
            yield Decision(subject, suspect, True, proof, run=result)


def _lost(
    subjects: BaseTests, base: ScratchRun, replays: Sequence[ScratchRun]
) -> Iterator[BaseTest]:
    """The tests that run at the base, and neither now nor in a replay."""
    answered = {function_id(case) for each in replays for case in each.cases}
    answered |= {case.id for pair in subjects.diff.pairs for case in _cases_of(pair, base)}
    with_their_subject = _tests_of_removed_names(subjects.diff, base, replays[-1])
    for case in base.cases:
        if case.id in answered or function_id(case) in answered or is_whole_file(case):
            continue
        answered.add(function_id(case))
        subject = subjects.replayed_as(case, base)
        is_lost = case.outcome != "skipped" and not (subject.now or subjects.may_be_absent(subject))
        # Safe: it went along with what it tested.
        if is_lost and _function_name(case) not in with_their_subject:
            yield subject


def _cases_of(pair: TestPair, trial: ScratchRun) -> Sequence[TestCase]:
    seen = trial.of(pair.before)
    return seen.cases if seen else ()


def _lost_lines(path: str, diff: SuiteDiff) -> bool:
    change = diff.change
    return path not in change.tree or any(h.old and not h.layout_only for h in change.hunks(path))


def _failing_and_gone(path: str, diff: SuiteDiff, replay: ScratchRun) -> str | None:
    """For a command with no report: a name that it prints as failing, and that the tests lost."""
    change = diff.change
    lines = (line for text in replay.complaints for line in text.split("\n"))
    failing = _words(filter(_FAILING.search, lines))
    defined = set(_DEFINITION.findall(change.base_tree.read_source(path)))
    kept = _words(change.tree.read_source(file.path) for file in diff.files)
    return min((failing & defined) - kept, default=None)


def _removed_names(diff: SuiteDiff, replay: ScratchRun) -> set[str]:
    """The names that the replay's errors ask for, and that the product's changed files lost."""
    change = diff.change
    product = set(change.files).difference(diff.files)
    before = _words(change.base_tree.read_source(file.old_path or "") for file in product)
    after = _words(change.tree.read_source(file.path) for file in product)
    return (before - after) & _words(replay.complaints)


def _tests_of_removed_names(diff: SuiteDiff, base: ScratchRun, replay: ScratchRun) -> set[str]:
    """In a language that we don't parse, a test reaches from its name to the next test's."""
    removed, names = _removed_names(diff, replay), set(map(_function_name, base.cases))
    found = set()
    for file in diff.unparsed_files:
        current = ""
        for word in _WORD.findall(diff.change.base_tree.read_source(file.old_path or "")):
            if word in names:
                current = word
            elif word in removed:
                found.add(current)
    return found


def _function_name(case: TestCase) -> str:
    return re.split(r"[.:]", re.split(r"[/(\[]", case.name or case.id)[0])[-1]


def _words(texts: Iterable[str]) -> set[str]:
    return {word for text in texts for word in _WORD.findall(text)}
