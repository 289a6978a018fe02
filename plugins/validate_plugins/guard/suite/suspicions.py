"""What the diff alone gives cause to suspect about each test that the base had."""

from __future__ import annotations

import difflib
import functools
import logging
import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from validate_core.api import Location, looks_like_test, syntax
from validate_plugins.guard.lookup import Lookup
from validate_plugins.guard.source_edits import Edit
from validate_plugins.guard.suite.assertion_index import AssertionIndex
from validate_plugins.guard.suite.bindings import imported_from
from validate_plugins.guard.suite.definitions import first_line
from validate_plugins.guard.suite.diff import SuiteDiff
from validate_plugins.guard.suite.effective_assertions import EffectiveAssertion
from validate_plugins.guard.suite.marks import SILENCING, marks_of
from validate_plugins.guard.suite.matching import TestPair
from validate_plugins.guard.suite.mocks import new_mock_for
from validate_plugins.guard.suite.node_kinds import is_statement
from validate_plugins.guard.suite.support import SupportCode, SupportEdit, helpers_in
from validate_plugins.guard.suite.support_effects import SupportEffects
from validate_plugins.guard.suite.tables import tables_of
from validate_plugins.guard.suite.weakening import AssertionChanges, compare

_log = logging.getLogger(__name__)
_Test = syntax.TestDefinition

# These rules report a change. The others report something that may hide a failure.
_INFORMING = ("expectation-changed", "snapshot-changed", "fixture-changed", "retries-added")
_VALUE = re.compile(r'"|\d|-$|(true|false|none|null|not)$', re.IGNORECASE)
# Safe: these lines only word a finding. A replay's failure is reported with or without them.
_MAX_LINES_COMPARED = 500


@dataclass(frozen=True)
class Suspicion:
    rule: str
    #: Completes "the test …".
    description: str
    place: Location
    #: It has so few honest causes that it blocks where there is no replay.
    is_blatant: bool = False
    #: Nothing is wrong with it unless a replay says so.
    needs_replay: bool = False
    #: The assertion or the case that is gone, where nothing took its place.
    removed_code: str = ""

    @property
    def may_hide_failure(self) -> bool:
        return self.rule not in _INFORMING


def suspicions_about(pair: TestPair, diff: SuiteDiff) -> list[Suspicion]:
    """Return the suspicions about one test of the base, the gravest first."""
    if pair.after is None:
        found = [_disappearance(pair.before, diff)]
    else:
        found = list(_suspicions(pair, pair.after, diff))
    for each in found:
        _log.debug("%s: `%s` is suspected of %s", each.place, pair.before.title, each.rule)
    return sorted(found, key=lambda each: (not each.may_hide_failure, not each.is_blatant))


def removed_subject(test: _Test, diff: SuiteDiff) -> str | None:
    """Return a name, an option or a route that the test uses and the product no longer has."""
    product, modules = diff.product, imported_from(test.source)
    module_name = test.source.queries.module_name
    used = test.names | {module_name(modules[name]) for name in test.names if name in modules}
    if removed := [name for name in used & product.removed_names if name not in diff.renames]:
        return min(removed)
    strings = [token.strip('"') for token in test.body_tokens if token.startswith('"')]
    words = {word for string in strings for word in re.split(r"[\s=?]", string)}
    return min(words & product.removed_entry_points, default=None)


def _suspicions(pair: TestPair, after: _Test, diff: SuiteDiff) -> Iterator[Suspicion]:
    before = pair.before
    yield from _new_marks(before, after)
    is_support_edited = any(each.may_affect_tests for each in diff.support_for(after))
    if pair.is_edited or is_support_edited:
        yield from _new_mock(pair, after, diff)
        yield from _new_swallowing(after, diff)
    if pair.is_edited or (is_support_edited and _uses_edited_support(after, diff)):
        yield from _changed_assertions(before, after, diff)
    if _is_hidden_from_runner(before, after):
        description = f"is now `{after.title}` in {after.path}, where its runner does not look"
        yield Suspicion("test-deselected", description, Location(after.path, after.line))


