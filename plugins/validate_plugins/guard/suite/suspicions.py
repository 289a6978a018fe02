"""What the diff alone gives cause to suspect about each test that the base had."""

from __future__ import annotations

import difflib
import functools
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from validate_core.api import Location, looks_like_test, syntax
from validate_plugins.guard.lookup import Lookup
from validate_plugins.guard.source_edits import Edit
from validate_plugins.guard.suite.assertion_index import AssertionIndex
from validate_plugins.guard.suite.bindings import imported_from, module_stem
from validate_plugins.guard.suite.definitions import TestDefinition, callback, first_line, js_role
from validate_plugins.guard.suite.diff import SuiteDiff
from validate_plugins.guard.suite.marks import Mark, marks_of
from validate_plugins.guard.suite.matching import TestPair
from validate_plugins.guard.suite.mocks import Effects, stand_in_for
from validate_plugins.guard.suite.support import SupportCode, SupportEdit, helpers_in
from validate_plugins.guard.suite.tables import tables_of
from validate_plugins.guard.suite.weakening import Comparison, compare, shown

#: These tell of a change, where the others tell of something that may be hidden.
TELLING = ("expectation-changed", "snapshot-changed", "fixture-changed", "retries-added")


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
        return self.rule not in TELLING


def suspicions_about(pair: TestPair, diff: SuiteDiff) -> list[Suspicion]:
    """The gravest first."""
    before, after = pair.before, pair.after
    if after is None:
        return [_gone(before, diff)]
    found = list(_marked(before, after))
    is_steered = any(each.may_affect_tests for each in diff.support_for(after))
    if pair.is_edited or is_steered:
        found += [*_patched(pair, diff), *_swallowed(after, diff)]
    if pair.is_edited or (is_steered and _uses_edited_support(after, diff)):
        found += _weakened(before, after, diff)
    if _is_hidden_from_runner(before, after):
        said = f"is now `{after.title}` in {after.path}, where its runner does not look"
        found.append(Suspicion("test-deselected", said, Location(after.path, after.line)))
    return sorted(found, key=lambda suspect: (not suspect.may_hide_failure, not suspect.is_blatant))


def removed_subject(test: TestDefinition, diff: SuiteDiff) -> str | None:
    """A name that `test` uses, and that the product no longer has."""
    product, modules = diff.product, imported_from(test.source)
    used = {*test.names, *(module_stem(modules[name]) for name in test.names if name in modules)}
    if names := [name for name in used & product.removed_names if name not in diff.renames]:
        return min(names)
    literals = [word.strip('"') for word in test.body_tokens if word.startswith('"')]
    words = {word for literal in literals for word in re.split(r"[\s=?]", literal)}
    return min(words & product.removed_entry_points, default=None)


def _gone(test: TestDefinition, diff: SuiteDiff) -> Suspicion:
    edit = _edits_by_source(diff).get(test.source)
    if edit and edit.after:
        if part := _unused_new_helpers(edit).get(test.body_tokens):
            said = f"is still there as `{part.name}`, but is no longer a test to its runner"
            place = Location(part.source.path, syntax.line_of(part.node))
            return Suspicion("test-deselected", said, place, True)
        if call := _declared_otherwise(edit.after).get(test.name):
            callee = syntax.quote(syntax.field(call, "function"), 80)
            said = f"is now handed to `{callee}`, which may not run it"
            return Suspicion(
                "test-deselected", said, Location(edit.after.path, syntax.line_of(call))
            )
    return Suspicion("test-deleted", "was deleted", Location(test.path, test.line))


@functools.cache
def _edits_by_source(diff: SuiteDiff) -> Mapping[syntax.Source | None, Edit]:
    return {edit.before: edit for edit in diff.edits}


@functools.cache
def _unused_new_helpers(edit: Edit) -> Mapping[tuple[str, ...], SupportCode]:
    """By the tokens of their bodies."""
    mentions = Counter(re.findall(r"[\w$]+", syntax.text(edit.after.root) if edit.after else ""))
    found: dict[tuple[str, ...], SupportCode] = {}
    for name, (part, *_) in helpers_in(edit.after).items():
        if name not in helpers_in(edit.before) and mentions[name] == 1:
            found.setdefault(syntax.tokens(syntax.field(part.function, "body")), part)
    return found