def _place(node: syntax.Node, source: syntax.Source) -> Location:
    return Location(source.path, syntax.line_of(node))


def _disappearance(test: _Test, diff: SuiteDiff) -> Suspicion:
    """Return what became of a test that is gone: it may still be there, as something else."""
    edit = _edits_by_base_source(diff).get(test.source)
    if edit and edit.after:
        if helper := _unused_new_helpers(edit).get(test.body_tokens):
            description = (
                f"is still there as `{helper.name}`, but is no longer a test to its runner"
            )
            place = _place(helper.node, helper.source)
            return Suspicion("test-deselected", description, place, is_blatant=True)
        if call := _aliased_tests(edit.after).get(test.name):
            callee = syntax.quote(syntax.field(call, "function"), 80)
            description = f"is now handed to `{callee}`, which may not run it"
            return Suspicion("test-deselected", description, _place(call, edit.after))
    return Suspicion("test-deleted", "was deleted", Location(test.path, test.line))


@functools.cache
def _edits_by_base_source(diff: SuiteDiff) -> Mapping[syntax.Source | None, Edit]:
    return {edit.before: edit for edit in diff.edits_with_test_code}


@functools.cache
def _unused_new_helpers(edit: Edit) -> Mapping[tuple[str, ...], SupportCode]:
    """Return the new functions that nothing in the file names, by the tokens of their bodies."""
    mentions = Counter(re.findall(r"[\w$]+", syntax.text(edit.after.root) if edit.after else ""))
    found: dict[tuple[str, ...], SupportCode] = {}
    for name, (helper, *_) in helpers_in(edit.after).items():
        if name not in helpers_in(edit.before) and mentions[name] == 1:
            found.setdefault(syntax.tokens(syntax.field(helper.function, "body")), helper)
    return found


@functools.cache
def _aliased_tests(source: syntax.Source) -> Mapping[str, syntax.Node]:
    return source.queries.aliased_tests(source)


def _is_hidden_from_runner(before: _Test, after: _Test) -> bool:
    known = before.source.queries.is_hidden_by_move(before, after)
    if known is not None:
        return known
    old_name, new_name = posixpath.basename(before.path), posixpath.basename(after.path)
    return looks_like_test(old_name) and not looks_like_test(new_name)


def _new_marks(before: _Test, after: _Test) -> Iterator[Suspicion]:
    if not marks_of(after):
        return
    if any(mark.always and mark.kind in SILENCING for mark in marks_of(before)):
        return
    old = {_identity(mark, before) for mark in marks_of(before)}
    for mark in marks_of(after):
        if _identity(mark, after) in old:
            continue
        place, code = _place(mark.node, after.source), _heading(mark.node)
        if mark.kind == "retry":
            yield Suspicion("retries-added", f"is now tried again when it fails: `{code}`", place)
        elif mark.kind == "inverted":
            if not any(_is_as_lenient(each, mark) for each in marks_of(before)):
                yield Suspicion("test-weakened", f"now passes if it fails: `{code}`", place)
        elif mark.kind in SILENCING:
            verb = "is now" if mark.always else "may now be"
            state = "skipped" if mark.kind == "skip" else "expected to fail"
            description = f"{verb} {state}: `{code}`"
            yield Suspicion("test-skipped", description, place, is_blatant=mark.always)


def _is_as_lenient(old: syntax.Mark, new: syntax.Mark) -> bool:
    return old.kind == new.kind and (old.always or not new.always)


def _identity(mark: syntax.Mark, test: _Test) -> object:
    """Return a key for a mark. One that is the whole test, or its group, survives edits inside."""
    if mark.node == test.node or mark.node in test.groups:
        return mark.kind, mark.always, syntax.text(syntax.field(mark.node, "function"))
    return mark.kind, mark.always, syntax.tokens(mark.node)


@functools.cache
def _heading(node: syntax.Node) -> str:
    """Return the node's first line, or more if that ends before the first argument."""
    first = first_line(node)
    return syntax.quote(node) if first.endswith("(") else first[:160]


def _new_mock(pair: TestPair, after: _Test, diff: SuiteDiff) -> Iterator[Suspicion]:
    mock = new_mock_for(pair, diff)
    if mock is None:
        return
    patch = mock.patch
    if mock.replaces_subject:
        replaced = "what it examines"
    else:
        replaced = f"`{patch.name or patch.owner}`, which this change edits,"
    yield Suspicion(
        "subject-patched",
        f"now has {replaced} replaced by a stand-in: `{_heading(patch.node)}`",
        _place(patch.node, patch.source),
        is_blatant=mock.replaces_subject and patch.source is after.source,
        needs_replay=not mock.replaces_subject,
    )


def _new_swallowing(test: _Test, diff: SuiteDiff) -> Iterator[Suspicion]:
    """Yield a suspicion for each new decorator, wrapper or fixture that drops a test's failure."""
    for support in diff.support_for(test):
        for code, handler in _swallowing_handlers(support).on(test):
            description = (
                f"now runs inside `{syntax.quote(handler, 80)}`, which swallows its failure"
            )
            place = _place(handler, code.source)
            yield Suspicion("assertion-unreachable", description, place, needs_replay=True)


@functools.cache
def _swallowing_handlers(support: SupportEdit) -> SupportEffects[syntax.Node]:
    return SupportEffects(support.new_swallowing_handlers)


def _uses_edited_support(test: _Test, diff: SuiteDiff) -> bool:
    """Return whether the test names edited support code, itself or through one helper."""
    used = [test.names]
    for source in (test.source, *(each.edit.after for each in diff.shared_support)):
        for name in test.names:
            used += (helper.names for helper in helpers_in(source).get(name, ()))
    edited = [each.edited_names for each in diff.support_for(test)]
    return any(not names.isdisjoint(each) for names in used for each in edited)


def _changed_assertions(before: _Test, after: _Test, diff: SuiteDiff) -> Iterator[Suspicion]:
    old = diff.assertions_of(before, at_base=True)
    changes = compare(old, _index_of(after, diff), _index_of_new_tests(after.source, diff))
    is_emptied = (
        not diff.assertions_of(after)
        and after.names <= before.names
        and before.names.isdisjoint(diff.product.removed_names)
    )
    for weakening in changes.weakenings:
        is_removed = weakening.new is None
        names = syntax.names_in(weakening.old.assertion.node)
        if is_removed and names & diff.product.removed_names:
            continue
        if is_removed and _checked_a_lost_result(weakening.old, diff):
            continue
        yield Suspicion(
            "assertion-unreachable" if weakening.is_unreachable else "test-weakened",
            f"is weaker: {weakening.description}",
            weakening.place or Location(after.path, after.line),
            is_blatant=weakening.is_blatant or is_emptied,
            removed_code=weakening.old.quoted[1:-1] if is_removed else "",
        )
    yield from _changed_rows(before, after, diff)
    yield from _changed_expectations(before, after, changes, diff)


def _checked_a_lost_result(old: EffectiveAssertion, diff: SuiteDiff) -> bool:
    """Return whether it was about a call's last result, such as an error, which is now gone."""
    node = old.assertion.node
    statement = node.parent if node.parent and is_statement(node) else node
    assignment = syntax.field(node, "initializer") or statement.prev_named_sibling
    if assignment is None or assignment.type not in syntax.ASSIGNMENTS:
        return False
    targets, call = syntax.assignment_sides(assignment)
    if call is None or syntax.tokens(targets)[-1:] != old.subject:
        return False
    return diff.product.lost_a_result(syntax.chain(call)[-1].name)


@functools.cache
def _index_of(test: _Test, diff: SuiteDiff) -> AssertionIndex:
    """Return the test's assertions. Cached, since many tests may have become this one."""
    return AssertionIndex(diff.assertions_of(test))