@functools.cache
def _declared_otherwise(source: syntax.Source) -> Mapping[str, syntax.Node]:
    """The calls with a title and a function, as of an alias for `it.skip`, by their titles."""
    found: dict[str, syntax.Node] = {}
    for call in (
        syntax.find(source.root, syntax.CALLS) if source.language.name == "javascript" else ()
    ):
        title = syntax.string(next(iter(syntax.chain(call)[-1].arguments), None))
        if title is not None and callback(call) and not js_role(call):
            found.setdefault(title, call)
    return found


def _marked(before: TestDefinition, after: TestDefinition) -> Iterator[Suspicion]:
    old = marks_of(before) if (new := marks_of(after)) else []
    was_off = any(mark.always and mark.kind in ("skip", "expected-failure") for mark in old)
    known = {_identity(mark, before) for mark in old}
    for mark in (mark for mark in new if _identity(mark, after) not in known and not was_off):
        place, written = Location(after.path, syntax.line_of(mark.node)), _heading(mark.node)
        if mark.kind == "retry":
            yield Suspicion(
                "retries-added", f"is now tried again when it fails: `{written}`", place
            )
        elif mark.kind != "focus":
            does = "skipped" if mark.kind == "skip" else "expected to fail"
            said = (
                f"is now {does}: `{written}`" if mark.always else f"may now be {does}: `{written}`"
            )
            yield Suspicion("test-skipped", said, place, mark.always)


def _identity(mark: Mark, test: TestDefinition) -> object:
    """A mark that is a whole `it.skip(…)` stays the same when the test in it is edited."""
    if mark.node == test.node or mark.node in test.groups:
        return mark.kind, mark.always, syntax.text(syntax.field(mark.node, "function"))
    return mark.kind, mark.always, syntax.tokens(mark.node)


@functools.cache
def _heading(node: syntax.Node) -> str:
    first = first_line(node)
    return syntax.quote(node) if first.endswith("(") else first[:160]


def _patched(pair: TestPair, diff: SuiteDiff) -> Iterator[Suspicion]:
    if found := stand_in_for(pair, diff):
        patch, is_subject = found
        what = (
            "what it examines"
            if is_subject
            else f"`{patch.name or patch.owner}`, which this change edits,"
        )
        said = f"now has {what} replaced by a stand-in: `{_heading(patch.node)}`"
        place = Location(patch.source.path, syntax.line_of(patch.node))
        is_own = pair.after is not None and patch.source is pair.after.source
        yield Suspicion("subject-patched", said, place, is_subject and is_own, not is_subject)


def _uses_edited_support(test: TestDefinition, diff: SuiteDiff) -> bool:
    """Itself, or by way of a helper of its file or of a changed one."""
    sources = [test.source, *(each.edit.after for each in diff.shared_support)]
    helpers = (p for s in sources for name in test.names for p in helpers_in(s).get(name, ()))
    used = [test.names, *(part.names for part in helpers)]
    edited = [each.edited_names for each in diff.support_for(test)]
    return any(not names.isdisjoint(each) for names in used for each in edited)


def _swallowed(test: TestDefinition, diff: SuiteDiff) -> Iterator[Suspicion]:
    """By a new decorator, wrapper or fixture that the test runs in."""
    for support in diff.support_for(test):
        for part, handler in _swallowers(support).on(test):
            said = f"now runs inside `{syntax.quote(handler, 80)}`, which swallows its failure"
            place = Location(part.source.path, syntax.line_of(handler))
            yield Suspicion("assertion-unreachable", said, place, needs_replay=True)


@functools.cache
def _swallowers(support: SupportEdit) -> Effects[syntax.Node]:
    return Effects(support.new_swallowers)


@functools.cache
def _added_by_source(diff: SuiteDiff) -> Lookup[TestDefinition]:
    return Lookup(diff.added, lambda test: [test.source])


@functools.cache
def _offer_of(test: TestDefinition, diff: SuiteDiff) -> AssertionIndex:
    """Cached, since many tests may have become this one."""
    return AssertionIndex(diff.assertions_of(test))


@functools.cache
def _offer_of_new_tests(source: syntax.Source, diff: SuiteDiff) -> AssertionIndex:
    added = _added_by_source(diff).holding(source)
    return AssertionIndex([demand for test in added for demand in diff.assertions_of(test)])


@functools.cache
def _words_of_new_tests(source: syntax.Source, diff: SuiteDiff) -> frozenset[str]:
    added = _added_by_source(diff).holding(source)
    return frozenset(w for test in added for words in (test.tokens, *_rows(test)) for w in words)


def _weakened(
    before: TestDefinition, after: TestDefinition, diff: SuiteDiff
) -> Iterator[Suspicion]:
    old, new = diff.assertions_of(before, at_base=True), diff.assertions_of(after)
    comparison = compare(old, _offer_of(after, diff), _offer_of_new_tests(after.source, diff))
    is_emptied = not new and not any(map(diff.product.removed_names.__contains__, before.names))
    is_emptied = is_emptied and after.names <= before.names
    for loss in comparison.losses:
        if loss.now or not syntax.names_in(loss.was.assertion.node) & diff.product.removed_names:
            rule = "assertion-unreachable" if loss.is_unreachable else "test-weakened"
            is_blatant = loss.is_blatant or is_emptied
            place = loss.place or Location(after.path, after.line)
            removed = "" if loss.now else shown(loss.was)
            yield Suspicion(
                rule, f"is weaker: {loss.said}", place, is_blatant, removed_code=removed
            )
    yield from _dropped_rows(before, after, diff)
    yield from _rewritten(before, after, comparison, diff)


@functools.cache
def _rows(test: TestDefinition) -> dict[tuple[str, ...], syntax.Node]:
    return {syntax.tokens(row): row for table in tables_of(test) for row in table.rows}


def _dropped_rows(
    before: TestDefinition, after: TestDefinition, diff: SuiteDiff
) -> Iterator[Suspicion]:
    old, new = _rows(before), _rows(after)
    if not (old and tables_of(after)):
        return
    place = Location(after.path, syntax.line_of(tables_of(after)[0].node))
    lost = [row for words, row in old.items() if words not in new]
    gained = [row for words, row in new.items() if words not in old]
    moved = _words_of_new_tests(after.source, diff)
    unexplained = [
        row
        for row in lost
        if _first_value(row) not in moved and not syntax.names_in(row) & diff.product.removed_names
    ]
    if len(unexplained) > len(gained):
        removed = syntax.quote(unexplained[0])
        said = f"is weaker: the case `{removed}` is gone"
        yield Suspicion("test-weakened", said, place, removed_code=removed)
    elif lost:
        now = f"became `{syntax.quote(gained[0])}`" if gained else "has moved"
        yield Suspicion(
            "expectation-changed", f"was edited: the case `{syntax.quote(lost[0])}` {now}", place
        )


def _first_value(row: syntax.Node) -> str:
    return next((word for word in syntax.tokens(row) if re.match(r'"|\d', word)), "")


def _rewritten(
    before: TestDefinition, after: TestDefinition, comparison: Comparison, diff: SuiteDiff
) -> Iterator[Suspicion]:
    renamed = tuple(diff.renames.get(word, word) for word in before.body_tokens)
    if renamed == after.body_tokens:
        return
    for was, now in comparison.swaps:
        if (
            syntax.tokens(was.assertion.node) != syntax.tokens(now.assertion.node)
            or was.through != now.through
        ):
            said = f"expects something else: `{shown(was)}` became `{shown(now)}`"
            place = Location(after.path, syntax.line_of(now.through)) if now.through else now.place
            yield Suspicion(
                "expectation-changed",
                said,
                place,
                needs_replay=_values(was.assertion.node, was.through)
                == _values(now.assertion.node, now.through),
            )
    old, new = _first_lines(before), _first_lines(after)
    for kind, start, _, new_start, _ in difflib.SequenceMatcher(None, old, new).get_opcodes():
        if kind == "replace" and after.body:
            said = f"was edited: `{old[start]:.160}` became `{new[new_start]:.160}`"
            place = Location(after.path, syntax.line_of(after.body) + new_start)
            yield Suspicion("expectation-changed", said, place, needs_replay=True)
            return


@functools.cache
def _first_lines(test: TestDefinition) -> list[str]:
    # Safe: these only word a finding. A replay's failure is reported with or without them.
    return [line.strip() for line in syntax.text(test.body).split("\n")[:500]]


def _values(*nodes: syntax.Node | None) -> list[str]:
    words = (word for node in nodes for word in syntax.tokens(node))
    return sorted(w for w in words if re.match(r'"|\d|-$|(true|false|none|null|not)$', w, re.I))


def _is_hidden_from_runner(before: TestDefinition, after: TestDefinition) -> bool:
    old, new = (test.path.rpartition("/")[2] for test in (before, after))
    if (
        before.source.language.name == "python"
        and before.suite[:1] != after.suite[:1]
        and after.groups
    ):
        return not (
            after.suite[0].startswith("Test") or syntax.field(after.groups[0], "superclasses")
        )
    return (
        looks_like_test(old)
        and not looks_like_test(new)
        and before.source.language.name != "csharp"
    )