@functools.cache
def _new_tests_by_source(diff: SuiteDiff) -> Lookup[_Test]:
    return Lookup(diff.added, lambda test: [test.source])


@functools.cache
def _index_of_new_tests(source: syntax.Source, diff: SuiteDiff) -> AssertionIndex:
    tests = _new_tests_by_source(diff).holding(source)
    return AssertionIndex([each for test in tests for each in diff.assertions_of(test)])


@functools.cache
def _tokens_of_new_tests(source: syntax.Source, diff: SuiteDiff) -> set[str]:
    tokens: set[str] = set()
    for test in _new_tests_by_source(diff).holding(source):
        tokens.update(test.tokens, *_rows_by_tokens(test))
    return tokens


@functools.cache
def _rows_by_tokens(test: _Test) -> dict[tuple[str, ...], syntax.Node]:
    return {syntax.tokens(row): row for table in tables_of(test) for row in table.rows}


def _changed_rows(before: _Test, after: _Test, diff: SuiteDiff) -> Iterator[Suspicion]:
    old, new = _rows_by_tokens(before), _rows_by_tokens(after)
    if not (old and tables_of(after)):
        return
    place = _place(tables_of(after)[0].node, after.source)
    lost = [row for tokens, row in old.items() if tokens not in new]
    gained = [row for tokens, row in new.items() if tokens not in old]
    unexplained = [row for row in lost if not _is_explained(row, after.source, diff)]
    if len(unexplained) > len(gained):
        removed = syntax.quote(unexplained[0])
        description = f"is weaker: the case `{removed}` is gone"
        yield Suspicion("test-weakened", description, place, removed_code=removed)
    elif lost:
        fate = f"became `{syntax.quote(gained[0])}`" if gained else "has moved"
        description = f"was edited: the case `{syntax.quote(lost[0])}` {fate}"
        yield Suspicion("expectation-changed", description, place)


def _is_explained(row: syntax.Node, source: syntax.Source, diff: SuiteDiff) -> bool:
    """Return whether a lost row moved to a new test, or was about code that is gone."""
    first_value = next((token for token in syntax.tokens(row) if re.match(r'"|\d', token)), "")
    if first_value in _tokens_of_new_tests(source, diff):
        return True
    return bool(syntax.names_in(row) & diff.product.removed_names)


def _changed_expectations(
    before: _Test, after: _Test, changes: AssertionChanges, diff: SuiteDiff
) -> Iterator[Suspicion]:
    renamed = tuple(diff.renames.get(token, token) for token in before.body_tokens)
    if renamed == after.body_tokens:
        return
    for old, new in changes.replacements:
        is_same_code = syntax.tokens(old.assertion.node) == syntax.tokens(new.assertion.node)
        if is_same_code and old.helper_call == new.helper_call:
            continue
        yield Suspicion(
            "expectation-changed",
            f"expects something else: {old.quoted} became {new.quoted}",
            _place(new.helper_call, after.source) if new.helper_call else new.place,
            needs_replay=_values_in(old) == _values_in(new),
        )
    yield from _first_edited_line(before, after)


def _values_in(effective: EffectiveAssertion) -> list[str]:
    tokens = (*syntax.tokens(effective.assertion.node), *syntax.tokens(effective.helper_call))
    return sorted(filter(_VALUE.match, tokens))


def _first_edited_line(before: _Test, after: _Test) -> Iterator[Suspicion]:
    old, new = _body_lines(before), _body_lines(after)
    for kind, start, _, new_start, _ in difflib.SequenceMatcher(None, old, new).get_opcodes():
        if kind == "replace" and after.body:
            description = f"was edited: `{old[start]:.160}` became `{new[new_start]:.160}`"
            place = Location(after.path, syntax.line_of(after.body) + new_start)
            yield Suspicion("expectation-changed", description, place, needs_replay=True)
            return


@functools.cache
def _body_lines(test: _Test) -> list[str]:
    return [line.strip() for line in syntax.text(test.body).split("\n")[:_MAX_LINES_COMPARED]]
